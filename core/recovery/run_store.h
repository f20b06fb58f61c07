#pragma once

#include "core/recording/delivery.h"
#include "core/recovery/run.h"

namespace paydesk {

/// One thing that a run does: record a payload, replay a delivery, rebuild a record or queue a message again.
/// Stored by `codec`.
struct RunItem {
    std::int64_t number = 0;
    ItemOutcome outcome = ItemOutcome::Unchanged;
    bool needsWrite = false;
    std::string note;
    std::optional<RecordKey> record;
    std::string label;
    std::vector<FieldChange> changes;
    std::vector<std::string> messages;
    std::vector<SeenVersion> seen;
    Provider provider{};
    std::string packed; ///< What the provider gave.
    std::int64_t delivery = 0;
    std::int64_t message = 0;
    std::vector<std::string> consumers;
    bool isSilent = false;
};

/// "run/ID"
std::string runResource(std::int64_t run);

std::string encodeSpec(const RunSpec& spec);
RunSpec decodeSpec(std::string_view bytes);

/// Within a transaction. Throws `InputError` for a run that makes no sense.
Run createRun(Connection& database, const RunSpec& spec, const std::string& actor,
              const std::optional<std::string>& automaticReason = {});
/// Within a transaction. Throws `InputError` if there is none.
Run lockRun(Connection& database, std::int64_t id);
void saveRun(Connection& database, const Run& run);

// Steering, each within a transaction. They throw `InputError` if the run's status does not allow it.

void confirmRun(Run& run, const std::string& actor, const std::string& reason, std::int64_t trial);
void pauseRun(Run& run);
void resumeRun(Run& run, std::int64_t trial);
void cancelRun(Run& run);

void storeItems(Connection& database, std::int64_t run, std::span<const RunItem> items);
/// After their changes and payloads have been edited.
void rewriteItems(Connection& database, std::int64_t run, std::span<const RunItem> items);
/// Marks them done, with their outcomes and notes.
void finishItems(Connection& database, std::int64_t run, std::span<const RunItem> items);
/// In order, after a number. `condition` is on the table's columns.
std::vector<RunItem> loadItems(Connection& database, std::int64_t run, std::int64_t after, int most,
                               std::optional<std::string_view> condition);

/// A few rows at a time: what finished previews no longer need, and old runs that did nothing. Whether more is due.
bool tidyRuns(Connection& database, Instant now);

} // namespace paydesk
