#include "ui/runs/run_view.h"

#include "core/listing/text_output.h"
#include "ui/runs/run_items.h"
#include "ui/runs/run_summary.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QScrollArea>

namespace paydesk::ui {
namespace {

constexpr std::int64_t trialSize = 5;
constexpr auto workerPatience = 4s;

} // namespace

RunView::RunView(Workspace& workspace, RunId id)
    : workspace_(workspace), id_(id), title_(makeLabel(tr("Run %1").arg(id.number), TextLook::Heading)),
      status_(new Pill), again_(makeButton("previewConflicts", {})), cancel_(makeButton("cancelRun", tr("Cancel…"))),
      pause_(makeButton("pauseRun", tr("Pause…"))),
      resume_(makeButton("resumeRun", tr("Resume…"), ButtonLook::Primary)),
      apply_(makeButton("applyRun", tr("Apply…"), ButtonLook::Primary)), news_(new Banner("runNews")),
      filing_(new RequestFiling(workspace.detailLane())), summary_(new RunSummary(workspace.zone())),
      scroller_(new QScrollArea), items_(new RunItems(workspace, id)) {
    status_->setObjectName("runStatus");
    layOut();
    showWhatIsAllowed();

    connect(apply_, &QPushButton::clicked, this, &RunView::askToApply);
    connect(pause_, &QPushButton::clicked, this, [this] {
        askTo(Action::PauseRun, tr("Pause"), tr("Pause this run?"), tr("It can go on later from where it stops."));
    });
    connect(resume_, &QPushButton::clicked, this, [this] {
        askTo(Action::ResumeRun, tr("Resume"), tr("Resume this run?"), tr("It goes on with all that remains."));
    });
    connect(cancel_, &QPushButton::clicked, this, [this] {
        askTo(Action::CancelRun, tr("End the run"), tr("End this run for good?"),
              tr("What it has changed stays changed. The rest is left as it is."));
    });
    connect(again_, &QPushButton::clicked, this,
            [this] { filing_->start(previewRequest({.kind = run_->spec.kind, .conflictsOf = id_.number})); });
    connect(filing_, &RequestFiling::carriedOut, this,
            [this](const RequestOutcome& outcome) { emit runWanted({outcome.run}); });
    connect(filing_, &RequestFiling::busyChanged, this, &RunView::showWhatIsAllowed);
    connect(&workspace, &Workspace::changed, this, &RunView::showWhatIsAllowed);
    connect(items_, &RunItems::recordWanted, this, &RunView::recordWanted);
    // A preview changes no record, so the workspace sees no news in it.
    watching_.callOnTimeout(this, [this] {
        if (isVisible() && run_ && run_->needsWorker())
            refresh();
    });
    watching_.start(400ms);
    load();
}

void RunView::layOut() {
    auto* head = new QWidget;
    head->setFixedHeight(46);
    head->setLayout(
        makeRow({title_, status_, nullptr, again_, cancel_, pause_, resume_, apply_}, padding(space::large, 0)));
    scroller_->setWidgetResizable(true);
    scroller_->setWidget(summary_);
    summary_->hide();
    auto* column = makeColumn(this);
    column->addWidget(news_);
    column->addWidget(filing_);
    column->addWidget(head);
    column->addWidget(scroller_, 1);
    column->addWidget(makeRule());
    column->addWidget(items_, 1);
}

void RunView::fitSummary() {
    // It takes what it needs of its half, and the items get the rest.
    scroller_->setMaximumHeight(std::max(0, summary_->heightForWidth(width())));
}

void RunView::resizeEvent(QResizeEvent* event) {
    QWidget::resizeEvent(event);
    fitSummary();
}

void RunView::refresh() {
    if (!job_.isRunning())
        load();
}

bool RunView::isLoaded() const {
    return answered_ && items_->isLoaded();
}

void RunView::load() {
    job_ = workspace_.detailLane().read(
        [id = id_.number](Connection& database) {
            Reading reading{loadRun(database, id)};
            reading.lacksWorker = reading.run && reading.run->needsWorker() && !hasWorker(database, id);
            return reading;
        },
        [this](const Reading& reading) { accept(reading); },
        [this](const Failure& failure) {
            answered_ = true;
            news_->present(Tone::Bad, tr("This run could not be read. %1").arg(failure.text));
        });
}

void RunView::accept(const Reading& reading) {
    answered_ = true;
    if (!reading.lacksWorker)
        workerDue_ = QDeadlineTimer::Forever;
    else if (workerDue_.isForever())
        workerDue_.setRemainingTime(workerPatience);
    if (reading.run != run_) {
        run_ = reading.run;
        if (run_) {
            title_->setText(tr("Run %1 · %2").arg(id_.number).arg(titleOf(run_->spec.kind)));
            status_->present(titleOf(run_->status), toneOf(nameOf(run_->status)));
            summary_->present(*run_);
        }
        summary_->setVisible(run_.has_value());
        fitSummary();
        items_->refresh();
        showWhatIsAllowed();
        emit moved();
    }
    showNews();
}

void RunView::showNews() {
    if (!run_)
        news_->present(Tone::Warning, tr("This database no longer has this run."));
    else if (workerDue_.hasExpired())
        news_->present(Tone::Warning, tr("No worker has this run, so it stands still. It goes on as soon as "
                                         "“paydesk serve” runs on this database."));
    else if (!run_->note.empty())
        news_->present(run_->status == RunStatus::Failed ? Tone::Bad : Tone::Warning,
                       toQt(formatSentence(run_->note, workspace_.zone())));
    else
        news_->hide();
}

void RunView::showWhatIsAllowed() {
    const QString obstacle = workspace_.obstacleTo(Role::Operator);
    const auto offer = [&](QPushButton* button, bool fits) {
        button->setVisible(fits);
        button->setEnabled(obstacle.isEmpty() && !filing_->isBusy());
        button->setToolTip(plainTip(obstacle));
    };
    const auto is = [this](auto... statuses) { return run_ && isOneOf(run_->status, statuses...); };
    using enum RunStatus;
    const std::int64_t conflicts = run_ ? run_->counts().conflicts : 0;
    again_->setText(tr("Preview conflicts again (%L1)").arg(conflicts));
    offer(again_, conflicts > 0 && !is(Running));
    offer(cancel_, is(Previewing, Previewed, Running, Paused));
    offer(pause_, is(Previewing, Running));
    offer(resume_, is(Paused));
    offer(apply_, is(Previewed) && run_->forecast.writes > 0);
}

void RunView::askToApply() {
    const Forecast& forecast = run_->forecast;
    QString effect = tr("Changes to be made, as previewed: %L1. A record that has moved since is skipped and reported.")
                         .arg(forecast.counts.changed);
    if (forecast.loseAccess > 0)
        effect += ' ' + tr("Purchases that no longer give access: %L1.").arg(forecast.loseAccess);
    auto* dialog = new RequestDialog(
        workspace_.detailLane(),
        {runRequest(Action::ApplyRun, id_.number, {}), tr("Apply this run?"), title_->text(), effect, tr("Apply")},
        this);
    if (run_->needsTypedCount())
        dialog->demand(tr("Type the number of changes, %1, to confirm.").arg(forecast.counts.changed),
                       QString::number(forecast.counts.changed));
    if (forecast.counts.changed > trialSize)
        dialog->offerInstead(tr("Try the first %1, then pause").arg(trialSize),
                             runRequest(Action::ApplyRun, id_.number, {}, trialSize));
    connect(dialog, &QDialog::accepted, this, &RunView::load);
    dialog->open();
}

void RunView::askTo(Action action, const QString& verb, const QString& question, const QString& effect) {
    auto* dialog = new RequestDialog(
        workspace_.detailLane(), {runRequest(action, id_.number, {}), question, title_->text(), effect, verb}, this);
    connect(dialog, &QDialog::accepted, this, &RunView::load);
    dialog->open();
}

} // namespace paydesk::ui
