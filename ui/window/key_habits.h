#pragma once

#include <QPointer>
#include <QWidget>

namespace paydesk::ui {

/// What the keys do in every window, for as long as this lives: Enter presses the button that has the focus, and a
/// list or text that Tab leads into is outlined.
class KeyHabits : public QObject {
public:
    explicit KeyHabits(QObject* parent);

protected:
    bool eventFilter(QObject* target, QEvent* event) override;

private:
    void outline(QObject* focused);

    bool isTabbing_ = false;
    QPointer<QWidget> ring_;
};

} // namespace paydesk::ui
