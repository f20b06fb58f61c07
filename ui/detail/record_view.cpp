#include "ui/detail/record_view.h"

#include "core/base/clock.h"
#include "ui/detail/fact_list.h"
#include "ui/detail/timeline_view.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QHeaderView>
#include <QScrollArea>

namespace paydesk::ui {
namespace {

enum Tab : std::uint8_t { TimelineTab, FactsTab, LinksTab };

FieldValue amountOf(const Record& record, std::optional<MinorUnits> minor) {
    return minor && record.currency ? FieldValue{Money{*minor, *record.currency}} : FieldValue{};
}

QString joined(QStringList parts, const QString& between) {
    parts.removeAll(QString());
    return parts.join(between);
}

QString orEmpty(const std::optional<std::string>& text) {
    return text ? toQt(*text) : QString();
}

QStandardItem* makeCell(const FieldValue& value, FieldType type, const QTimeZone& zone) {
    auto* cell = new QStandardItem;
    for (const int role : {int{Qt::DisplayRole}, int{Qt::ToolTipRole}, fieldTypeRole, toneRole})
        cell->setData(cellData(value, type, zone, role), role);
    return cell;
}

} // namespace

RecordView::RecordView(Workspace& workspace)
    : workspace_(workspace), title_(makeLabel({}, TextLook::Title)), subtitle_(makeParagraph({}, TextLook::Muted)),
      status_(new Pill), archived_(new Pill), testMoney_(new Pill), id_(new IdButton),
      archive_(makeIconButton("archive", "archive", {})), doubt_(new Banner("doubt")), balance_(buildBalance()),
      tabs_(new QTabWidget), order_(makeChoice("timelineOrder", tr("Order of the timeline"))),
      timelineNote_(makeLabel({}, TextLook::Caption)), timeline_(new TimelineView(workspace.zone())),
      facts_(new FactList(workspace.zone())), links_(new QStandardItemModel(0, 4, this)) {
    setObjectName("recordView");
    status_->setObjectName("recordStatus");
    archived_->setObjectName("recordArchived");
    subtitle_->setObjectName("recordSubtitle");
    id_->setObjectName("recordId");

    auto* scrolledFacts = new QScrollArea;
    scrolledFacts->setWidget(facts_);
    scrolledFacts->setWidgetResizable(true);
    scrolledFacts->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    tabs_->insertTab(TimelineTab, buildTimeline(), tr("Timeline"));
    tabs_->insertTab(FactsTab, scrolledFacts, tr("Details"));
    tabs_->insertTab(LinksTab, buildLinks(), {});

    auto* column = makeColumn(this);
    column->addLayout(buildHead());
    column->addWidget(doubt_);
    column->addWidget(tabs_, 1);

    connect(archive_, &QToolButton::clicked, this, &RecordView::askToArchive);
    connect(&workspace, &Workspace::changed, this, &RecordView::showWhatIsAllowed);
}

QLayout* RecordView::buildHead() {
    QToolButton* close = makeIconButton("closeDetail", "x-lg", tr("Close (Esc)"));
    connect(close, &QToolButton::clicked, this, &RecordView::closeWanted);
    auto* head = makeColumn(nullptr, {space::large, space::medium, space::large, space::small}, space::tiny);
    head->addLayout(makeRow({title_, status_, nullptr, archive_, close}));
    head->addLayout(makeRow({id_, nullptr, testMoney_, archived_}));
    head->addWidget(subtitle_);
    head->addSpacing(space::tiny);
    head->addWidget(balance_);
    return head;
}

QWidget* RecordView::buildBalance() {
    auto* frame = new QFrame;
    frame->setObjectName("balance");
    auto* grid = new QGridLayout(frame);
    grid->setContentsMargins(padding(space::medium, space::small));
    grid->setVerticalSpacing(2);
    const std::array titles{tr("Captured"), tr("Refunded"), tr("Disputed"), tr("Net")};
    for (std::size_t place = 0; place < titles.size(); ++place) {
        QLabel* figure = makeLabel({}, TextLook::Strong);
        figure->setTextInteractionFlags(Qt::TextSelectableByMouse);
        figures_.at(place) = figure;
        grid->addWidget(makeLabel(titles.at(place), TextLook::Caption), 0, static_cast<int>(place), Qt::AlignRight);
        grid->addWidget(figure, 1, static_cast<int>(place), Qt::AlignRight);
    }
    figures_.back()->setObjectName("net");
    return frame;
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

QWidget* RecordView::buildLinks() {
    auto* table = new QTreeView;
    table->setObjectName("links");
    table->setAccessibleName(tr("Linked records"));
    styleAsTable(*table);
    table->setModel(links_);
    table->setHeaderHidden(true);
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->header()->setSectionResizeMode(3, QHeaderView::Stretch);
    table->viewport()->setCursor(Qt::PointingHandCursor);
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(table, signal, this, [this](const QModelIndex& index) {
            emit linkFollowed(detail_.linked.at(static_cast<std::size_t>(index.row())).key);
        });
    }
    return table;
}

void RecordView::present(RecordDetail detail) {
    const RecordDetail was = std::exchange(detail_, std::move(detail));
    const bool sameRecord = was.record.key == detail_.record.key;
    // Only what differs is rebuilt, so that a refresh leaves selected text alone.
    if (was.record != detail_.record || was.attempts != detail_.attempts) {
        showHead();
        showFacts();
    }
    showBalance();
    if (!sameRecord || was.linked != detail_.linked)
        showLinks();
    if (!sameRecord || was.timeline != detail_.timeline || was.dispatches != detail_.dispatches)
        showTimeline(sameRecord);
}

void RecordView::showHead() {
    const Record& record = detail_.record;
    const QString amount = textOf(amountOf(record, record.amount), FieldType::Amount, workspace_.zone());
    title_->setText(amount.isEmpty() ? titleOf(record.key.kind) : amount);
    const std::string_view status = record.status ? nameOf(*record.status) : "";
    status_->present(titleOf(status), toneOf(status));
    archived_->present(record.archived ? tr("Archived") : QString(), Tone::Neutral);
    testMoney_->present(record.live == false ? tr("Test") : QString(), Tone::Warning);
    id_->setId(toQt(record.key.id));
    constexpr int longestPart = 80;
    subtitle_->setText(joined({tr("%1 %2").arg(titleOf(record.key.provider), titleOf(record.key.kind).toLower()),
                               orEmpty(record.customerName).simplified().left(longestPart),
                               orEmpty(record.customerEmail).simplified().left(longestPart)},
                              " · "));
    if (record.doubt)
        doubt_->present(Tone::Warning, toQt(explain(*record.doubt)));
    else
        doubt_->hide();
    showWhatIsAllowed();
}

void RecordView::showBalance() {
    const auto& balance = detail_.balance;
    balance_->setVisible(balance.has_value());
    if (!balance)
        return;
    const std::array amounts{balance->captured, balance->refunded, balance->disputed, balance->net};
    for (std::size_t place = 0; place < amounts.size(); ++place) {
        const bool isNet = place + 1 == amounts.size();
        figures_.at(place)->setText(toQt(isNet ? formatMoney(amounts.at(place)) : formatNumber(amounts.at(place))));
    }
    balance_->setToolTip(tr("The balance of the payment"));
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
    const QTimeZone& zone = workspace_.zone();
    links_->setRowCount(0);
    for (const Record& linked : detail_.linked) {
        links_->appendRow({
            makeCell(std::string(nameOf(linked.key.kind)), FieldType::Word, zone),
            makeCell(std::string(linked.status ? nameOf(*linked.status) : ""), FieldType::Status, zone),
            makeCell(amountOf(linked, linked.amount), FieldType::Amount, zone),
            makeCell(linked.createdAt ? FieldValue{*linked.createdAt} : FieldValue{}, FieldType::Time, zone),
        });
    }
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
    const Proposal proposal{
        .request = {.action = record.archived ? Action::Restore : Action::Archive, .target = toString(record.key)},
        .question =
            (record.archived ? tr("Restore this %1?") : tr("Archive this %1?")).arg(titleOf(record.key.kind).toLower()),
        .subject = toQt(record.key.id),
        .effect = record.archived ? tr("It returns to the lists, and its changes are announced again.")
                                  : tr("It leaves the lists, and its changes are no longer announced to your systems. "
                                       "It keeps being updated and can be restored. Nothing changes at the provider."),
        .verb = record.archived ? tr("Restore") : tr("Archive"),
    };
    auto* dialog = new RequestDialog(workspace_.detailLane(), proposal, this);
    connect(dialog, &QDialog::accepted, this, &RecordView::recordChanged);
    dialog->open();
}

} // namespace paydesk::ui
