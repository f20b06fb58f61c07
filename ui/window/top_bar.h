#pragma once

#include "ui/widgets/controls.h"

#include <QTimer>

namespace paydesk::ui {

class Workspace;

/// Where the user is, and what they are looking at: live or test money, as whom, and how fresh.
class TopBar : public QWidget {
    Q_OBJECT
public:
    explicit TopBar(const Workspace& workspace);

    void addSearch(QWidget* box);
    void showPlace(const QString& title, bool canGoBack, bool canGoForward);

signals:
    void stepWanted(int steps);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void showWorkspace();
    void showFreshness();

    const Workspace& workspace_;
    QToolButton* back_;
    QToolButton* forward_;
    QLabel* title_;
    QLabel* context_;
    Pill* money_;
    Pill* freshness_;
    QHBoxLayout* row_;
    QTimer clock_;
};

} // namespace paydesk::ui
