#pragma once

#include "core/providers/provider_api.h"
#include "core/recovery/run_store.h"

namespace paydesk {

/// The next things that a run's choice matches. Only the members for its kind are filled.
struct Candidates {
    std::vector<std::int64_t> deliveries;
    std::vector<RecordKey> records;
    std::vector<std::int64_t> messages;
    std::vector<RunItem> payloads; ///< With `provider` and `packed`, or already skipped or failed.
    /// Kept until the preview is whole. Events come newest first, and wait here under keys that sort by time. What
    /// must not be chosen twice has a key with nothing under it.
    std::vector<std::pair<std::string, std::string>> putBy;
    std::vector<std::string> limits;
    std::optional<std::string> next; ///< The cursor after these; none at the end.
};

using ApiOf = std::function<ProviderApi&(Provider)>;

/// Goes on from the run's cursor. Throws `ApiError`, and `InputError` or `UsageError` for a choice that cannot be met.
Candidates selectNext(Connection& database, const Run& run, const ApiOf& apiOf, const std::stop_token& stop);

} // namespace paydesk
