#include "core/health/status.h"

namespace paydesk {

ServiceStatus readStatus(Connection& database) {
    ServiceStatus status;
    database.select(
        "SELECT (SELECT COUNT(*) FROM deferred) + (SELECT COUNT(*) FROM lookups k WHERE NOT EXISTS "
        "(SELECT 1 FROM deferred q WHERE q.resource = k.resource AND q.for_lookup = 1)), "
        "(SELECT COUNT(*) FROM deliveries WHERE verdict = 'failed'), (SELECT COUNT(*) FROM lookups), "
        "(SELECT COUNT(*) FROM leases WHERE expires_at <= {now})",
        {}, [&](const SqlRow& row) { status = {row.integer(0), row.integer(1), row.integer(2), row.integer(3)}; });
    database.select(
        "SELECT COUNT(*), ({now} - MIN(created_at)) {div} 1000000, COUNT(CASE WHEN state = 'dead' THEN 1 END) FROM pending",
        {}, [&](const SqlRow& row) {
            status.outboxPending = row.integer(0);
            status.outboxOldestSeconds = std::max<std::int64_t>(row.integer(1), 0);
            status.deadLetters = row.integer(2);
        });
    status.checkoutsStuck = database.scalar("SELECT COUNT(*) FROM sagas WHERE status = 'stuck'").value();
    return status;
}

} // namespace paydesk
