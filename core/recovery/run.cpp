#include "core/recovery/run.h"

#include "core/base/clock.h"
#include "core/database/leases.h"
#include "core/recovery/run_store.h"

#include <fmt/format.h>

namespace paydesk {

bool RunSpec::announces() const {
    return announce.value_or(kind != RunKind::Rebuild && (kind != RunKind::Backfill || filter.since));
}

std::string RunSpec::describe() const {
    const auto some = [](std::size_t count, const std::string& first, std::string_view plural) {
        return count == 1 ? first : fmt::format("{} {}", count, plural);
    };
    if (conflictsOf != 0)
        return fmt::format("the conflicts of run {}", conflictsOf);
    if (!deliveries.empty())
        return some(deliveries.size(), fmt::format("delivery {}", deliveries.front()), "deliveries");
    if (!records.empty())
        return some(records.size(), records.front().id, "records");
    if (!ids.empty())
        return some(ids.size(), ids.front(), "ids");
    std::vector<std::string> parts;
    if (filter.provider)
        parts.emplace_back(nameOf(*filter.provider));
    if (recordKind)
        parts.push_back(fmt::format("{}s", nameOf(*recordKind)));
    if (filter.status)
        parts.push_back(*filter.status);
    for (const Match& match : filter.matching)
        parts.push_back(match.column + ' ' + match.value);
    if (filter.minAmount || filter.maxAmount)
        parts.emplace_back("by amount");
    if (filter.since)
        parts.push_back("since " + timeMark(*filter.since));
    if (filter.until)
        parts.push_back("until " + timeMark(*filter.until));
    return parts.empty() ? "everything" : fmt::format("{}", fmt::join(parts, ", "));
}

void RunCounts::add(ItemOutcome outcome, std::int64_t count) {
    const std::array counters{&changed, &unchanged, &skipped, &skipped, &failed};
    *counters.at(static_cast<std::size_t>(outcome)) += count;
    conflicts += outcome == ItemOutcome::Conflict ? count : 0;
}

Duration Run::timeToApply() const {
    return Duration(1s) * (progress ? progress->remaining : forecast.writes) / spec.itemsPerSecond;
}

bool hasWorker(Connection& database, std::int64_t run) {
    return !liveLeases(database, {runResource(run)}).empty();
}

const Listing& runListing() {
    using enum FieldType;
    constexpr auto statuses = namesOf(RunStatus{});
    static const Listing listing =
        withSelectedColumns({.name = "runs",
                             .statuses = {statuses.begin(), statuses.end()},
                             .sql = {.from = "runs", .number = "id", .time = "created_at", .status = "status"}},
                            {{{"id", "Run", Count, true}, "id"},
                             {{"created_at", "Created", Time, true}, "created_at"},
                             {{"kind", "Repair", Word, true}, "kind"},
                             {{"status", "Status", FieldType::Status, true}, "status"},
                             {{"actor", "Who", Text, true}, "actor"},
                             {{"matched", "Matched", Count, true}, "matched"},
                             {{"changed", "Changed", Count, true}, "changed"},
                             {{"unchanged", "Unchanged", Count}, "unchanged"},
                             {{"skipped", "Skipped", Count}, "skipped"},
                             {{"failed", "Failed", Count}, "failed"},
                             {{"remaining", "Remaining", Count}, "remaining"},
                             {{"scope", "Of", Sentence}, "scope"},
                             {{"reason", "Reason", Text, true}, "reason"}});
    return listing;
}

Listing runItemListing(std::int64_t run) {
    using enum FieldType;
    constexpr auto outcomes = namesOf(ItemOutcome{});
    return withSelectedColumns({.name = "items",
                                .statuses = {outcomes.begin(), outcomes.end()},
                                .sql = {.from = "run_items",
                                        .where = "run = ?",
                                        .number = "num",
                                        .time = "num",
                                        .status = "outcome",
                                        .values = {run}}},
                               {{{"record", "Record", Id, true}, "record_id"},
                                {{"outcome", "Outcome", FieldType::Status, true}, "outcome"},
                                {{"done", "Done", Flag}, "done"},
                                {{"item", "Item", Text}, "label"},
                                {{"changes", "Changes", Sentence, true}, "changes"},
                                {{"messages", "Messages", Text, true}, "messages"},
                                {{"note", "Note", Sentence, true}, "note"}},
                               "record_id, provider, kind");
}

std::vector<FieldChange> changesOfItem(Connection& database, std::int64_t run, std::int64_t number) {
    const auto items = loadItems(database, run, number - 1, 1, std::nullopt);
    return items.empty() ? std::vector<FieldChange>{} : items.front().changes;
}

Recovered readRecovered(Connection& database) {
    Recovered recovered;
    database.select("SELECT kind, changed, calls, status FROM runs WHERE created_at >= ? AND automatic = 1",
                    {systemNow() - 24h}, [&](const SqlRow& row) {
                        if (row.get<RunStatus>(3) != RunStatus::Previewing)
                            (row.get<RunKind>(0) == RunKind::Resync ? recovered.byResync : recovered.byBackfill) +=
                                row.integer(1);
                        recovered.providerCalls += row.integer(2);
                    });
    return recovered;
}

} // namespace paydesk
