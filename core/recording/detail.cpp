#include "core/recording/detail.h"

#include "core/model/lang.h"
#include "core/model/merging.h"
#include "core/recording/delivery.h"
#include "core/recording/record_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace paydesk {
namespace {

constexpr int mostLinked = 200;

constexpr std::string_view deliverySelect =
    "d.id, d.provider, d.event_id, d.type, d.source, d.record_id, d.record_kind, "
    "d.occurred_at, d.received_at, d.verdict, d.reason, d.api_version, d.verification";
constexpr int deliveryColumnCount = 13;

DeliveryInfo readDelivery(const SqlRow& row) {
    const auto provider = row.get<Provider>(1);
    return {row.integer(0),
            provider,
            row.maybe<std::string>(2),
            row.maybe<std::string>(3),
            row.get<Source>(4),
            row.isNull(5) ? std::nullopt : std::optional(RecordKey{row.text(5), provider, row.get<Kind>(6)}),
            row.maybe<Instant>(7),
            row.instant(8),
            row.get<Verdict>(9),
            row.text(10),
            row.maybe<std::string>(11),
            row.text(12)};
}

/// The newest entries, newest first.
std::vector<TimelineEntry> newestEntries(Connection& database, const RecordKey& key, int most) {
    const auto owner = numberOf(database, key);
    return database.collect(
        fmt::format(
            "SELECT {}, t.entry, t.recorded_at, t.verdict, t.version, t.detail FROM timeline t LEFT JOIN deliveries d "
            "ON d.id = t.delivery WHERE t.owner = ? ORDER BY t.entry DESC LIMIT ?",
            deliverySelect),
        {owner.value_or(0), most}, [](const SqlRow& row) {
            constexpr int own = deliveryColumnCount;
            EntryDetail detail = decodeDetail(row.bytes(own + 4));
            return TimelineEntry{
                row.integer(own),          row.isNull(0) ? std::nullopt : std::optional(readDelivery(row)),
                std::move(detail.actor),   row.instant(own + 1),
                row.get<Verdict>(own + 2), std::move(detail.reason),
                row.integer(own + 3),      std::move(detail.changes),
                std::move(detail.messages)};
        });
}

void loadTimeline(Connection& database, const Record& owner, int most, RecordDetail& detail) {
    auto entries = newestEntries(database, owner.key, most + 1);
    detail.timelineIsCut = std::ssize(entries) > most;
    entries.resize(std::min(entries.size(), static_cast<std::size_t>(most)));
    std::set<std::int64_t> shown;
    std::erase_if(entries, [&](const TimelineEntry& entry) {
        return entry.delivery && !shown.insert(entry.delivery->id).second && entry.verdict == Verdict::Waiting;
    });
    // A look-up settles a delivery without a second entry.
    for (TimelineEntry& entry : entries) {
        if (entry.delivery && entry.verdict == Verdict::Waiting)
            std::tie(entry.verdict, entry.reason) = std::tie(entry.delivery->verdict, entry.delivery->reason);
    }
    std::ranges::reverse(entries);
    detail.timeline = std::move(entries);
    if (owner.key.kind != Kind::Payment || !owner.invoice)
        return;
    // The invoice may have come before anything linked it to this payment.
    for (TimelineEntry& entry : newestEntries(database, {*owner.invoice, owner.key.provider, Kind::Invoice}, most)) {
        if (!entry.delivery || shown.contains(entry.delivery->id) ||
            (entry.delivery->record && entry.delivery->record->kind == Kind::Payment))
            continue;
        const auto place = std::ranges::find_if(
            detail.timeline, [&](const TimelineEntry& own) { return own.recordedAt > entry.recordedAt; });
        entry.position = -entry.position;
        entry.version = place == detail.timeline.begin() ? 0 : std::prev(place)->version;
        entry.changes.clear();
        entry.reason = Lang::tr("Kept until the invoice was linked to this payment.");
        detail.timeline.insert(place, std::move(entry));
    }
}

std::vector<Record> linkedTo(Connection& database, const Record& owner) {
    std::vector<Record> linked;
    if (owner.key.kind == Kind::Payment && owner.parent) {
        if (auto subscription = findRecord(database, {*owner.parent, owner.key.provider, Kind::Subscription}))
            linked.push_back(std::move(*subscription));
    }
    // Only the index on the parent is any good here, so the other conditions are left to the code.
    auto children =
        selectRecords(database, "r.parent = ? ORDER BY r.sort_time + 0 DESC LIMIT ?", {owner.key.id, mostLinked});
    std::ranges::copy_if(children, std::back_inserter(linked), [&](const Record& child) {
        return child.status && child.key.provider == owner.key.provider &&
               (child.key.kind == Kind::Payment) == (owner.key.kind == Kind::Subscription);
    });
    return linked;
}

} // namespace

std::vector<Record> selectRecords(Connection& database, std::string_view condition, const Values& values) {
    return database.collect(fmt::format("SELECT {} FROM {} WHERE {}", shownRecordSelect(), shownRecordFrom, condition),
                            values, readRecord);
}

Aggregate loadState(Connection& database, const RecordKey& key) {
    const auto stored = columnOf<std::string>(database, key, "state");
    return stored ? decodeAggregate(*stored) : Aggregate{};
}

std::vector<AttemptInfo> attemptsOf(const Aggregate& payment) {
    std::vector<AttemptInfo> attempts;
    if (const auto* state = std::get_if<PaymentState>(&payment.state)) {
        for (const Step& step : state->steps) {
            if (step.role == StepRole::Attempt)
                attempts.push_back({step.id, statusOf(step.phase.value.value_or(Phase::Pending)), step.createdAt,
                                    step.method.value, step.failure.value, step.checks.value, step.wasHeld,
                                    step.amount.value});
        }
    }
    std::ranges::stable_sort(attempts, {}, &AttemptInfo::createdAt);
    return attempts;
}

std::optional<Record> findRecord(Connection& database, const RecordKey& key) {
    auto found = selectRecords(database, isRecord, valuesOf(key));
    return !found.empty() && found.front().status ? std::optional(std::move(found.front())) : std::nullopt;
}

std::vector<RecordKey> findKeys(Connection& database, Provider provider, const std::string& id) {
    auto keys =
        database.collect("SELECT kind FROM records WHERE id = ? AND provider = ? AND status IS NOT NULL",
                         {id, provider}, [&](const SqlRow& row) { return RecordKey{id, provider, row.get<Kind>(0)}; });
    std::ranges::sort(keys);
    return keys;
}

std::optional<RecordDetail> loadDetail(Connection& database, const RecordKey& key, int mostEntries) {
    std::optional<RecordDetail> result;
    database.snapshot([&] {
        const auto record = findRecord(database, key);
        if (!record)
            return;
        const Record owner =
            ownerOf(*record) == key ? *record : findRecord(database, ownerOf(*record)).value_or(*record);
        RecordDetail detail{.record = *record,
                            .balance = balanceOf(owner),
                            .attempts = attemptsOf(loadState(database, key)),
                            .linked = linkedTo(database, owner)};
        std::erase_if(detail.linked, [&](const Record& other) { return other.key == key; });
        if (owner.key != key)
            detail.linked.insert(detail.linked.begin(), owner);
        loadTimeline(database, owner, mostEntries, detail);
        std::vector<std::int64_t> messages;
        for (const TimelineEntry& entry : detail.timeline)
            std::ranges::transform(entry.messages, std::back_inserter(messages), &MessageInfo::number);
        detail.dispatches = dispatchesOf(database, messages);
        result = std::move(detail);
    });
    return result;
}

std::vector<TimelineEntry> loadEntries(Connection& database, const RecordKey& key) {
    auto entries = newestEntries(database, key, std::numeric_limits<int>::max());
    std::ranges::reverse(entries);
    return entries;
}

std::optional<DeliveryInfo> findDelivery(Connection& database, std::int64_t id) {
    auto found =
        database.collect(fmt::format("SELECT {} FROM deliveries d WHERE d.id = ?", deliverySelect), {id}, readDelivery);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::optional<std::string> loadPayload(Connection& database, std::int64_t delivery) {
    const auto packed = database.scalar<std::string>("SELECT payload FROM deliveries WHERE id = ?", {delivery});
    return packed ? std::optional(unpackPayload(*packed)) : std::nullopt;
}

Pulse takePulse(Connection& database) {
    Pulse pulse;
    database.select(
        "SELECT (SELECT MAX(received_at) FROM deliveries), "
        "(SELECT COUNT(*) FROM (SELECT 1 FROM deliveries WHERE verdict = 'failed' LIMIT 1000) AS f), "
        "(SELECT COUNT(*) FROM (SELECT 1 FROM records WHERE kind = 'dispute' AND status IN ('inquiry', 'open') AND archived = 0 LIMIT 1000) AS d), "
        "MAX(live), MIN(live), (SELECT is_demo FROM policy) FROM (SELECT live FROM records WHERE kind = 'payment' ORDER BY sort_time DESC LIMIT 50) AS newest",
        {}, [&](const SqlRow& row) {
            pulse = {row.maybe<Instant>(0),       row.integer(1),  row.integer(2), row.maybe<bool>(3) == true,
                     row.maybe<bool>(4) == false, row.get<bool>(5)};
        });
    return pulse;
}

} // namespace paydesk
