#include "core/health/lease_health.h"

namespace paydesk {

using enum FieldType;

const Listing& leaseListing() {
    constexpr std::string_view state = "CASE WHEN l.expires_at <= {now} THEN 'stale' ELSE 'held' END";
    static const Listing listing =
        leadingToResource(withSelectedColumns({.name = "leases",
                                               .statuses = {"held", "stale"},
                                               .sql = {.from = "leases l",
                                                       .number = "l.token",
                                                       .time = "l.expires_at",
                                                       .status = std::string(state),
                                                       .order = "0 - l.expires_at"}},
                                              {{{"resource", "Resource", Id, true}, "l.resource"},
                                               {{"state", "State", FieldType::Status, true}, state},
                                               {{"holder", "Holder", Text, true}, "l.holder"},
                                               {{"heartbeat_at", "Heartbeat", Time, true}, "l.heartbeat_at"},
                                               {{"expires_at", "Expires", Time, true}, "l.expires_at"},
                                               {{"deliveries_waiting", "Waiting", Count, true},
                                                "(SELECT COUNT(*) FROM deferred q WHERE q.resource = l.resource)"},
                                               {{"lookup_waiting", "Look-up waits", Flag, true},
                                                "(SELECT COUNT(*) FROM lookups k WHERE k.resource = l.resource)"},
                                               {{"acquired_at", "Taken", Time}, "l.acquired_at"},
                                               {{"token", "Token", Count}, "l.token"},
                                               {{"stale", "Stale", Flag}, "l.expires_at <= {now}"}}),
                          "resource");
    return listing;
}

const Listing& takeoverListing() {
    static const Listing listing = leadingToResource(
        withSelectedColumns({.name = "takeovers", .sql = {.from = "takeovers", .number = "id", .time = "taken_at"}},
                            {{{"at", "Taken over", Time, true}, "taken_at"},
                             {{"resource", "Resource", Id, true}, "resource"},
                             {{"old_holder", "From", Text, true}, "old_holder"},
                             {{"new_holder", "By", Text, true}, "new_holder"},
                             {{"expired_at", "Had expired", Time, true}, "expired_at"}}),
        "resource");
    return listing;
}

const Listing& lookupListing() {
    static const Listing listing = leadingToResource(
        withSelectedColumns(
            {.name = "lookups", .sql = {.from = "lookups", .number = "id", .time = "due_at", .provider = "provider"}},
            {{{"resource", "Record", Id, true}, "resource"},
             {{"due_at", "Next try", Time, true}, "due_at"},
             {{"attempts", "Tries", Count, true}, "attempts"},
             {{"error", "Last error", Text, true}, "last_error"}}),
        "resource");
    return listing;
}

} // namespace paydesk
