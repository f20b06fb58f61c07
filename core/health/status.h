#pragma once

#include "core/database/connection.h"

namespace paydesk {

struct ServiceStatus {
    std::int64_t deliveriesWaiting = 0; ///< Deliveries and look-ups that will still change records.
    std::int64_t deliveriesFailed = 0;
    std::int64_t lookupsWaiting = 0;
    std::int64_t staleLeases = 0;
    std::int64_t outboxPending = 0;
    std::int64_t outboxOldestSeconds = 0;
    std::int64_t deadLetters = 0;
    std::int64_t checkoutsStuck = 0; ///< And refunds.

    bool operator==(const ServiceStatus&) const = default;
};

ServiceStatus readStatus(Connection& database);

} // namespace paydesk
