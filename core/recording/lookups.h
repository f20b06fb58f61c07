#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

/// Within the transaction that left the records in doubt.
void queueLookups(Connection& database, std::span<const RecordKey> records, bool announce, Duration delay);

} // namespace paydesk
