#pragma once

#include "core/recording/detail.h"
#include "core/support/notes.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/page.h"

#include <QTabWidget>

namespace paydesk::ui {

class BalanceCard;
class FactList;
class LinkTable;
class NotesView;
class RecordActions;
class RecordTools;
class TimelineView;
class Workspace;

/// A payment, subscription, refund or dispute: its summary and balance above its timeline, fields, links and notes.
class RecordView : public QWidget {
    Q_OBJECT
public:
    struct Content {
        RecordDetail detail;
        std::optional<std::string> customer;
        std::vector<Note> notes;
    };

    explicit RecordView(Workspace& workspace);

    /// For a lane.
    static std::optional<Content> load(Connection& database, const RecordKey& key);
    void present(Content content);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();

private:
    QLayout* buildHead();
    QWidget* buildTimeline();
    void showHead();
    void showFacts();
    void showLinks();
    void showTimeline(bool sameRecord);
    void showWhatIsAllowed();
    void askToArchive();

    Workspace& workspace_;
    RecordDetail detail_;
    QLabel* title_;
    QLabel* subtitle_;
    Pill* status_;
    Pill* archived_;
    Pill* testMoney_;
    IdButton* id_;
    QToolButton* archive_;
    Banner* doubt_;
    Banner* disputed_;
    QToolButton* case_;
    RecordTools* tools_;
    RecordActions* actions_;
    BalanceCard* balance_;
    QTabWidget* tabs_;
    QComboBox* order_;
    QLabel* timelineNote_;
    TimelineView* timeline_;
    FactList* facts_;
    LinkTable* links_;
    NotesView* notes_;
};

} // namespace paydesk::ui
