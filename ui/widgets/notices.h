#pragma once

#include "ui/widgets/controls.h"

#include <QTimer>

#include <functional>

namespace paydesk::ui {

/// What the user can do about a notice. Without a title there is no button.
struct NextStep {
    QString title;
    std::function<void()> take;
};

/// An inline message, hidden until it has something to say.
class Banner : public QWidget {
    Q_OBJECT
public:
    explicit Banner(const QString& name);

    void present(Tone tone, const QString& text, NextStep step = {});
    /// With a button that hides it.
    void presentOnce(Tone tone, const QString& text);
    QString text() const { return text_->text(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* text_;
    QPushButton* button_;
    Tone tone_ = Tone::Neutral;
    NextStep step_;
};

/// Stands where content would be, and says why there is none.
class Placeholder : public QWidget {
    Q_OBJECT
public:
    explicit Placeholder(const QString& name);

    void present(const QString& iconName, const QString& title, const QString& text = {}, NextStep step = {});
    /// Stays blank for a moment first, so that a quick load does not flash.
    void presentLoading();
    QString title() const { return title_->text(); }
    QString text() const { return text_->text(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QTimer slow_;
    QIcon icon_;
    QLabel* title_;
    QLabel* text_;
    QPushButton* button_;
    NextStep step_;
};

} // namespace paydesk::ui
