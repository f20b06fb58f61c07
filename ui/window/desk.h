#pragma once

#include "ui/widgets/page.h"
#include "ui/widgets/record_link.h"
#include "ui/workspace/lane.h"

#include <QStackedWidget>

namespace paydesk::ui {

class Banner;
class Placeholder;
class TopBar;
class WelcomePage;
class Workspace;

/// Everything in the window that belongs to one open database: its pages and the way back and forward through them.
class Desk : public QWidget {
    Q_OBJECT
public:
    Desk(Workspace& workspace, int page);

    int currentPage() const { return history_.at(now_).page; }
    void goToPage(int page);
    void follow(const RecordLink& link);
    /// Whether it has finished loading what it is to show.
    bool isLoaded() const;

signals:
    void pageChanged(int page);
    void demoWanted();
    void importWanted();
    void connectionsWanted();
    void passwordWanted();

private:
    struct Place {
        int page = 0;
        Subject subject;

        bool operator==(const Place&) const = default;
    };

    void go(const Place& place);
    void open(const Subject& subject);
    void step(int steps);
    bool isWelcoming() const;
    void showPlace();
    void showWorkspace();
    void showFailure(const Failure& failure);
    void resolveLink();
    Page* pageAt(int index);
    Page* visiblePage() const { return qobject_cast<Page*>(stack_->currentWidget()); }

    Workspace& workspace_;
    TopBar* topBar_;
    Banner* outage_;
    Banner* linkNews_;
    QStackedWidget* stack_;
    Placeholder* opening_;
    WelcomePage* welcome_;
    std::map<int, Page*> pages_;
    std::vector<Place> history_;
    std::size_t now_ = 0;
    std::optional<RecordLink> link_;
    Job linkJob_;
};

} // namespace paydesk::ui
