#include "core/health/lease_health.h"

#include "core/model/lang.h"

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
                                              {{{"resource", Lang::tr("Resource"), Id, true}, "l.resource"},
                                               {{"state", Lang::tr("State"), FieldType::Status, true}, state},
                                               {{"holder", Lang::tr("Holder"), Text, true}, "l.holder"},
                                               {{"heartbeat_at", Lang::tr("Heartbeat"), Time, true}, "l.heartbeat_at"},
                                               {{"expires_at", Lang::tr("Expires"), Time, true}, "l.expires_at"},
                                               {{"deliveries_waiting", Lang::tr("Waiting"), Count, true},
                                                "(SELECT COUNT(*) FROM deferred q WHERE q.resource = l.resource)"},
                                               {{"lookup_waiting", Lang::tr("Look-up waits"), Flag, true},
                                                "(SELECT COUNT(*) FROM lookups k WHERE k.resource = l.resource)"},
                                               {{"acquired_at", Lang::tr("Taken"), Time}, "l.acquired_at"},
                                               {{"token", Lang::tr("Token"), Count}, "l.token"},
                                               {{"stale", Lang::tr("Stale"), Flag}, "l.expires_at <= {now}"}}),
                          "resource");
    return listing;
}

const Listing& takeoverListing() {
    static const Listing listing = leadingToResource(
        withSelectedColumns({.name = "takeovers", .sql = {.from = "takeovers", .number = "id", .time = "taken_at"}},
                            {{{"at", Lang::tr("Taken over"), Time, true}, "taken_at"},
                             {{"resource", Lang::tr("Resource"), Id, true}, "resource"},
                             {{"old_holder", Lang::tr("From"), Text, true}, "old_holder"},
                             {{"new_holder", Lang::tr("By"), Text, true}, "new_holder"},
                             {{"expired_at", Lang::tr("Had expired"), Time, true}, "expired_at"}}),
        "resource");
    return listing;
}

const Listing& lookupListing() {
    static const Listing listing = leadingToResource(
        withSelectedColumns(
            {.name = "lookups", .sql = {.from = "lookups", .number = "id", .time = "due_at", .provider = "provider"}},
            {{{"resource", Lang::tr("Record"), Id, true}, "resource"},
             {{"due_at", Lang::tr("Next try"), Time, true}, "due_at"},
             {{"attempts", Lang::tr("Tries"), Count, true}, "attempts"},
             {{"error", Lang::tr("Last error"), Text, true}, "last_error"}}),
        "resource");
    return listing;
}

} // namespace paydesk
