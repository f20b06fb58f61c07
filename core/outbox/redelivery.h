#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

struct Redelivery {
    std::int64_t message = 0;
    std::string id;
    std::string type;
    std::int64_t owner = 0;
    std::optional<RecordKey> record; ///< The payment or subscription that owns it.
    std::vector<std::string> consumers;
    std::string hindrance; ///< Why there are none.
};

/// Who would get each message again: the named consumer if it wants such messages, or else all that had it.
/// Throws `InputError` for an unknown consumer.
std::vector<Redelivery> planRedeliveries(Connection& database, const std::vector<std::int64_t>& messages,
                                         const std::optional<std::string>& consumer);

/// Within the caller's transaction. Queues each for those of its `consumers` that can still get it again, and says
/// whether there were any.
std::vector<bool> redeliver(Connection& database, std::span<const Redelivery> wanted,
                            const std::optional<std::string>& consumer);

} // namespace paydesk
