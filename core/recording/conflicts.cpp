#include "core/recording/conflicts.h"

#include "core/model/lang.h"
#include "core/recording/lists.h"

namespace paydesk {

void storeConflicts(Connection& database, std::span<const Conflict> conflicts) {
    using enum SqlType;
    static const Table table{"conflicts",
                             {{"met_at", Integer},
                              {"record_id", Text},
                              {"provider", Text},
                              {"kind", Text},
                              {"expected_version", Integer},
                              {"found_version", Integer},
                              {"loser", Text},
                              {"winner", Text},
                              {"outcome", Text}}};
    if (conflicts.empty())
        return;
    const Instant now = database.now();
    Values cells;
    for (const Conflict& conflict : conflicts)
        appendRow(cells, now, conflict.record.id, conflict.record.provider, conflict.record.kind,
                  conflict.expectedVersion, conflict.foundVersion, conflict.loser, conflict.winner, conflict.outcome);
    database.insert(table, cells);
}

const Listing& conflictListing() {
    using enum FieldType;
    constexpr auto outcomes = namesOf(ConflictOutcome{});
    static const Listing listing = withSelectedColumns(
        {.name = "conflicts",
         .statuses = {outcomes.begin(), outcomes.end()},
         .sql = {.from = "conflicts", .number = "id", .time = "met_at", .status = "outcome", .provider = "provider"}},
        {{{"at", Lang::tr("When"), Time, true}, "met_at"},
         {{"outcome", Lang::tr("Outcome"), FieldType::Status, true}, "outcome"},
         {{"provider", Lang::tr("Provider"), Word}, "provider"},
         {{"record", Lang::tr("Record"), Id, true}, "record_id"},
         {{"loser", Lang::tr("Loser"), Text, true}, "loser"},
         {{"expected_version", Lang::tr("Saw version"), Count, true}, "expected_version"},
         {{"winner", Lang::tr("Winner"), Text, true}, "winner"},
         {{"found_version", Lang::tr("Found version"), Count, true}, "found_version"}},
        "record_id, provider, kind");
    return listing;
}

} // namespace paydesk
