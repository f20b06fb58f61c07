#include "ui/detail/timeline_model.h"

#include "core/listing/text_output.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {
namespace {

std::optional<Instant> occurrenceOf(const TimelineEntry& entry) {
    return entry.delivery ? entry.delivery->occurredAt : std::nullopt;
}

Instant arrivalOf(const TimelineEntry& entry) {
    return entry.delivery ? entry.delivery->receivedAt : entry.recordedAt;
}

} // namespace

QString Story::asText() const {
    QStringList lines{QString("%1: %2").arg(title, verdict), times, source, reason};
    for (const Change& change : changes)
        lines << QString("%1: %2 → %3").arg(change.field, change.before.isEmpty() ? "–" : change.before, change.after);
    for (const Message& message : messages) {
        lines << message.title;
        for (const Receipt& receipt : message.receipts)
            lines << receipt.text;
    }
    lines.removeAll(QString());
    return lines.join('\n');
}

TimelineModel::TimelineModel(const QTimeZone& zone, QObject* parent) : QAbstractListModel(parent), zone_(zone) {}

void TimelineModel::present(const RecordDetail& detail, TimelineOrder order) {
    std::vector<TimelineEntry> entries = detail.timeline;
    if (order == TimelineOrder::Occurrence)
        std::ranges::stable_sort(entries, {},
                                 [](const auto& entry) { return occurrenceOf(entry).value_or(arrivalOf(entry)); });
    std::ranges::reverse(entries);
    beginResetModel();
    entries_ = std::move(entries);
    stories_.clear();
    for (const TimelineEntry& entry : entries_)
        stories_.push_back(tell(entry, detail));
    endResetModel();
}

QModelIndex TimelineModel::indexOf(std::int64_t position) const {
    return index(static_cast<int>(std::ranges::find(stories_, position, &Story::position) - stories_.begin()));
}

int TimelineModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(stories_.size());
}

QVariant TimelineModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return storyAt(index.row()).asText();
    if (role != Qt::ToolTipRole)
        return {};
    const TimelineEntry& entry = entries_.at(static_cast<std::size_t>(index.row()));
    QString tip = plainTip(tr("Arrived %1").arg(timeInFull(arrivalOf(entry), zone_)));
    if (const auto occurred = occurrenceOf(entry))
        tip.prepend(plainTip(tr("Happened %1").arg(timeInFull(*occurred, zone_))));
    return tip;
}

Story TimelineModel::tell(const TimelineEntry& entry, const RecordDetail& detail) const {
    Story story{
        .position = entry.position,
        .verdict = titleOf(entry.verdict),
        .tone = toneOf(nameOf(entry.verdict)),
        .times = timesOf(entry),
        .reason = toQt(formatSentence(entry.reason, zone_, occurrenceOf(entry).value_or(entry.recordedAt))),
    };
    if (entry.delivery) {
        story.delivery = entry.delivery->id;
        story.link = entry.verdict == Verdict::Duplicate ? tr("Delivery ›") : tr("Payload ›");
        story.title = entry.delivery->type ? toQt(*entry.delivery->type) : tr("Delivery");
        story.source = tr("%1 · version %2").arg(titleOf(entry.delivery->source)).arg(entry.version);
        if (entry.actor)
            story.source = tr("%1 · by %2").arg(story.source, toQt(*entry.actor));
    } else {
        story.title = entry.actor ? tr("By %1").arg(toQt(*entry.actor)) : tr("By Paydesk");
        story.source = tr("Version %1").arg(entry.version);
    }
    for (const FieldChange& change : entry.changes)
        story.changes.push_back(tellChange(change, zone_));
    for (const MessageInfo& message : entry.messages) {
        story.messages.push_back({tr("Announced %1").arg(toQt(message.type))});
        if (const auto found = detail.dispatches.find(message.number); found != detail.dispatches.end()) {
            for (const Dispatch& dispatch : found->second)
                story.messages.back().receipts.push_back(tell(dispatch));
        }
    }
    return story;
}

Story::Receipt TimelineModel::tell(const Dispatch& dispatch) const {
    const QString consumer = toQt(dispatch.consumer);
    const QString error = toQt(dispatch.error.value_or("")).simplified();
    switch (dispatch.state) {
    case DispatchState::Delivered:
        return {tr("%1 has it since %2").arg(consumer, shortTime(dispatch.deliveredAt.value_or(Instant{}), zone_)),
                Tone::Good};
    case DispatchState::Ready: return {tr("%1 does not have it yet").arg(consumer), Tone::Warning};
    case DispatchState::Held:
        return {tr("%1 gets it after an earlier message that failed").arg(consumer), Tone::Warning};
    case DispatchState::Retrying: return {tr("%1 will be tried again: %2").arg(consumer, error), Tone::Warning};
    case DispatchState::Dead: return {tr("%1 did not take it, a dead letter: %2").arg(consumer, error), Tone::Bad};
    case DispatchState::Skipping:
    case DispatchState::Skipped: break;
    }
    return {tr("%1 will not get it: skipped by an operator").arg(consumer), Tone::Neutral};
}

Story::Change tellChange(const FieldChange& change, const QTimeZone& zone) {
    const auto fields = fieldsOf(change.kind);
    const auto field = std::ranges::find(fields, change.field, [](const Field& each) { return each.column.name; });
    const bool isKnown = field != fields.end();
    const FieldType type = isKnown ? field->column.type : FieldType::Text;
    const QString title = isKnown ? titleOf(field->column) : titleOf(change.field);
    const QString after = textOf(change.after, type, zone);
    return {
        .field = change.record.empty() ? title : TimelineModel::tr("%1 %2").arg(titleOf(change.kind), title.toLower()),
        .before = textOf(change.before, type, zone),
        .after = after.isEmpty() ? TimelineModel::tr("none") : after,
    };
}

QString TimelineModel::timesOf(const TimelineEntry& entry) const {
    const QString arrived = toQt(formatTime(arrivalOf(entry), zone_));
    if (!entry.delivery)
        return arrived;
    const auto occurred = occurrenceOf(entry);
    if (!occurred)
        return tr("Undated · arrived %1").arg(arrived);
    const auto local = [this](Instant instant) { return QDateTime::fromSecsSinceEpoch(toSeconds(instant), zone_); };
    const QDateTime arrival = local(arrivalOf(entry));
    const bool sameDay = arrival.date() == local(*occurred).date();
    return tr("Happened %1 · arrived %2")
        .arg(toQt(formatTime(*occurred, zone_)), sameDay ? arrival.toString("HH:mm:ss") : arrived);
}

} // namespace paydesk::ui
