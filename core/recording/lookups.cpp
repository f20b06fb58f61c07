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
    if (database.insert(table, cells, OnDuplicate::Skip) == std::ssize(records) || !announce)
        return;
    // A silent import's look-up would otherwise swallow what a webhook has to tell.
    std::vector<std::string> resources;
    for (const RecordKey& key : records)
        resources.push_back(toString(key));
    database.execute("UPDATE lookups SET announce = 1 WHERE resource IN (?*)", {resources});
}

} // namespace paydesk
