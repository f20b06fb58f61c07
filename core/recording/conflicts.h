#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

enum class ConflictOutcome : std::uint8_t {
    Redecided, ///< The loser read the record again and decided again.
    Exhausted, ///< It lost three times, and its delivery was deferred.
    Skipped,   ///< A run left the record alone, since it was no longer as previewed.
};
constexpr auto namesOf(ConflictOutcome /*tag*/) {
    return names("redecided", "exhausted", "skipped");
}

struct Conflict {
    RecordKey record;
    std::int64_t expectedVersion = 0;
    std::optional<std::int64_t> foundVersion;
    std::string loser;
    std::optional<std::string> winner;
    ConflictOutcome outcome{};
};

void storeConflicts(Connection& database, std::span<const Conflict> conflicts);

} // namespace paydesk
