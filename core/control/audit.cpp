#include "core/control/audit.h"

#include "core/model/lang.h"

namespace paydesk {

void appendAudit(Connection& database, const AuditEntry& entry) {
    database.execute(
        "INSERT INTO audit (acted_at, actor, action, target, reason, outcome) VALUES ({now}, ?, ?, ?, ?, ?)",
        {entry.actor, entry.action, entry.target, entry.reason, entry.outcome});
}

const Listing& auditListing() {
    using enum FieldType;
    static const Listing listing = leadingToResource(
        withSelectedColumns({.name = "audit", .sql = {.from = "audit", .number = "id", .time = "acted_at"}},
                            {{{"at", Lang::tr("When"), Time, true}, "acted_at"},
                             {{"actor", Lang::tr("Who"), Text, true}, "actor"},
                             {{"action", Lang::tr("Action"), Word, true}, "action"},
                             {{"target", Lang::tr("Target"), Id, true}, "target"},
                             {{"reason", Lang::tr("Reason"), Text, true}, "reason"},
                             {{"outcome", Lang::tr("Outcome"), Text, true}, "outcome"}}),
        "target");
    return listing;
}

} // namespace paydesk
