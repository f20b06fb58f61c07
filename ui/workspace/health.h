#pragma once

#include "core/health/consumer_health.h"
#include "core/health/overview.h"
#include "core/health/status.h"

namespace paydesk::ui {

/// What the sidebar's counts and the overview's concerns are made from.
struct Health {
    ServiceStatus status;
    std::int64_t waitingDeliveries = 0; ///< Without look-ups, and counted up to 1000.
    std::vector<ConsumerHealth> consumers;
    std::vector<ProviderHealth> providers;
    std::vector<Overdue> overdue;
    std::vector<Record> unacknowledged;
    HandlingTime handling;
    Instant conflictsSince;
    std::int64_t exhaustedConflicts = 0;
};

/// Leaves out the providers, whose cost grows with the traffic.
Health readHealth(Connection& database);

} // namespace paydesk::ui
