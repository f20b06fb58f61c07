#include "core/health/retention.h"

#include "core/health/lag.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

constexpr int rowsPerStep = 200;

} // namespace

Duration Pruner::step(const std::stop_token& /*stop*/) {
    return pruneSome(database_.now()) ? Duration(30ms) : Duration(5min);
}

bool Pruner::pruneSome(Instant now) {
    const std::array more{pruneMessages(now - retention_.messages), pruneDuplicates(now - retention_.messages),
                          pruneInbox(now - retention_.inbox), pruneSamples(now)};
    return std::ranges::any_of(more, std::identity{});
}

bool Pruner::pruneMessages(Instant before) {
    std::vector<std::int64_t> ids;
    int seen = 0;
    const auto [time, id] = messagesPassed_;
    database_.select(
        "SELECT o.created_at, o.id, (SELECT COUNT(*) FROM pending p WHERE p.owner = o.owner AND p.message = o.id) FROM outbox o "
        "WHERE o.created_at < ? AND o.created_at >= ? AND (o.created_at > ? OR o.id > ?) ORDER BY o.created_at, o.id LIMIT ?",
        {before, time, time, id, rowsPerStep}, [&](const SqlRow& row) {
            messagesPassed_ = {row.instant(0), row.integer(1)};
            ++seen;
            if (row.integer(2) == 0)
                ids.push_back(row.integer(1));
        });
    if (!ids.empty()) {
        database_.transaction([&] {
            // A redelivery may have queued one of them meanwhile.
            database_.execute("SELECT id FROM outbox WHERE id IN (?*) {lock}", {ids});
            database_.select(
                "SELECT p.message FROM outbox o JOIN pending p ON p.owner = o.owner AND p.message = o.id WHERE o.id IN (?*)",
                {ids}, [&](const SqlRow& row) { std::erase(ids, row.integer(0)); });
            database_.execute("DELETE FROM sent WHERE message IN (?*)", {ids});
            database_.execute("DELETE FROM outbox WHERE id IN (?*)", {ids});
        });
    }
    if (seen < rowsPerStep)
        messagesPassed_ = {};
    return seen == rowsPerStep;
}

bool Pruner::pruneDuplicates(Instant before) {
    std::vector<std::int64_t> ids;
    std::vector<std::int64_t> owners;
    database_.select(
        "SELECT d.id, r.num FROM deliveries d LEFT JOIN records r ON r.id = d.record_id AND r.provider = d.provider AND r.kind = d.record_kind "
        "WHERE d.verdict = 'duplicate' AND d.received_at < ? LIMIT ?",
        {before, rowsPerStep}, [&](const SqlRow& row) {
            ids.push_back(row.integer(0));
            owners.push_back(row.integer(1));
        });
    if (!ids.empty()) {
        database_.transaction([&] {
            database_.execute("DELETE FROM timeline WHERE owner IN (?*) AND delivery IN (?*)", {owners, ids});
            database_.execute("DELETE FROM deliveries WHERE id IN (?*)", {ids});
        });
    }
    return ids.size() == rowsPerStep;
}

bool Pruner::pruneInbox(Instant before) {
    const Instant passed =
        database_.scalar<Instant>("SELECT value FROM counters WHERE name = 'inbox_pruned_to'").value();
    Instant reached = passed;
    int seen = 0;
    std::vector<std::int64_t> ids;
    std::vector<std::string> events;
    database_.select(
        "SELECT received_at, id, event_id, occurred_at FROM deliveries WHERE received_at < ? AND received_at >= ? "
        "AND (received_at > ? OR id > ?) ORDER BY received_at, id LIMIT ?",
        {before, passed, passed, inboxPassed_, rowsPerStep}, [&](const SqlRow& row) {
            reached = row.instant(0);
            inboxPassed_ = row.integer(1);
            ++seen;
            // An undated object would count as new each time it was imported, so its entry stays.
            if (!row.isNull(3)) {
                ids.push_back(row.integer(1));
                events.push_back(row.text(2));
            }
        });
    if (seen > 0) {
        database_.transaction([&] {
            database_.execute("DELETE FROM inbox WHERE event_id IN (?*) AND delivery IN (?*)", {events, ids});
            database_.execute("UPDATE counters SET value = ? WHERE name = 'inbox_pruned_to'", {reached});
        });
    }
    return seen == rowsPerStep;
}

bool Pruner::pruneSamples(Instant now) {
    bool more = false;
    // Each step takes the oldest few hundred, by way of the value that many rows in.
    const auto pruneOldest = [&](std::string_view table, std::string_view order, std::string_view condition,
                                 Values values) {
        const auto last = database_.scalar(
            fmt::format("SELECT {0} FROM {1} WHERE {2} ORDER BY {0} LIMIT {3}", order, table, condition, rowsPerStep),
            values);
        values.emplace_back(last);
        if (last)
            more = database_.execute(fmt::format("DELETE FROM {} WHERE {} AND {} <= ?", table, condition, order),
                                     values) >= rowsPerStep ||
                   more;
    };
    for (const std::string& consumer : database_.column<std::string>("SELECT name FROM consumers")) {
        for (const bool coarse : {false, true})
            pruneOldest("lag_samples", "sampled_at", "consumer = ? AND coarse = ? AND sampled_at < ?",
                        {consumer, coarse, now - (coarse ? std::chrono::days(35) : fineSamplesKept)});
    }
    pruneOldest("handling", "id", "ended_at < ?", {now - 24h});
    // Nobody came for these, so their work was done. A relay's stays to show that it is not running.
    pruneOldest("leases", "token", "expires_at < ? AND resource NOT LIKE 'relay/%'", {now - 24h});
    return more;
}

} // namespace paydesk
