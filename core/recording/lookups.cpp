#include "core/recording/lookups.h"

namespace paydesk {

void queueLookups(Connection& database, std::span<const RecordKey> records, bool announce, Duration delay) {
    using enum SqlType;
    static const Table table{
        "lookups",
        {{"resource", Text}, {"provider", Text}, {"due_at", Integer}, {"attempts", Integer}, {"announce", Integer}}};
    if (records.empty())
        return;
    const Instant dueAt = database.now() + delay;
    Values cells;
    for (const RecordKey& key : records)
        appendRow(cells, toString(key), key.provider, dueAt, 0, announce);
    database.insert(table, cells, OnDuplicate::Skip);
}

} // namespace paydesk
