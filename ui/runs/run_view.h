#pragma once

#include "core/recovery/run.h"
#include "ui/widgets/page.h"
#include "ui/widgets/request_filing.h"

class QScrollArea;

namespace paydesk::ui {

class RunItems;
class RunSummary;
class Workspace;

/// One run as it goes, with the buttons that steer it.
class RunView : public QWidget {
    Q_OBJECT
public:
    RunView(Workspace& workspace, RunId id);

    RunId id() const { return id_; }
    void refresh();
    bool isLoaded() const;

signals:
    void moved();
    void runWanted(paydesk::ui::RunId run);
    void recordWanted(const paydesk::RecordKey& key);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Reading {
        std::optional<Run> run;
        bool lacksWorker = false;
    };

    void layOut();
    void fitSummary();
    void load();
    void accept(const Reading& reading);
    void showNews();
    void showWhatIsAllowed();
    void askToApply();
    void askTo(Action action, const QString& verb, const QString& question, const QString& effect);

    Workspace& workspace_;
    RunId id_;
    std::optional<Run> run_;
    bool answered_ = false;
    QDeadlineTimer workerDue_{QDeadlineTimer::Forever};
    QLabel* title_;
    Pill* status_;
    QPushButton* again_;
    QPushButton* cancel_;
    QPushButton* pause_;
    QPushButton* resume_;
    QPushButton* apply_;
    Banner* news_;
    RequestFiling* filing_;
    RunSummary* summary_;
    QScrollArea* scroller_;
    RunItems* items_;
    QTimer watching_;
    Job job_;
};

} // namespace paydesk::ui
