#pragma once

#include "core/listing/listing.h"

// A run is one repair: chosen, previewed, confirmed, carried out and reported. `core/control/requests.h` starts and
// steers one. The structs here are stored by `codec`: add members only at the end.
namespace paydesk {

enum class RunKind : std::uint8_t { Replay, Resync, Backfill, Rebuild, Redeliver };
constexpr auto namesOf(RunKind /*tag*/) {
    return names("replay", "resync", "backfill", "rebuild", "redeliver");
}

enum class RunStatus : std::uint8_t { Previewing, Previewed, Running, Paused, Done, Canceled, Failed };
constexpr auto namesOf(RunStatus /*tag*/) {
    return names("previewing", "previewed", "running", "paused", "done", "canceled", "failed");
}

enum class ItemOutcome : std::uint8_t { Changed, Unchanged, Skipped, Conflict, Failed };
constexpr auto namesOf(ItemOutcome /*tag*/) {
    return names("changed", "unchanged", "skipped", "conflict", "failed");
}

/// What a run is to work on: the first of `conflictsOf`, `deliveries`, `records`, `ids` and `filter` that is given.
struct RunSpec {
    RunKind kind{};
    std::int64_t conflictsOf = 0;         ///< The items of that run which met a conflict.
    std::vector<std::int64_t> deliveries; ///< For a replay.
    std::vector<RecordKey> records;
    /// As a person typed them, of `filter.provider`: of records, even unknown ones, or for a replay also of events.
    std::vector<std::string> ids;
    /// Of deliveries for a replay, of records for a resync or rebuild, and of messages for a redelivery. A backfill
    /// takes the provider and the window, and without `since` loads all that the provider has.
    ListQuery filter;
    std::optional<Kind> recordKind;      ///< Which list of records `filter` is of. Without it, all of them.
    std::optional<bool> announce;        ///< By default all do, but for a rebuild and a first load.
    std::optional<std::string> consumer; ///< For a redelivery. By default those that had the message.
    std::int64_t itemsPerSecond = 1000;

    bool announces() const;
    /// "Stripe, since ..., status failed", for `formatSentence`.
    std::string describe() const;
    bool operator==(const RunSpec&) const = default;
};

/// matched = changed + unchanged + skipped + failed + remaining
struct RunCounts {
    std::int64_t matched = 0;
    std::int64_t changed = 0;
    std::int64_t unchanged = 0;
    std::int64_t skipped = 0;
    std::int64_t failed = 0;
    std::int64_t remaining = 0;
    std::int64_t conflicts = 0; ///< Those of `skipped` whose record had moved since the preview.

    void add(ItemOutcome outcome, std::int64_t count = 1);
    bool operator==(const RunCounts&) const = default;
};

/// By how much the payments' totals rise.
struct MoneyMoved {
    Currency currency;
    bool live = false;
    MinorUnits captured = 0;
    MinorUnits refunded = 0;
    MinorUnits disputed = 0;

    bool operator==(const MoneyMoved&) const = default;
};

struct MessageCount {
    std::string type;
    std::int64_t count = 0;

    bool operator==(const MessageCount&) const = default;
};

struct Forecast {
    RunCounts counts;
    std::int64_t writes = 0; ///< Items that applying will store, whether or not they change a record.
    std::vector<MoneyMoved> money;
    std::int64_t gainAccess = 0;
    std::int64_t loseAccess = 0;
    std::vector<MessageCount> messages;
    std::int64_t providerCalls = 0;  ///< Made for the preview. Applying makes none.
    std::vector<std::string> limits; ///< What lies outside a provider's window, for `formatSentence`.

    bool operator==(const Forecast&) const = default;
};

struct Run {
    std::int64_t id = 0;
    RunSpec spec;
    RunStatus status{};
    Instant createdAt;
    std::string actor;  ///< Who asked for the preview, and later who confirmed it.
    std::string reason; ///< Empty until it is confirmed.
    bool automatic = false;
    std::string note; ///< Why it waits, is paused or has failed.
    Forecast forecast;
    bool isPreviewed = false;
    std::optional<RunCounts> progress; ///< Once it is confirmed.
    std::int64_t trialLeft = 0;        ///< If above 0, it pauses after so many more changes.
    std::string cursor;
    std::int64_t items = 0;
    std::int64_t appliedUpTo = 0;
    RunCounts settled;       ///< The items that applying has nothing to do for.
    bool wasStopped = false; ///< By the trouble that `note` names.

    const RunCounts& counts() const { return progress ? *progress : forecast.counts; }
    bool needsWorker() const { return isOneOf(status, RunStatus::Previewing, RunStatus::Running); }
    /// It is large or takes access away, so whoever confirms it should type `forecast.counts.changed`.
    bool needsTypedCount() const { return forecast.counts.changed > 100 || forecast.loseAccess > 0; }
    Duration timeToApply() const;
    bool operator==(const Run&) const = default;
};

std::optional<Run> loadRun(Connection& database, std::int64_t id);
/// Whether a worker holds its lease. One that is alive takes a run within a second.
bool hasWorker(Connection& database, std::int64_t run);

/// A row's `cursor.number` is the run's id.
const Listing& runListing();
/// The preview and later the report, in ascending order. Items that need nothing done are only counted. A row's
/// `cursor.number` is its number for `changesOfItem`.
Listing runItemListing(std::int64_t run);
std::vector<FieldChange> changesOfItem(Connection& database, std::int64_t run, std::int64_t number);

/// What the reconciler's runs have changed within the last day.
struct Recovered {
    std::int64_t byResync = 0;
    std::int64_t byBackfill = 0;
    std::int64_t providerCalls = 0;

    bool operator==(const Recovered&) const = default;
};

Recovered readRecovered(Connection& database);

} // namespace paydesk
