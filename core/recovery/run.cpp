#include "core/recovery/run.h"

#include "core/base/clock.h"
#include "core/database/leases.h"
#include "core/model/lang.h"
#include "core/recovery/run_store.h"

#include <fmt/format.h>

namespace paydesk {

bool RunSpec::announces() const {
    return announce.value_or(kind != RunKind::Rebuild && (kind != RunKind::Backfill || filter.since));
}

std::string RunSpec::describe() const {
    if (conflictsOf != 0)
        return Lang::tr("the conflicts of run {}", conflictsOf);
    if (!deliveries.empty())
        return deliveries.size() == 1 ? Lang::tr("delivery {}", deliveries.front())
                                      : Lang::tr("{} deliveries", deliveries.size());
    if (!records.empty())
        return records.size() == 1 ? records.front().id : Lang::tr("{} records", records.size());
    if (!ids.empty())
        return ids.size() == 1 ? ids.front() : Lang::tr("{} ids", ids.size());
    std::vector<std::string> parts;
    if (filter.provider)
        parts.push_back(capitalised(inWords(*filter.provider)));
    if (recordKind)
        parts.push_back(inWords(fmt::format("{}s", nameOf(*recordKind))));
    if (filter.status)
        parts.push_back(inWords(*filter.status));
    for (const Match& match : filter.matching)
        parts.push_back(match.column + ' ' + match.value);
    if (filter.minAmount || filter.maxAmount)
        parts.emplace_back(Lang::tr("by amount"));
    if (filter.since)
        parts.push_back(Lang::tr("since {}", timeMark(*filter.since)));
    if (filter.until)
        parts.push_back(Lang::tr("until {}", timeMark(*filter.until)));
    return parts.empty() ? Lang::tr("everything") : fmt::format("{}", fmt::join(parts, ", "));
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
                            {{{"id", Lang::tr("Run"), Count, true}, "id"},
                             {{"created_at", Lang::tr("Created"), Time, true}, "created_at"},
                             {{"kind", Lang::tr("Repair"), Word, true}, "kind"},
                             {{"status", Lang::tr("Status"), FieldType::Status, true}, "status"},
                             {{"actor", Lang::tr("Who"), Text, true}, "actor"},
                             {{"matched", Lang::tr("Matched"), Count, true}, "matched"},
                             {{"changed", Lang::tr("Changed"), Count, true}, "changed"},
                             {{"unchanged", Lang::tr("Unchanged"), Count}, "unchanged"},
                             {{"skipped", Lang::tr("Skipped"), Count}, "skipped"},
                             {{"failed", Lang::tr("Failed"), Count}, "failed"},
                             {{"remaining", Lang::tr("Remaining"), Count}, "remaining"},
                             {{"scope", Lang::tr("Of"), Sentence}, "scope"},
                             {{"reason", Lang::tr("Reason"), Text, true}, "reason"}});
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
                               {{{"record", Lang::tr("Record"), Id, true}, "record_id"},
                                {{"outcome", Lang::tr("Outcome"), FieldType::Status, true}, "outcome"},
                                {{"done", Lang::tr("Done"), Flag}, "done"},
                                {{"item", Lang::tr("Item"), Text}, "label"},
                                {{"changes", Lang::tr("Changes"), Sentence, true}, "changes"},
                                {{"messages", Lang::tr("Messages"), Text, true}, "messages"},
                                {{"note", Lang::tr("Note"), Sentence, true}, "note"}},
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
