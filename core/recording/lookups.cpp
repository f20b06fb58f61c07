#include "core/recording/lookups.h"

namespace paydesk {

void queueLookups(Connection& database, std::span<const RecordKey> records, bool announce) {
    using enum SqlType;
    static const Table table{
        "lookups",
        {{"resource", Text}, {"provider", Text}, {"due_at", Integer}, {"attempts", Integer}, {"announce", Integer}}};
    if (records.empty())
        return;
    // Most doubts are settled by events that are already on their way, and an answer from the same second as a tie
    // would only join the tie.
    const Instant dueAt = database.now() + 1500ms;
    Values cells;
    for (const RecordKey& key : records)
        appendRow(cells, toString(key), key.provider, dueAt, 0, announce);
    database.insert(table, cells, OnDuplicate::Skip);
}

} // namespace paydesk
