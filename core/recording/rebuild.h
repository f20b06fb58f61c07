#pragma once

#include "core/database/connection.h"
#include "core/model/aggregate.h"

namespace paydesk {

struct RecordRow {
    RecordKey key;
    std::int64_t number = 0;
};

/// What today's parser and `decide` make of each record's journal, from nothing. It writes nothing, and the
/// aggregates' memories are not the stored ones.
std::vector<Aggregate> rebuildFromJournal(Connection& database, std::span<const RecordRow> records);

} // namespace paydesk
