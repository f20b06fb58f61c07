#pragma once

#include "core/recording/detail.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/page.h"

#include <QStandardItemModel>
#include <QTabWidget>

namespace paydesk::ui {

class FactList;
class TimelineView;
class Workspace;

/// A payment, subscription, refund or dispute: its summary and balance above its timeline, fields and links.
class RecordView : public QWidget {
    Q_OBJECT
public:
    explicit RecordView(Workspace& workspace);

    void present(RecordDetail detail);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();
    void recordChanged();

private:
    QLayout* buildHead();
    QWidget* buildBalance();
    QWidget* buildTimeline();
    QWidget* buildLinks();
    void showHead();
    void showBalance();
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
    std::array<QLabel*, 4> figures_{};
    QWidget* balance_;
    QTabWidget* tabs_;
    QComboBox* order_;
    QLabel* timelineNote_;
    TimelineView* timeline_;
    FactList* facts_;
    QStandardItemModel* links_;
};

} // namespace paydesk::ui
