#pragma once

#include "core/database/connection.h"

#include <stop_token>

namespace paydesk {

/// A stretch of one consumer's history. Where it covers several samples, each level is the worst of them.
struct LagPoint {
    Instant from;
    Instant to;
    bool followsGap = false; ///< Nothing was running just before it.
    Duration oldest{};       ///< The age of the oldest waiting message.
    std::int64_t backlog = 0;
    double addedPerSecond = 0;
    double deliveredPerSecond = 0;
    std::optional<Duration> p50; ///< From commit to delivery. None if nothing was delivered.
    std::optional<Duration> p95;
    std::optional<Duration> p99;

    bool operator==(const LagPoint&) const = default;
};

/// In order of time, and about `points` of them at most.
std::vector<LagPoint> readLag(Connection& database, const std::string& consumer, Instant from, Instant to,
                              int points = 400);

/// Stores one sample for each consumer in each interval, however many nodes do so.
class LagSampler {
public:
    LagSampler(Connection& database, Duration interval) : database_(database), interval_(interval) {}

    Duration step(const std::stop_token& stop);

private:
    void sample(const std::string& consumer, Instant from, Instant now);

    Connection& database_;
    Duration interval_;
};

/// The samples themselves are pruned after this; longer views use the coarse rows.
inline constexpr Duration fineSamplesKept = 49h;

/// Of sorted values, which must not be empty.
template <class Type> Type percentile(const std::vector<Type>& sorted, std::size_t percent) {
    return sorted[(sorted.size() * percent + 99) / 100 - 1];
}

} // namespace paydesk
