#include "ui/health/leases_page.h"

#include "core/base/clock.h"
#include "core/health/lease_health.h"
#include "ui/health/concerns.h"
#include "ui/widgets/name_choice.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

struct Holding {
    std::int64_t leases = 0;
    std::int64_t stale = 0;
    std::int64_t waiting = 0;
    Instant heartbeat;
};

template <typename Type> Type valueOr(const FieldValue& value) {
    const auto* held = std::get_if<Type>(&value);
    return held != nullptr ? *held : Type{};
}

} // namespace

LeasesPage::LeasesPage(Workspace& workspace)
    : DetailPage(workspace), slow_(new Banner("slowHandling")),
      state_(makeNameChoice("status", tr("State"), leaseListing().statuses)),
      handling_(makeParagraph({}, TextLook::Muted)), release_(makeButton("release", tr("Release…"))),
      leases_(
          new ListPanel(workspace, {&leaseListing(),
                                    {},
                                    tr("Nobody holds a lease"),
                                    tr("A relay holds one while it runs, and a worker while it asks a provider.")})),
      tabs_(new QTabWidget), holders_(new FindingList("holders", tr("By holder"), FindingList::Layout::OneLine)),
      takeovers_(new ListPanel(workspace, {&takeoverListing(), "at", tr("No takeovers"),
                                           tr("When a worker takes over a stale lease, it is listed here.")})),
      lookups_(new ListPanel(workspace, {&lookupListing(), "due_at", tr("No look-ups are waiting"),
                                         tr("A record is listed here until its provider has answered about it.")})) {
    takeovers_->table().setObjectName("takeovers");
    lookups_->table().setObjectName("lookups");
    holders_->setSelectionMode(QAbstractItemView::NoSelection);
    layOut();
    setFocusProxy(leases_);

    for (ListPanel* panel : {leases_, takeovers_, lookups_}) {
        connect(&panel->table(), &ListTable::rowChosen, this, [this](const ListRow& row) { choose(recordOf(row)); });
        panel->model().restart({});
    }
    // Every heartbeat moves a lease in the list, so the highlight follows its resource.
    connect(&leases_->table(), &ListTable::rowChosen, this, [this](const ListRow& row) {
        leases_->table().mark([this, resource = leases_->valueOf(row, "resource")](const ListRow& each) {
            return leases_->valueOf(each, "resource") == resource;
        });
        showWhatIsAllowed();
    });
    connect(&leases_->model(), &ListModel::stateChanged, this, &LeasesPage::showHolders);
    connect(&leases_->model(), &ListModel::stateChanged, this, &LeasesPage::showWhatIsAllowed);
    connect(leases_, &ListPanel::filtersUnwanted, this, [this] { state_->setCurrentIndex(0); });
    connect(state_, &QComboBox::currentIndexChanged, this,
            [this] { leases_->model().restart({.status = nameIn(*state_)}); });
    connect(tabs_, &QTabWidget::currentChanged, this, &LeasesPage::refresh);
    connect(release_, &QPushButton::clicked, this, &LeasesPage::askToRelease);
    connect(&workspace, &Workspace::changed, this, &LeasesPage::showWhatIsAllowed);
    connect(&workspace, &Workspace::healthChanged, this, &LeasesPage::showHandling);
    showHandling();
    showWhatIsAllowed();
}

void LeasesPage::layOut() {
    tabs_->setObjectName("leaseTabs");
    tabs_->addTab(holders_, tr("By holder"));
    tabs_->addTab(takeovers_, tr("Past takeovers"));
    tabs_->addTab(lookups_, tr("Look-ups"));
    auto* tools = makeRow({state_, handling_, release_}, padding(space::medium, space::small), space::medium);
    tools->setStretch(1, 1);
    auto* content = new QWidget;
    auto* column = makeColumn(content);
    column->addLayout(tools);
    column->addWidget(slow_);
    column->addWidget(makeRule());
    column->addWidget(leases_, 1);
    column->addWidget(makeRule());
    column->addWidget(tabs_, 1);
    makeColumn(this)->addWidget(besideDetail(content));
}

void LeasesPage::refresh() {
    leases_->model().refresh();
    if (auto* shown = qobject_cast<ListPanel*>(tabs_->currentWidget()))
        shown->model().refresh();
    showHolders();
    DetailPage::refresh();
}

void LeasesPage::narrow(const PageLink& link) {
    chooseName(*state_, link.query.status);
    if (link.part == lookupListing().name)
        tabs_->setCurrentWidget(lookups_);
}

void LeasesPage::showHandling() {
    const HandlingTime& handling = workspace().health().handling;
    handling_->setText(
        handling.pieces == 0
            ? tr("No handling time has been measured yet.")
            : tr("Handling time p99: %1, of a lease's %2.").arg(textOf(handling.p99), textOf(handling.leaseLength)));
    if (handling.nearsLeaseLength())
        slow_->present(Tone::Warning, warningOf(handling));
    else
        slow_->hide();
}

void LeasesPage::showHolders() {
    std::map<QString, Holding> holdings;
    for (int index = 0; index < leases_->model().rowCount(); ++index) {
        const ListRow& row = leases_->model().rowAt(index);
        Holding& holding = holdings[leases_->textAt(row, "holder")];
        ++holding.leases;
        holding.stale += valueOr<bool>(leases_->valueOf(row, "stale")) ? 1 : 0;
        holding.waiting += valueOr<std::int64_t>(leases_->valueOf(row, "deliveries_waiting"));
        holding.heartbeat = std::max(holding.heartbeat, valueOr<Instant>(leases_->valueOf(row, "heartbeat_at")));
    }
    std::vector<Finding> findings;
    for (const auto& [holder, holding] : holdings)
        findings.push_back(
            {holding.stale > 0 ? Tone::Warning : Tone::Good, holding.stale > 0 ? tr("Stale") : tr("Alive"), holder,
             tr("Heartbeat %1 · holds %2 · deliveries waiting: %3")
                 .arg(relativeTime(holding.heartbeat, systemNow()), textOf(holding.leases), textOf(holding.waiting))});
    std::ranges::stable_sort(findings, std::greater{}, &Finding::tone);
    holders_->present(std::move(findings));
}

void LeasesPage::showWhatIsAllowed() {
    QString obstacle = workspace().obstacleTo(Role::Operator);
    if (obstacle.isEmpty() && leases_->currentRow() == nullptr)
        obstacle = tr("Choose a lease first.");
    release_->setEnabled(obstacle.isEmpty());
    release_->setToolTip(plainTip(obstacle));
}

void LeasesPage::askToRelease() {
    const ListRow* row = leases_->currentRow();
    if (row == nullptr)
        return;
    const QString resource = leases_->textAt(*row, "resource");
    const auto token = valueOr<std::int64_t>(leases_->valueOf(*row, "token"));
    const QString effect = valueOr<bool>(leases_->valueOf(*row, "stale"))
                               ? tr("“%1” has stopped renewing it (token %2). Another worker can then take it.")
                               : tr("“%1” still holds it (token %2), and cannot commit its work once it is released.");
    const Proposal proposal{{Action::ReleaseLease, resource.toStdString(), token},
                            tr("Release this lease?"),
                            resource,
                            effect.arg(leases_->textAt(*row, "holder"), QString::number(token)) + ' ' +
                                tr("Nothing happens if it has changed hands since."),
                            tr("Release")};
    auto* dialog = new RequestDialog(workspace().detailLane(), proposal, this);
    connect(dialog, &QDialog::finished, &workspace(), &Workspace::refreshWanted);
    dialog->open();
}

} // namespace paydesk::ui
