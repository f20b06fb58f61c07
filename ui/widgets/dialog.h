#pragma once

#include <QDialog>

namespace paydesk::ui {

/// What every dialog shares: it is deleted once closed, Tab follows its layout, and it stays on screen as it grows.
class Dialog : public QDialog {
    Q_OBJECT
public:
    explicit Dialog(QWidget* parent);

protected:
    /// For content that arrives after the dialog was placed.
    void centre();

    bool focusNextPrevChild(bool next) override;
    void resizeEvent(QResizeEvent* event) override;
};

} // namespace paydesk::ui
