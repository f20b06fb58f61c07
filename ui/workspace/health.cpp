#include "ui/workspace/health.h"

#include "core/base/clock.h"
#include "core/recording/lists.h"

namespace paydesk::ui {

Health readHealth(Connection& database) {
    Health health{
        .status = readStatus(database),
        .consumers = readConsumers(database),
        .overdue = readOverdue(database),
        .unacknowledged = readUnacknowledged(database),
        .handling = readHandlingTime(database),
        .conflictsSince = std::chrono::floor<std::chrono::minutes>(systemNow() - 24h),
    };
    if (health.status.deliveriesWaiting > 0)
        health.waitingDeliveries = std::ssize(
            fetchPage(database, deliveryListing(), {.status = std::string(nameOf(Verdict::Waiting))}, {}, 1000));
    for (const ConflictCount& count : readConflictCounts(database, health.conflictsSince, 24h))
        health.exhaustedConflicts += count.exhausted;
    return health;
}

} // namespace paydesk::ui
