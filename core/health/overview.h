#pragma once

#include "core/listing/listing.h"
#include "core/model/verdict.h"

namespace paydesk {

/// How many deliveries of one provider got one verdict in the interval that starts `at`.
struct TrafficCount {
    Instant at;
    Provider provider{};
    Verdict verdict{};
    std::int64_t count = 0;

    bool operator==(const TrafficCount&) const = default;
};

/// Intervals are multiples of `width` since 1970, and those without deliveries are left out.
std::vector<TrafficCount> readTraffic(Connection& database, Instant from, Duration width);

/// A provider that has sent webhooks within the last week.
struct ProviderHealth {
    Provider provider{};
    std::optional<Instant> lastAcceptedAt;
    std::int64_t acceptedLastHour = 0;
    std::int64_t rejectedLastHour = 0;
    bool isSilent = false; ///< For much longer than is usual between its webhooks.

    bool operator==(const ProviderHealth&) const = default;
};

std::vector<ProviderHealth> readProviders(Connection& database);

struct ConflictCount {
    Instant at;
    std::int64_t resolved = 0;
    std::int64_t exhausted = 0;

    bool operator==(const ConflictCount&) const = default;
};

/// In intervals, as `readTraffic`.
std::vector<ConflictCount> readConflictCounts(Connection& database, Instant from, Duration width);

/// From a payment's creation to its capture or cancellation, over the newest 10,000 of the last day.
struct SettlingTime {
    std::int64_t payments = 0;
    Duration p50{};
    Duration p95{};
    Duration p99{};

    bool operator==(const SettlingTime&) const = default;
};

SettlingTime readSettlingTime(Connection& database);

/// Payments of the last 30 days that have kept an open status for too long.
struct Overdue {
    Status status{};
    Duration after{};
    std::int64_t count = 0;
    ListQuery query; ///< Lists them.

    bool operator==(const Overdue&) const = default;
};

std::vector<Overdue> readOverdue(Connection& database);

/// Google purchases that the app has not acknowledged an hour on, the soonest to be refunded first.
std::vector<Record> readUnacknowledged(Connection& database, int most = 100);

/// How long the last thousand pieces of work held their leases.
struct HandlingTime {
    std::int64_t pieces = 0;
    Duration p99{};
    Duration leaseLength{};

    bool nearsLeaseLength() const { return pieces > 0 && p99 * 3 >= leaseLength * 2; }
    bool operator==(const HandlingTime&) const = default;
};

HandlingTime readHandlingTime(Connection& database);

} // namespace paydesk
