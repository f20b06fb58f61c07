#include "core/health/overview.h"

#include "core/base/clock.h"
#include "core/health/lag.h"
#include "core/recording/record_rows.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

bool isAccepted(Verdict verdict) {
    return verdict != Verdict::Rejected;
}

/// Silence is judged by the provider's own recent webhooks: a shop may get one a day, or a hundred a second.
void judgeSilence(Connection& database, ProviderHealth& health, Instant now) {
    constexpr Duration shortestSilence = 15min;
    const auto times = database.collect(
        "SELECT received_at FROM deliveries WHERE received_at >= ? AND provider = ? AND source = 'webhook' "
        "AND verdict <> 'rejected' ORDER BY received_at DESC LIMIT 300",
        {now - std::chrono::days(7), health.provider}, [](const SqlRow& row) { return row.instant(0); });
    if (times.empty())
        return;
    Duration longestGap{};
    for (std::size_t index = 1; index < times.size(); ++index)
        longestGap = std::max(longestGap, times[index - 1] - times[index]);
    health.lastAcceptedAt = times.front();
    health.isSilent = now - times.front() > std::clamp<Duration>(longestGap * 2, shortestSilence, 48h);
}

} // namespace

std::vector<TrafficCount> readTraffic(Connection& database, Instant from, Duration width) {
    return database.collect(
        "SELECT received_at {div} ? AS bucket, provider, verdict, COUNT(*) FROM deliveries WHERE received_at >= ? "
        "AND source = 'webhook' GROUP BY bucket, provider, verdict ORDER BY bucket",
        {width, from}, [&](const SqlRow& row) {
            return TrafficCount{Instant(width * row.integer(0)), row.get<Provider>(1), row.get<Verdict>(2),
                                row.integer(3)};
        });
}

std::vector<ProviderHealth> readProviders(Connection& database) {
    const Instant now = systemNow();
    const auto traffic = readTraffic(database, now - 1h, 24h);
    std::vector<ProviderHealth> all;
    for (const Provider provider : {Provider::Stripe, Provider::Apple, Provider::Google}) {
        ProviderHealth health{provider};
        for (const TrafficCount& counted : traffic) {
            if (counted.provider == provider)
                (isAccepted(counted.verdict) ? health.acceptedLastHour : health.rejectedLastHour) += counted.count;
        }
        judgeSilence(database, health, now);
        if (health.lastAcceptedAt || health.rejectedLastHour > 0)
            all.push_back(health);
    }
    return all;
}

std::vector<ConflictCount> readConflictCounts(Connection& database, Instant from, Duration width) {
    return database.collect(
        "SELECT met_at {div} ? AS bucket, COUNT(*), COUNT(CASE WHEN outcome = 'exhausted' THEN 1 END) FROM conflicts "
        "WHERE met_at >= ? GROUP BY bucket ORDER BY bucket",
        {width, from}, [&](const SqlRow& row) {
            return ConflictCount{Instant(width * row.integer(0)), row.integer(1) - row.integer(2), row.integer(2)};
        });
}

SettlingTime readSettlingTime(Connection& database) {
    std::vector<Duration> times;
    database.select(
        "SELECT settled_at - created_at FROM records {using records_by_time} WHERE kind = 'payment' AND sort_time >= ? ORDER BY sort_time DESC LIMIT 10000",
        {systemNow() - 24h}, [&](const SqlRow& row) {
            if (!row.isNull(0))
                times.push_back(std::max(Duration(row.integer(0)), Duration{}));
        });
    std::ranges::sort(times);
    return times.empty()
               ? SettlingTime{}
               : SettlingTime{std::ssize(times), percentile(times, 50), percentile(times, 95), percentile(times, 99)};
}

std::vector<Overdue> readOverdue(Connection& database) {
    const Instant now = std::chrono::floor<std::chrono::minutes>(systemNow());
    // A card's authorisation lapses after seven days.
    std::vector<Overdue> all{
        {Status::Pending, 24h}, {Status::RequiresAction, 24h}, {Status::Authorized, std::chrono::days(6)}};
    for (Overdue& overdue : all) {
        overdue.query = {.status = std::string(nameOf(overdue.status)),
                         .since = now - std::chrono::days(30),
                         .until = now - overdue.after};
        overdue.count =
            database
                .scalar(
                    "SELECT COUNT(*) FROM records WHERE kind = 'payment' AND status = ? AND sort_time >= ? AND sort_time < ? AND archived = 0",
                    {overdue.status, overdue.query.since, overdue.query.until})
                .value();
    }
    return all;
}

std::vector<Record> readUnacknowledged(Connection& database, int most) {
    return database.collect(
        fmt::format("SELECT {} FROM records r WHERE r.acknowledge_by > ? AND r.acknowledge_by < ? AND r.archived = 0 "
                    "ORDER BY r.acknowledge_by LIMIT ?",
                    recordSelect()),
        {systemNow() - 24h, systemNow() + 71h, most}, readRecord);
}

HandlingTime readHandlingTime(Connection& database) {
    HandlingTime handling;
    std::vector<Duration> times;
    database.select("SELECT duration, lease_length FROM handling ORDER BY id DESC LIMIT 1000", {},
                    [&](const SqlRow& row) {
                        if (times.empty())
                            handling.leaseLength = Duration(row.integer(1));
                        times.emplace_back(row.integer(0));
                    });
    std::ranges::sort(times);
    handling.pieces = std::ssize(times);
    handling.p99 = times.empty() ? Duration{} : percentile(times, 99);
    return handling;
}

} // namespace paydesk
