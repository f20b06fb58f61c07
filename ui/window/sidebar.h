#pragma once

#include <QFrame>
#include <QListWidget>
#include <QMenu>
#include <QPushButton>

namespace paydesk::ui {

class Workspace;

class Sidebar : public QFrame {
    Q_OBJECT
public:
    explicit Sidebar(QMenu* databases);

    void showWorkspace(const Workspace& workspace);
    void showPage(int page);

signals:
    void pageChosen(int page);
    void importWanted();

private:
    QPushButton* database_;
    QListWidget* pages_;
    QPushButton* import_;
};

} // namespace paydesk::ui
