#include "core/control/audit.h"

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
                            {{{"at", "When", Time, true}, "acted_at"},
                             {{"actor", "Who", Text, true}, "actor"},
                             {{"action", "Action", Word, true}, "action"},
                             {{"target", "Target", Id, true}, "target"},
                             {{"reason", "Reason", Text, true}, "reason"},
                             {{"outcome", "Outcome", Text, true}, "outcome"}}),
        "target");
    return listing;
}

} // namespace paydesk
