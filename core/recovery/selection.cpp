#include "core/recovery/selection.h"

#include "core/model/codec.h"
#include "core/model/lang.h"
#include "core/outbox/messages.h"
#include "core/recording/detail.h"
#include "core/recording/lists.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <utility>

namespace paydesk {
namespace {

/// Where a choice has got to. Stored by `codec` as the run's cursor.
struct Place {
    std::size_t stage = 0;
    std::optional<Cursor> row;
    std::int64_t passed = 0;
    std::string provider;
    bool rereadsSubscriptions = false;
};

/// Sorts after every record's key in the same table.
constexpr std::string_view putByMark = "~";

/// Says that the run has chosen it already.
std::string markOf(const RecordKey& record) {
    return '!' + toString(record);
}
std::string markOf(std::int64_t number) {
    return '!' + std::to_string(number);
}

RunItem unmatched(const std::string& id, std::string why) {
    return {.outcome = ItemOutcome::Failed, .note = std::move(why), .label = id};
}

class Selector {
public:
    Selector(Connection& database, const Run& run, const ApiOf& apiOf, const std::stop_token& stop)
        : database_(database), run_(run), spec_(run.spec), apiOf_(apiOf), stop_(stop),
          place_(run.cursor.empty() ? Place{} : codec::decode<Place>(run.cursor)),
          // Each of a resync's records costs calls, which a crash would have to repeat.
          most_(isOneOf(spec_.kind, RunKind::Resync, RunKind::Backfill) ? 10 : 1000) {}

    Candidates select() {
        bool more = false;
        if (spec_.conflictsOf != 0)
            more = conflicts();
        else if (!spec_.deliveries.empty())
            more = takeSome(spec_.deliveries, found_.deliveries);
        else if (!spec_.records.empty() || !spec_.ids.empty())
            more = named();
        else if (spec_.kind == RunKind::Backfill)
            more = backfill();
        else
            more = filtered();
        if (more)
            found_.next = codec::encode(place_);
        return std::move(found_);
    }

private:
    template <class Type> bool takeSome(const std::vector<Type>& all, std::vector<Type>& some) {
        const auto first = std::min(place_.passed, std::ssize(all));
        place_.passed = std::min(first + most_, std::ssize(all));
        some.assign(all.begin() + first, all.begin() + place_.passed);
        return place_.passed < std::ssize(all);
    }

    bool conflicts() {
        const auto items = loadItems(database_, spec_.conflictsOf, place_.passed, most_, "outcome = 'conflict'");
        for (const RunItem& item : items) {
            place_.passed = item.number;
            if (spec_.kind == RunKind::Replay)
                found_.deliveries.push_back(item.delivery);
            else if (spec_.kind == RunKind::Backfill)
                found_.payloads.push_back({.provider = item.provider, .packed = item.packed});
            else
                found_.records.push_back(item.record.value());
        }
        return std::ssize(items) == most_;
    }

    /// Refunds and disputes are repaired through their payments.
    RecordKey rootOf(const RecordKey& key) {
        const auto record = isOneOf(key.kind, Kind::Refund, Kind::Dispute) ? findRecord(database_, key) : std::nullopt;
        return record ? ownerOf(*record) : key;
    }

    RecordKey chosenFor(const RecordKey& key) { return spec_.kind == RunKind::Redeliver ? key : rootOf(key); }

    /// A payment or a message may be reached again on a later page, through a refund or a dispute.
    template <class Thing> void dropChosenBefore(std::vector<Thing>& things) {
        std::vector<std::string> marks;
        std::ranges::transform(things, std::back_inserter(marks), [](const Thing& thing) { return markOf(thing); });
        const auto earlier = database_.column<std::string>(
            "SELECT resource FROM run_states WHERE run = ? AND resource IN (?*)", {run_.id, marks});
        std::set chosen(earlier.begin(), earlier.end());
        for (Thing& thing : std::exchange(things, {})) {
            if (const auto [mark, isNew] = chosen.insert(markOf(thing)); isNew) {
                found_.putBy.emplace_back(*mark, "");
                things.push_back(std::move(thing));
            }
        }
    }

    void resolve(const std::string& id, std::set<RecordKey>& roots) {
        const Provider provider = spec_.filter.provider.value();
        const auto known =
            database_.collect("SELECT kind FROM records WHERE id = ? AND provider = ?", {id, provider},
                              [&](const SqlRow& row) { return RecordKey{id, provider, row.get<Kind>(0)}; });
        for (const RecordKey& key : known)
            roots.insert(chosenFor(key));
        if (!known.empty())
            return;
        const auto event =
            database_.scalar("SELECT id FROM deliveries WHERE verdict = 'failed' AND event_id = ? AND provider = ? "
                             "UNION ALL SELECT delivery FROM inbox WHERE event_id = ? AND provider = ?",
                             {id, provider, id, provider});
        const auto guessed =
            spec_.kind == RunKind::Resync && id.size() <= longestId ? apiOf_(provider).keyFor(id) : std::nullopt;
        if (guessed)
            roots.insert(*guessed);
        else if (const auto message = messageNumber(database_, id); message && spec_.kind == RunKind::Redeliver)
            found_.messages.push_back(*message);
        else if (event && spec_.kind == RunKind::Replay)
            found_.deliveries.push_back(*event);
        else
            found_.payloads.push_back(unmatched(id, Lang::tr("Nothing with the id {} is known.", id)));
    }

    /// A few of the named records at a time, each with all of its deliveries or messages.
    bool named() {
        std::vector<RecordKey> keys;
        std::vector<std::string> ids;
        most_ = std::min(most_, 50);
        const bool more = spec_.records.empty() ? takeSome(spec_.ids, ids) : takeSome(spec_.records, keys);
        std::set<RecordKey> roots;
        for (const RecordKey& key : keys)
            roots.insert(chosenFor(key));
        for (const std::string& id : ids)
            resolve(id, roots);
        for (const RecordKey& key : roots)
            addOwnedBy(key);
        dropChosenBefore(found_.records);
        dropChosenBefore(spec_.kind == RunKind::Replay ? found_.deliveries : found_.messages);
        return more;
    }

    void addOwnedBy(const RecordKey& key) {
        if (isOneOf(spec_.kind, RunKind::Resync, RunKind::Rebuild)) {
            found_.records.push_back(key);
            return;
        }
        const auto isInWindow = [&](Instant at) {
            return at >= spec_.filter.since.value_or(Instant{}) && at < spec_.filter.until.value_or(lastInstant);
        };
        std::vector<std::int64_t> messages;
        for (const TimelineEntry& entry : loadEntries(database_, rootOf(key))) {
            if (spec_.kind == RunKind::Redeliver && isInWindow(entry.recordedAt))
                std::ranges::transform(entry.messages, std::back_inserter(messages), &MessageInfo::number);
            else if (spec_.kind == RunKind::Replay && entry.delivery && isInWindow(entry.delivery->receivedAt))
                found_.deliveries.push_back(entry.delivery->id);
        }
        if (rootOf(key) != key)
            messages = database_.column(
                "SELECT id FROM outbox WHERE id IN (?*) AND record_id = ? AND kind = ? ORDER BY version",
                {messages, key.id, key.kind});
        std::ranges::copy(messages, std::back_inserter(found_.messages));
        // One that failed its transaction never reached the timeline.
        if (spec_.kind == RunKind::Replay)
            database_.select("SELECT id FROM deliveries WHERE verdict = 'failed' AND record_id = ? AND provider = ?",
                             {key.id, key.provider},
                             [&](const SqlRow& row) { found_.deliveries.push_back(row.integer(0)); });
    }

    /// Whether the list has more.
    bool page(const Listing& listing, ListQuery query, const std::function<void(const ListRow&)>& take) {
        query.sortBy = SortBy::Time;
        query.descending = false;
        const auto rows = fetchPage(database_, listing, query, place_.row, most_);
        std::ranges::for_each(rows, take);
        place_.row = std::ssize(rows) == most_ ? std::optional(rows.back().cursor) : std::nullopt;
        return place_.row.has_value();
    }

    bool filtered() {
        ListQuery query = spec_.filter;
        if (isOneOf(spec_.kind, RunKind::Replay, RunKind::Redeliver)) {
            // What arrives from now on, the run's own writes among it, is not part of the choice.
            query.until = std::min(query.until.value_or(lastInstant), run_.createdAt);
            const bool isReplay = spec_.kind == RunKind::Replay;
            return page(onlyCursors(isReplay ? deliveryListing() : outboxListing()), query, [&](const ListRow& row) {
                (isReplay ? found_.deliveries : found_.messages).push_back(row.cursor.number);
            });
        }
        std::vector kinds{Kind::Payment, Kind::Subscription};
        if (spec_.recordKind)
            kinds = {*spec_.recordKind};
        else if (spec_.kind == RunKind::Rebuild && !query.status)
            kinds = {Kind::Invoice, Kind::Customer, Kind::Payment, Kind::Subscription};
        const Kind kind = kinds.at(place_.stage);
        const Listing listing = keyListing(kind, spec_.kind == RunKind::Rebuild);
        const bool hasStatus = !query.status || spec_.recordKind ||
                               std::ranges::find(listing.statuses, *query.status) != listing.statuses.end();
        const bool more = hasStatus && page(listing, query, [&](const ListRow& row) {
                              found_.records.push_back(rootOf(row.record.value()));
                          });
        if (isOneOf(kind, Kind::Refund, Kind::Dispute))
            dropChosenBefore(found_.records);
        return more || ++place_.stage < kinds.size();
    }

    bool backfill() {
        if (place_.stage == 0) {
            fetchHistory();
            return true;
        }
        if (place_.stage == 1)
            return takePutBy();
        return page(keyListing(Kind::Subscription, false), {.provider = spec_.filter.provider, .withArchived = true},
                    [&](const ListRow& row) {
                        if (findRecord(database_, row.record.value()).value_or(Record{}).status != Status::Ended)
                            found_.records.push_back(row.record.value());
                    });
    }

    void fetchHistory() {
        const Provider provider = spec_.filter.provider.value();
        const HistoryWindow window{spec_.filter.since,
                                   std::min(spec_.filter.until.value_or(lastInstant), run_.createdAt), run_.createdAt};
        HistoryPage history = apiOf_(provider).history(window, place_.provider, stop_);
        if (run_.cursor.empty() && history.limit)
            found_.limits.push_back(*history.limit);
        for (json::value& payload : history.payloads) {
            removeSecrets(provider, payload);
            std::string packed = packPayload(json::serialize(payload));
            if (askedAtOf(JsonView(payload)))
                found_.payloads.push_back({.provider = provider, .packed = std::move(packed)});
            else
                found_.putBy.emplace_back(
                    fmt::format("{}{:018}{:012}", putByMark,
                                toMicros(parsePayload(provider, payload).occurredAt.value_or(Instant{})),
                                999'999'999'999 - ++place_.passed),
                    std::move(packed));
        }
        for (const std::string& why : history.refused)
            found_.payloads.push_back(unmatched(Lang::tr("a notification"), why));
        found_.records = std::move(history.toFetch);
        place_.provider = history.next.value_or(std::string(putByMark));
        place_.stage = history.next ? 0 : 1;
        // The reconciler asks about tokens as they pass their end, which costs far less than all of them each hour.
        place_.rereadsSubscriptions = history.needsKnownSubscriptions && !run_.automatic;
    }

    /// Oldest first, so that consumers are told what they would have been told at the time.
    bool takePutBy() {
        constexpr int most = 500;
        database_.select(
            "SELECT resource, state FROM run_states WHERE run = ? AND resource > ? ORDER BY resource LIMIT ?",
            {run_.id, place_.provider, most}, [&](const SqlRow& row) {
                place_.provider = row.text(0);
                found_.payloads.push_back({.provider = spec_.filter.provider.value(), .packed = row.text(1)});
            });
        if (found_.payloads.size() == most)
            return true;
        ++place_.stage;
        return place_.rereadsSubscriptions;
    }

    Connection& database_;
    const Run& run_;
    const RunSpec& spec_;
    const ApiOf& apiOf_;
    const std::stop_token& stop_;
    Place place_;
    int most_;
    Candidates found_;
};

} // namespace

Candidates selectNext(Connection& database, const Run& run, const ApiOf& apiOf, const std::stop_token& stop) {
    return Selector(database, run, apiOf, stop).select();
}

} // namespace paydesk
