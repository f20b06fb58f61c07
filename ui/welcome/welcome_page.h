#pragma once

#include <QPushButton>
#include <QWidget>

namespace paydesk::ui {

class Workspace;

/// Stands in for the lists until the first delivery.
class WelcomePage : public QWidget {
    Q_OBJECT
public:
    explicit WelcomePage(const Workspace& workspace);

signals:
    void demoWanted();
    void importWanted();
    void connectionsWanted();
};

} // namespace paydesk::ui
