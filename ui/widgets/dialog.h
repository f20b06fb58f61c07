#pragma once

#include <QDialog>

class QLineEdit;
class QPushButton;

namespace paydesk::ui {

/// What every dialog shares: it is deleted once closed, Tab follows its layout, and it stays on screen as it grows.
class Dialog : public QDialog {
    Q_OBJECT
public:
    explicit Dialog(QWidget* parent);

protected:
    /// For a button that moves money: Enter in `field` only leads to it, so that habit does not press it.
    static void guard(QPushButton* button, const QLineEdit* field);
    /// For content that arrives after the dialog was placed.
    void centre();

    bool focusNextPrevChild(bool next) override;
    void resizeEvent(QResizeEvent* event) override;
};

} // namespace paydesk::ui
