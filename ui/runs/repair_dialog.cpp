#include "ui/runs/repair_dialog.h"

#include "core/base/clock.h"
#include "ui/widgets/name_choice.h"
#include "ui/widgets/request_filing.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QRegularExpression>

namespace paydesk::ui {
namespace {

enum class Extent : std::uint8_t { Hour, SixHours, Day, Week, Between, Everything, Ids };

constexpr std::array<Duration, 4> recentSpans{1h, 6h, 24h, 7 * 24h};
constexpr auto timeFormat = "yyyy-MM-dd HH:mm";

template <class Enum> Enum chosen(const QComboBox* choice) {
    return static_cast<Enum>(choice->currentData().toInt());
}

template <class Enum> void offer(QComboBox* choice, const QString& title, Enum value) {
    choice->addItem(title, static_cast<int>(value));
}

std::optional<Instant> timeIn(const QLineEdit* field, const QTimeZone& zone) {
    const QString text = field->text().simplified();
    const QDate day = QDate::fromString(text.section(' ', 0, 0), Qt::ISODate);
    const QTime time = text.contains(' ') ? QTime::fromString(text.section(' ', 1), Qt::ISODate) : QTime(0, 0);
    if (!day.isValid() || !time.isValid())
        return std::nullopt;
    return fromSeconds(QDateTime(day, time, zone).toSecsSinceEpoch());
}

QString purposeOf(RunKind kind) {
    switch (kind) {
    case RunKind::Replay: return RepairDialog::tr("Decides stored deliveries again, as after a fix to a parser.");
    case RunKind::Resync: return RepairDialog::tr("Asks the provider how each record stands now.");
    case RunKind::Backfill: return RepairDialog::tr("Fetches from the provider's history what never arrived.");
    case RunKind::Rebuild: return RepairDialog::tr("Works each record out anew from its stored deliveries.");
    case RunKind::Redeliver: break;
    }
    return RepairDialog::tr("Sends past messages to their consumers again.");
}

} // namespace

RepairDialog::RepairDialog(Workspace& workspace, std::vector<Scope> scopes, QWidget* parent)
    : Dialog(parent), zone_(workspace.zone()), scopes_(std::move(scopes)), fields_(new QWidget),
      scope_(makeChoice("repairScope", tr("What to repair"))), kind_(makeChoice("repairKind", tr("Repair"))),
      purpose_(makeParagraph({}, TextLook::Muted)), provider_(makeProviderChoice("repairProvider")),
      extent_(makeChoice("repairExtent", tr("What to repair"))),
      ids_(makeField("repairIds", tr("Ids, with spaces or commas between them"))),
      since_(makeField("repairSince", tr("From"))), until_(makeField("repairUntil", tr("Until now"))),
      announce_(new QCheckBox(tr("Announce the changes to consumers"))), hint_(makeParagraph({}, TextLook::Caption)),
      filing_(new RequestFiling(workspace.detailLane())),
      preview_(makeButton("preview", tr("Preview"), ButtonLook::Primary)), cancel_(makeButton("cancel", {})) {
    setWindowTitle(tr("Repair"));
    announce_->setObjectName("announce");
    preview_->setDefault(true);
    // The default would cut a long pasted list short, unnoticed.
    ids_->setMaxLength(std::numeric_limits<int>::max());
    since_->setText(QDateTime::currentDateTimeUtc().addDays(-1).toTimeZone(zone_).toString(timeFormat));
    for (const Scope& scope : scopes_)
        scope_->addItem(scope.title);
    layOut();
    offerKinds();

    connect(scope_, &QComboBox::currentIndexChanged, this, &RepairDialog::offerKinds);
    connect(kind_, &QComboBox::currentIndexChanged, this, &RepairDialog::offerExtents);
    for (QComboBox* choice : {provider_, extent_})
        connect(choice, &QComboBox::currentIndexChanged, this, &RepairDialog::showState);
    for (QLineEdit* field : {ids_, since_, until_})
        connect(field, &QLineEdit::textChanged, this, &RepairDialog::showState);
    connect(cancel_, &QPushButton::clicked, this, &QDialog::reject);
    connect(preview_, &QPushButton::clicked, this, [this] {
        RunSpec wanted = spec();
        if (!announce_->isHidden())
            wanted.announce = announce_->isChecked();
        filing_->start(previewRequest(wanted));
    });
    connect(filing_, &RequestFiling::busyChanged, this, &RepairDialog::showState);
    connect(filing_, &RequestFiling::carriedOut, this, [this](const RequestOutcome& outcome) {
        accept();
        emit started({outcome.run});
    });
}

void RepairDialog::layOut() {
    auto* fields = makeColumn(fields_, {}, space::medium);
    fields->addWidget(scope_);
    fields->addWidget(kind_);
    fields->addWidget(purpose_);
    fields->addLayout(makeRow({provider_, extent_}));
    fields->addWidget(ids_);
    fields->addLayout(makeRow({since_, until_}));
    fields->addWidget(announce_);
    scope_->setHidden(scopes_.empty());
    provider_->setVisible(scopes_.empty());
    extent_->setVisible(scopes_.empty());

    auto* column = makeDialogColumn(this, 460);
    column->addWidget(makeParagraph(tr("What should be repaired?"), TextLook::Heading));
    column->addWidget(fields_);
    column->addWidget(hint_);
    column->addWidget(filing_);
    column->addLayout(makeRow({nullptr, cancel_, preview_}));
}

void RepairDialog::offerKinds() {
    using enum RunKind;
    const std::vector kinds = scopes_.empty() ? std::vector{Backfill, Resync, Replay, Rebuild, Redeliver}
                                              : scopes_.at(static_cast<std::size_t>(scope_->currentIndex())).kinds;
    const QSignalBlocker quiet(kind_);
    const QVariant before = kind_->currentData();
    kind_->clear();
    for (const RunKind each : kinds)
        offer(kind_, titleOf(each), each);
    kind_->setCurrentIndex(std::max(0, kind_->findData(before)));
    offerExtents();
}

void RepairDialog::offerExtents() {
    const bool isBackfill = kind() == RunKind::Backfill;
    const QSignalBlocker quiet(extent_);
    const QVariant before = extent_->currentData();
    extent_->clear();
    offer(extent_, tr("The last hour"), Extent::Hour);
    offer(extent_, tr("The last 6 hours"), Extent::SixHours);
    offer(extent_, tr("The last 24 hours"), Extent::Day);
    offer(extent_, tr("The last 7 days"), Extent::Week);
    offer(extent_, tr("Between…"), Extent::Between);
    offer(extent_, isBackfill ? tr("All it has: a first load") : tr("Everything"), Extent::Everything);
    if (!isBackfill)
        offer(extent_, tr("These ids…"), Extent::Ids);
    extent_->setCurrentIndex(std::max(0, extent_->findData(before)));
    showState();
}

RunKind RepairDialog::kind() const {
    return chosen<RunKind>(kind_);
}

RunSpec RepairDialog::spec() const {
    RunSpec wanted = scopes_.empty() ? typedSpec() : scopes_.at(static_cast<std::size_t>(scope_->currentIndex())).spec;
    wanted.kind = kind();
    return wanted;
}

RunSpec RepairDialog::typedSpec() const {
    RunSpec typed{.filter = {.provider = providerIn(*provider_)}};
    const auto extent = chosen<Extent>(extent_);
    if (extent == Extent::Ids) {
        for (const QString& id : ids_->text().split(QRegularExpression("[\\s,]+"), Qt::SkipEmptyParts))
            typed.ids.push_back(id.toStdString());
    } else if (extent == Extent::Between) {
        typed.filter.since = timeIn(since_, zone_);
        typed.filter.until = timeIn(until_, zone_);
    } else if (extent != Extent::Everything) {
        typed.filter.since = systemNow() - recentSpans.at(static_cast<std::size_t>(extent));
    }
    return typed;
}

QString RepairDialog::whatIsMissing() const {
    if (!scopes_.empty())
        return {};
    // An empty list or an unreadable time would otherwise stand for everything.
    const RunSpec typed = typedSpec();
    const auto extent = chosen<Extent>(extent_);
    if (!typed.filter.provider && (extent == Extent::Ids || kind() == RunKind::Backfill))
        return tr("Choose a provider.");
    if (extent == Extent::Ids && typed.ids.empty())
        return tr("Type one id or more. A resync also takes ids that Paydesk has never seen.");
    if (extent == Extent::Between && (!typed.filter.since || (!typed.filter.until && !until_->text().isEmpty())))
        return tr("Write times like 2027-01-31 14:00.");
    return {};
}

void RepairDialog::showState() {
    const auto extent = chosen<Extent>(extent_);
    const QString missing = whatIsMissing();
    const bool busy = filing_->isBusy();
    purpose_->setText(purposeOf(kind()));
    ids_->setVisible(extent == Extent::Ids);
    since_->setVisible(extent == Extent::Between);
    until_->setVisible(extent == Extent::Between);
    announce_->setVisible(missing.isEmpty() && !spec().announces());
    QString hint = tr("A preview changes no record and sends no message.");
    if (extent == Extent::Between)
        hint += '\n' + tr("Times are in %1.").arg(QString::fromUtf8(zone_.id()));
    hint_->setText(missing.isEmpty() ? hint : missing);
    fields_->setEnabled(!busy);
    preview_->setEnabled(!busy && missing.isEmpty());
    cancel_->setText(busy ? tr("Close") : tr("Cancel"));
}

} // namespace paydesk::ui
