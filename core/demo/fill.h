#pragma once

#include "core/database/connection.h"

namespace paydesk::demo {

class StandIn;

struct FillResult {
    std::int64_t payments = 0;
    std::int64_t deliveries = 0;
};

/// Records a shop's history, which ends now. The schema must be current; throws `UsageError` unless the journal is
/// empty.
FillResult fill(Connection& database, std::int64_t payments, std::uint64_t seed,
                const std::function<void(const FillResult&)>& onProgress = {}, StandIn* providers = nullptr);

} // namespace paydesk::demo
