#include "ui/detail/record_view.h"

#include "core/base/clock.h"
#include "core/support/customers.h"
#include "ui/detail/balance_card.h"
#include "ui/detail/fact_list.h"
#include "ui/detail/notes_view.h"
#include "ui/detail/record_actions.h"
#include "ui/detail/timeline_view.h"
#include "ui/widgets/link_table.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

enum Tab : std::uint8_t { TimelineTab, FactsTab, LinksTab, NotesTab };

FieldValue amountOf(const Record& record, std::optional<MinorUnits> minor) {
    return minor && record.currency ? FieldValue{Money{*minor, *record.currency}} : FieldValue{};
}

} // namespace

RecordView::RecordView(Workspace& workspace)
    : workspace_(workspace), title_(makeLabel({}, TextLook::Title)), subtitle_(makeParagraph({}, TextLook::Muted)),
      status_(new Pill), archived_(new Pill), testMoney_(new Pill), id_(new IdButton),
      archive_(makeIconButton("archive", "archive", {})), doubt_(new Banner("doubt")),
      disputed_(new Banner("disputed")),
      case_(makeIconButton("evidence", "file-earmark-text", tr("Case and evidence"))), tools_(new RecordTools),
      actions_(new RecordActions(workspace)), balance_(new BalanceCard), tabs_(new QTabWidget),
      order_(makeChoice("timelineOrder", tr("Order of the timeline"))), timelineNote_(makeLabel({}, TextLook::Caption)),
      timeline_(new TimelineView(workspace.zone())), facts_(new FactList(workspace.zone())),
      links_(makeRecordTable("links", tr("Linked records"), workspace.zone())), notes_(new NotesView(workspace)) {
    setObjectName("recordView");
    status_->setObjectName("recordStatus");
    archived_->setObjectName("recordArchived");
    subtitle_->setObjectName("recordSubtitle");
    id_->setObjectName("recordId");

    tabs_->insertTab(TimelineTab, buildTimeline(), tr("Timeline"));
    tabs_->insertTab(FactsTab, makeScrolled(facts_), tr("Details"));
    tabs_->insertTab(LinksTab, links_, {});
    tabs_->insertTab(NotesTab, notes_, {});

    auto* column = makeColumn(this);
    column->addLayout(buildHead());
    column->addWidget(doubt_);
    column->addWidget(disputed_);
    column->addWidget(tabs_, 1);

    connect(links_, &LinkTable::followed, this, &RecordView::linkFollowed);
    connect(actions_, &RecordActions::linkFollowed, this, &RecordView::linkFollowed);
    connect(case_, &QToolButton::clicked, this, [this] { emit linkFollowed(CaseId{detail_.record.key}); });
    connect(archive_, &QToolButton::clicked, this, &RecordView::askToArchive);
    connect(&workspace, &Workspace::changed, this, &RecordView::showWhatIsAllowed);
}

QLayout* RecordView::buildHead() {
    QToolButton* close = makeIconButton("closeDetail", "x-lg", tr("Close (Esc)"));
    connect(close, &QToolButton::clicked, this, &RecordView::closeWanted);
    auto* head = makeColumn(nullptr, {space::large, space::medium, space::large, space::small}, space::tiny);
    head->addLayout(makeRow({title_, status_, nullptr, archive_, close}));
    head->addLayout(makeRow({id_, nullptr, testMoney_, archived_, case_, tools_}, {}, space::tiny));
    head->addWidget(subtitle_);
    head->addSpacing(space::tiny);
    head->addWidget(balance_);
    head->addSpacing(space::tiny);
    head->addWidget(actions_);
    return head;
}

QWidget* RecordView::buildTimeline() {
    order_->addItems({tr("In order of arrival"), tr("In order of happening")});
    connect(order_, &QComboBox::currentIndexChanged, this, [this] { showTimeline(false); });
    connect(timeline_, &TimelineView::payloadWanted, this, [this](DeliveryId id) { emit linkFollowed(id); });
    auto* tab = new QWidget;
    auto* column = makeColumn(tab);
    column->addLayout(
        makeRow({timelineNote_, nullptr, order_}, {space::large, space::small, space::large, space::tiny}));
    column->addWidget(timeline_);
    return tab;
}

std::optional<RecordView::Content> RecordView::load(Connection& database, const RecordKey& key) {
    auto detail = loadDetail(database, key);
    if (!detail)
        return std::nullopt;
    return Content{std::move(*detail), customerOf(database, key), notesOn(database, key)};
}

void RecordView::present(Content content) {
    const RecordDetail was = std::exchange(detail_, std::move(content.detail));
    const bool sameRecord = was.record.key == detail_.record.key;
    // Only what differs is rebuilt, so that a refresh leaves selected text alone.
    if (was.record != detail_.record || was.attempts != detail_.attempts) {
        showHead();
        showFacts();
    }
    balance_->present(detail_.balance);
    actions_->present(detail_.record, content.customer);
    showLinks();
    if (!sameRecord || was.timeline != detail_.timeline || was.dispatches != detail_.dispatches)
        showTimeline(sameRecord);
    notes_->present(detail_.record.key, std::move(content.notes));
    tabs_->setTabText(NotesTab, notes_->title());
}

void RecordView::showHead() {
    const Record& record = detail_.record;
    title_->setText(headlineOf(record));
    const std::string_view status = record.status ? nameOf(*record.status) : "";
    status_->present(titleOf(status), toneOf(status));
    archived_->present(record.archived ? tr("Archived") : QString(), Tone::Neutral);
    testMoney_->present(record.live == false ? tr("Test") : QString(), Tone::Warning);
    id_->setId(toQt(record.key.id));
    subtitle_->setText(joined({titleOf(record.key), briefly(record.customerName), briefly(record.customerEmail)}));
    tools_->present(record);
    case_->setVisible(record.key.kind == Kind::Payment);
    if (record.doubt)
        doubt_->present(Tone::Warning, toQt(explain(*record.doubt)));
    else
        doubt_->hide();
    showWhatIsAllowed();
}

void RecordView::showFacts() {
    const Record& record = detail_.record;
    const QTimeZone& zone = workspace_.zone();
    facts_->clear();
    for (const Field& field : fieldsOf(record.key.kind)) {
        if (!isOneOf(field.column.name, "id", "provider", "status", "currency", "items"))
            facts_->add(titleOf(field.column), field.read(record, systemNow()), field.column.type);
    }
    if (!record.items.empty())
        facts_->addHeading(tr("Items"));
    for (const Item& item : record.items) {
        facts_->add(textOf(amountOf(record, item.amount), FieldType::Amount, zone),
                    makeParagraph(joined({item.quantity ? tr("%1 ×").arg(*item.quantity) : QString(),
                                          toQt(item.description.value_or(item.product.value_or(item.id)))},
                                         " ")));
    }
    if (!detail_.attempts.empty())
        facts_->addHeading(tr("Attempts"));
    for (const AttemptInfo& attempt : detail_.attempts) {
        facts_->add(titleOf(attempt.status), attempt.id, FieldType::Id);
        const QString how = joined({attempt.createdAt ? shortTime(*attempt.createdAt, zone) : QString(),
                                    orEmpty(attempt.method), orEmpty(attempt.failure)},
                                   " · ");
        facts_->add({}, how.toStdString(), FieldType::Text);
    }
}

void RecordView::showLinks() {
    links_->present(rowsOf(detail_.linked));
    const auto dispute =
        std::ranges::find(detail_.linked, Kind::Dispute, [](const Record& each) { return each.key.kind; });
    if (dispute != detail_.linked.end() && detail_.record.key.kind == Kind::Payment)
        disputed_->present(Tone::Warning, tr("This payment has a dispute."),
                           {tr("Open the case"), [this, key = dispute->key] { emit linkFollowed(CaseId{key}); }});
    else
        disputed_->hide();
    tabs_->setTabText(LinksTab, tr("Linked (%1)").arg(detail_.linked.size()));
    tabs_->setTabVisible(LinksTab, !detail_.linked.empty());
}

void RecordView::showTimeline(bool sameRecord) {
    timeline_->present(detail_, static_cast<TimelineOrder>(order_->currentIndex()), sameRecord);
    const std::size_t count = detail_.timeline.size();
    timelineNote_->setText(detail_.timelineIsCut ? tr("Only the latest %1 entries").arg(count)
                           : count == 1          ? tr("One entry")
                                                 : tr("%1 entries, latest first").arg(count));
}

void RecordView::showWhatIsAllowed() {
    const QString obstacle = workspace_.obstacleTo(Role::Operator);
    archive_->setVisible(isOneOf(detail_.record.key.kind, Kind::Payment, Kind::Subscription));
    archive_->setEnabled(obstacle.isEmpty());
    archive_->setIcon(icon(detail_.record.archived ? "box-arrow-up" : "archive"));
    archive_->setAccessibleName(detail_.record.archived ? tr("Restore…") : tr("Archive…"));
    archive_->setToolTip(plainTip(joined({archive_->accessibleName(), obstacle}, "\n")));
}

void RecordView::askToArchive() {
    const Record& record = detail_.record;
    const bool isPayment = record.key.kind == Kind::Payment;
    const QString archive = isPayment ? tr("Archive this payment?") : tr("Archive this subscription?");
    const QString restore = isPayment ? tr("Restore this payment?") : tr("Restore this subscription?");
    const Proposal proposal{
        .request = {.action = record.archived ? Action::Restore : Action::Archive, .target = toString(record.key)},
        .question = record.archived ? restore : archive,
        .subject = toQt(record.key.id),
        .effect = record.archived ? tr("It returns to the lists, and its changes are announced again.")
                                  : tr("It leaves the lists, and its changes are no longer announced to your systems. "
                                       "It keeps being updated and can be restored. Nothing changes at the provider."),
        .verb = record.archived ? tr("Restore") : tr("Archive"),
    };
    auto* dialog = new RequestDialog(workspace_.detailLane(), proposal, this);
    connect(dialog, &QDialog::accepted, &workspace_, &Workspace::refreshWanted);
    dialog->open();
}

} // namespace paydesk::ui
