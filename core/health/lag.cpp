#include "core/health/lag.h"

#include "core/base/clock.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

constexpr Duration coarseLength = 5min;
/// A sample waits this long for the relay to store the last deliveries of its interval.
constexpr Duration settling = 300ms;

Instant floorTo(Instant instant, Duration step) {
    return instant - instant.time_since_epoch() % step;
}

const Table& sampleTable() {
    using enum SqlType;
    static const Table table{"lag_samples",
                             {{"consumer", Text},
                              {"coarse", Integer},
                              {"sampled_at", Integer},
                              {"covered", Integer},
                              {"added", Integer},
                              {"delivered", Integer},
                              {"oldest", Integer},
                              {"backlog", Integer},
                              {"p50", Integer},
                              {"p95", Integer},
                              {"p99", Integer}}};
    return table;
}

/// Counts add up, and levels keep the worst.
void foldIntoCoarse(Connection& database, Values sample, Instant from) {
    constexpr std::size_t firstCount = 3;
    constexpr std::size_t firstLevel = 6;
    sample[1] = true;
    sample[2] = floorTo(from, coarseLength);
    if (database.insert(sampleTable(), sample, OnDuplicate::Skip) == 1)
        return;
    std::vector<std::string> assignments;
    Values values;
    for (std::size_t index = firstCount; index < sample.size(); ++index) {
        const std::string_view name = sampleTable().columns[index].name;
        assignments.push_back(index < firstLevel ? fmt::format("{0} = {0} + ?", name)
                                                 : fmt::format("{0} = CASE WHEN {0} > ? THEN {0} ELSE ? END", name));
        values.insert(values.end(), index < firstLevel ? 1 : 2, sample[index]);
    }
    appendRow(values, sample[0], sample[2]);
    database.execute(fmt::format("UPDATE lag_samples SET {} WHERE consumer = ? AND coarse = 1 AND sampled_at = ?",
                                 fmt::join(assignments, ", ")),
                     values);
}

} // namespace

std::vector<LagPoint> readLag(Connection& database, const std::string& consumer, Instant from, Instant to, int points) {
    const bool coarse = to - from > 25h || from < systemNow() - fineSamplesKept;
    const Duration width = std::max<Duration>(std::chrono::ceil<std::chrono::seconds>((to - from) / points), 1s);
    std::vector<LagPoint> series;
    database.select(
        "SELECT MIN(sampled_at), MAX(sampled_at + covered), CAST(SUM(covered) AS {integer}), CAST(SUM(added) AS {integer}), "
        "CAST(SUM(delivered) AS {integer}), MAX(oldest), MAX(backlog), MAX(p50), MAX(p95), MAX(p99), sampled_at {div} ? AS bucket "
        "FROM lag_samples WHERE consumer = ? AND coarse = ? AND sampled_at >= ? AND sampled_at <= ? GROUP BY bucket ORDER BY bucket",
        {width, consumer, coarse, floorTo(from, coarse ? coarseLength : width), to}, [&](const SqlRow& row) {
            const double seconds = static_cast<double>(row.integer(2)) / 1e6;
            const auto delay = [&](int column) {
                return row.integer(4) > 0 ? std::optional(Duration(row.integer(column))) : std::nullopt;
            };
            const bool followsGap = !series.empty() && row.instant(0) - series.back().to >
                                                           std::max<Duration>(coarse ? coarseLength : 6s, width);
            series.push_back({row.instant(0), row.instant(1), followsGap, Duration(row.integer(5)), row.integer(6),
                              static_cast<double>(row.integer(3)) / seconds,
                              static_cast<double>(row.integer(4)) / seconds, delay(7), delay(8), delay(9)});
        });
    return series;
}

Duration LagSampler::step(const std::stop_token& /*stop*/) {
    const Instant now = database_.now();
    const Instant end = floorTo(now - settling, interval_);
    for (const std::string& consumer : database_.column<std::string>("SELECT name FROM consumers"))
        sample(consumer, end - interval_, now);
    return end + interval_ + settling - database_.now();
}

void LagSampler::sample(const std::string& consumer, Instant from, Instant now) {
    const Instant to = from + interval_;
    std::int64_t backlog = 0;
    std::int64_t added = 0;
    Duration oldest{};
    std::vector<Duration> delays;
    database_.snapshot([&] {
        database_.select(
            "SELECT COUNT(*), MIN(created_at), COUNT(CASE WHEN created_at >= ? AND created_at < ? THEN 1 END) FROM pending WHERE consumer = ?",
            {from, to, consumer}, [&](const SqlRow& row) {
                backlog = row.integer(0);
                oldest = std::max(now - row.maybe<Instant>(1).value_or(now), Duration{});
                added = row.integer(2);
            });
        database_.select("SELECT created_at, sent_at FROM sent WHERE consumer = ? AND sent_at >= ? AND skipped = 0",
                         {consumer, from}, [&](const SqlRow& row) {
                             added += row.instant(0) >= from && row.instant(0) < to ? 1 : 0;
                             if (row.instant(1) < to)
                                 delays.push_back(std::max(row.instant(1) - row.instant(0), Duration{}));
                         });
    });
    std::ranges::sort(delays);
    const auto delay = [&](std::size_t percent) { return delays.empty() ? Duration{} : percentile(delays, percent); };
    const Values sample{consumer, false,   from,      interval_, added,    delays.size(),
                        oldest,   backlog, delay(50), delay(95), delay(99)};
    database_.transaction([&] {
        if (database_.insert(sampleTable(), sample, OnDuplicate::Skip) == 1)
            foldIntoCoarse(database_, sample, from);
    });
}

} // namespace paydesk
