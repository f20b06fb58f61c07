#include "ui/runs/runs_page.h"

#include "ui/list/list_panel.h"
#include "ui/runs/repair_dialog.h"
#include "ui/runs/run_view.h"
#include "ui/widgets/name_choice.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QSplitter>

namespace paydesk::ui {
namespace {

ListPanel* makeRunList(Workspace& workspace) {
    const Listing listing = showingOnly(runListing(), {"id", "kind", "status"});
    return new ListPanel(workspace, {&listing, "created_at", RunsPage::tr("No runs yet"),
                                     RunsPage::tr("Yours and the reconciler's are listed here.")});
}

} // namespace

RunsPage::RunsPage(Workspace& workspace)
    : workspace_(workspace), status_(makeNameChoice("status", tr("Status"), runListing().statuses)),
      start_(makeButton("newRun", tr("New run…"))), list_(makeRunList(workspace)), stage_(new QWidget),
      noRun_(new Placeholder("noRun")) {
    start_->setShortcut(tr("Ctrl+R"));
    noRun_->present("wrench", tr("See what a repair would change, then apply it"),
                    tr("Start a new run here, or with the wrench in a list of records or deliveries."));
    layOut();
    setFocusProxy(list_);

    connect(start_, &QPushButton::clicked, this, [this] {
        auto* dialog = new RepairDialog(workspace_, {}, this);
        connect(dialog, &RepairDialog::started, this, &RunsPage::follow);
        dialog->open();
    });
    connect(status_, &QComboBox::currentIndexChanged, this, &RunsPage::applyFilter);
    connect(list_, &ListPanel::filtersUnwanted, this, [this] { status_->setCurrentIndex(0); });
    connect(&list_->table(), &ListTable::rowChosen, this, [this](const ListRow& row) { choose({row.cursor.number}); });
    connect(&list_->model(), &ListModel::stateChanged, this, [this] {
        if (view_ == nullptr && list_->model().rowCount() > 0)
            open({list_->model().rowAt(0).cursor.number});
    });
    connect(&workspace, &Workspace::changed, this, &RunsPage::showWhatIsAllowed);
    showWhatIsAllowed();
    applyFilter();
}

void RunsPage::layOut() {
    auto* side = new QWidget;
    side->setMinimumWidth(320);
    auto* column = makeColumn(side);
    column->addLayout(makeRow({status_, nullptr, start_}, padding(space::medium, space::small)));
    column->addWidget(makeRule());
    column->addWidget(list_, 1);
    makeColumn(stage_)->addWidget(noRun_);

    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(side);
    splitter->addWidget(stage_);
    splitter->setStretchFactor(1, 1);
    splitter->setSizes({320, 740});
    makeColumn(this)->addWidget(splitter);
}

void RunsPage::refresh() {
    list_->model().refresh();
    if (view_ != nullptr)
        view_->refresh();
}

void RunsPage::present(const Subject& subject) {
    if (const auto* run = std::get_if<RunId>(&subject))
        open(*run);
}

void RunsPage::narrow(const PageLink& /*link*/) {
    status_->setCurrentIndex(0);
}

bool RunsPage::isLoaded() const {
    return list_->model().isLoaded() && (view_ == nullptr || view_->isLoaded());
}

void RunsPage::applyFilter() {
    list_->model().restart({.status = nameIn(*status_)});
}

void RunsPage::open(RunId run) {
    if (view_ != nullptr && view_->id() == run)
        return;
    noRun_->hide();
    if (view_ != nullptr) {
        // Not at once: it may be the one that asked for another run.
        view_->hide();
        view_->deleteLater();
    }
    view_ = new RunView(workspace_, run);
    stage_->layout()->addWidget(view_);
    connect(view_, &RunView::moved, &list_->model(), &ListModel::refresh);
    connect(view_, &RunView::runWanted, this, &RunsPage::follow);
    connect(view_, &RunView::recordWanted, this, [this](const RecordKey& key) {
        emit pageWanted({.page = key.kind == Kind::Subscription ? "subscriptions" : "payments", .subject = key});
    });
    list_->table().mark([run](const ListRow& row) { return row.cursor.number == run.number; });
}

void RunsPage::follow(RunId run) {
    emit pageWanted({.page = "runs", .subject = run});
    list_->model().refresh();
}

void RunsPage::choose(RunId run) {
    open(run);
    emit subjectChosen(run);
}

void RunsPage::showWhatIsAllowed() {
    const QString obstacle = workspace_.obstacleTo(Role::Operator);
    start_->setEnabled(obstacle.isEmpty());
    start_->setToolTip(plainTip(obstacle.isEmpty() ? tr("Preview a repair (Ctrl+R)") : obstacle));
}

} // namespace paydesk::ui
