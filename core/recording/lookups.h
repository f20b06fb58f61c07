#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

/// Most doubts are settled by events that are already on their way, and an answer from the same second as a tie
/// would only join the tie.
inline constexpr Duration doubtDelay = 1500ms;

/// Within the transaction that left the records in doubt.
void queueLookups(Connection& database, std::span<const RecordKey> records, bool announce, Duration delay);

} // namespace paydesk
