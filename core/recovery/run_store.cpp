#include "core/recovery/run_store.h"

#include "core/listing/text_output.h"
#include "core/model/codec.h"
#include "core/model/lang.h"

#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

using enum SqlType;

std::optional<Run> readRun(Connection& database, std::int64_t id, std::string_view lock) {
    const auto state = database.scalar<std::string>(fmt::format("SELECT state FROM runs WHERE id = ? {}", lock), {id});
    auto run = state ? std::optional(codec::decode<Run>(*state)) : std::nullopt;
    if (run)
        run->id = id;
    return run;
}

void requireStatus(const Run& run, bool allowed, std::string_view action) {
    if (!allowed)
        throw InputError(Lang::tr("run {} is {}, so it cannot be {}", run.id, inWords(run.status), action));
}

template <class Type> void removeRepeats(std::vector<Type>& values) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

void validate(const RunSpec& spec) {
    const bool namesThings =
        spec.conflictsOf != 0 || !spec.deliveries.empty() || !spec.records.empty() || !spec.ids.empty();
    if (!spec.filter.provider && (!spec.ids.empty() || (spec.kind == RunKind::Backfill && spec.conflictsOf == 0)))
        throw InputError(Lang::tr("it needs a provider"));
    if (spec.kind == RunKind::Backfill && namesThings && spec.conflictsOf == 0)
        throw InputError(Lang::tr("a backfill takes a window of time; to fetch one record, resync it"));
    if (!spec.deliveries.empty() && spec.kind != RunKind::Replay)
        throw InputError(Lang::tr("only a replay takes deliveries"));
    if (spec.filter.since && spec.filter.until && spec.filter.since >= spec.filter.until)
        throw InputError(Lang::tr("the window ends before it begins"));
    if (spec.itemsPerSecond < 1)
        throw InputError(Lang::tr("the rate must be at least one item a second"));
}

std::string shown(const FieldValue& value) {
    const auto* instant = std::get_if<Instant>(&value);
    return instant != nullptr ? timeMark(*instant) : formatValue(value, FieldType::Text, QTimeZone::utc());
}

std::string describe(const std::vector<FieldChange>& changes) {
    std::vector<std::string> parts;
    for (const FieldChange& change : changes) {
        const std::string before = shown(change.before);
        const std::string after = shown(change.after);
        const auto fields = fieldsOf(change.kind);
        const auto field = std::ranges::find(fields, change.field, [](const Field& one) { return one.column.name; });
        parts.push_back(fmt::format("{}{}{}: {}{}{}", change.record, change.record.empty() ? "" : " ",
                                    field != fields.end() ? field->column.title : change.field, before,
                                    before.empty() ? "" : " → ", after.empty() ? Lang::tr("none") : after));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

} // namespace

std::string runResource(std::int64_t run) {
    return fmt::format("run/{}", run);
}

std::string encodeSpec(const RunSpec& spec) {
    return codec::encode(spec);
}

RunSpec decodeSpec(std::string_view bytes) {
    auto spec = codec::decode<RunSpec>(bytes);
    if (static_cast<std::size_t>(spec.kind) >= namesOf(RunKind{}).size())
        throw InputError(Lang::tr("this Paydesk does not know that kind of run"));
    return spec;
}

std::optional<Run> loadRun(Connection& database, std::int64_t id) {
    return readRun(database, id, "");
}

Run lockRun(Connection& database, std::int64_t id) {
    auto run = readRun(database, id, "{lock}");
    if (!run)
        throw InputError(Lang::tr("there is no run {}", id));
    return std::move(*run);
}

Run createRun(Connection& database, const RunSpec& spec, const std::string& actor,
              const std::optional<std::string>& automaticReason) {
    validate(spec);
    Run run{.spec = spec,
            .createdAt = database.now(),
            .actor = actor,
            .reason = automaticReason.value_or(""),
            .automatic = automaticReason.has_value()};
    removeRepeats(run.spec.ids);
    removeRepeats(run.spec.records);
    removeRepeats(run.spec.deliveries);
    if (spec.conflictsOf != 0) {
        const RunSpec first = lockRun(database, spec.conflictsOf).spec;
        run.spec = {.kind = first.kind,
                    .conflictsOf = spec.conflictsOf,
                    .announce = first.announces(),
                    .itemsPerSecond = first.itemsPerSecond};
    }
    database.execute(
        "INSERT INTO runs (created_at, kind, actor, automatic, status, scope, reason, matched, changed, unchanged, skipped, failed, remaining, "
        "calls, state) VALUES (?, ?, ?, ?, 'new', ?, '', 0, 0, 0, 0, 0, 0, 0, ?)",
        {run.createdAt, run.spec.kind, actor, run.automatic, run.spec.describe(), Blob{codec::encode(run)}});
    // No other transaction's row is both visible and still new.
    run.id = database.scalar("SELECT id FROM runs WHERE status = 'new'").value();
    saveRun(database, run);
    return run;
}

void saveRun(Connection& database, const Run& run) {
    const RunCounts& counts = run.counts();
    database.execute(
        "UPDATE runs SET actor = ?, status = ?, reason = ?, matched = ?, changed = ?, unchanged = ?, skipped = ?, failed = ?, remaining = ?, "
        "calls = ?, state = ? WHERE id = ?",
        {run.actor, run.status, run.reason, counts.matched, counts.changed, counts.unchanged, counts.skipped,
         counts.failed, counts.remaining, run.forecast.providerCalls, Blob{codec::encode(run)}, run.id});
}

void confirmRun(Run& run, const std::string& actor, const std::string& reason, std::int64_t trial) {
    requireStatus(run, run.status == RunStatus::Previewed, Lang::tr("applied"));
    RunCounts progress = run.settled;
    progress.matched = run.forecast.counts.matched;
    progress.remaining = run.forecast.writes;
    run.progress = progress;
    run.status = progress.remaining > 0 ? RunStatus::Running : RunStatus::Done;
    run.actor = actor;
    run.reason = reason;
    run.trialLeft = trial;
}

void pauseRun(Run& run) {
    requireStatus(run, run.needsWorker(), Lang::tr("paused"));
    run.status = RunStatus::Paused;
}

void resumeRun(Run& run, std::int64_t trial) {
    requireStatus(run, run.status == RunStatus::Paused, Lang::tr("resumed"));
    run.status = run.isPreviewed ? RunStatus::Running : RunStatus::Previewing;
    run.note.clear();
    run.wasStopped = false;
    if (trial > 0)
        run.trialLeft = trial;
}

void cancelRun(Run& run) {
    requireStatus(run, !isOneOf(run.status, RunStatus::Done, RunStatus::Canceled, RunStatus::Failed),
                  Lang::tr("cancelled"));
    run.status = RunStatus::Canceled;
    if (!run.progress)
        run.progress = RunCounts{.matched = run.forecast.counts.matched, .remaining = run.forecast.counts.matched};
}

void storeItems(Connection& database, std::int64_t run, std::span<const RunItem> items) {
    static const Table table{"run_items",
                             {{"run", Integer},
                              {"num", Integer},
                              {"outcome", Text},
                              {"done", Integer},
                              {"note", Text},
                              {"record_id", Text},
                              {"provider", Text},
                              {"kind", Text},
                              {"label", Text},
                              {"changes", Text},
                              {"messages", Text},
                              {"detail", Bytes}}};
    Values cells;
    for (const RunItem& item : items) {
        const auto& key = item.record;
        appendRow(cells, run, item.number, item.outcome, !item.needsWrite, item.note, key ? key->id : Value(),
                  key ? key->provider : Value(), key ? key->kind : Value(), item.label, describe(item.changes),
                  fmt::format("{}", fmt::join(item.messages, " ")), Blob{codec::encode(item)});
    }
    database.insert(table, cells);
}

void rewriteItems(Connection& database, std::int64_t run, std::span<const RunItem> items) {
    static const Table table{"run_items", {{"run", Integer}, {"num", Integer}, {"changes", Text}, {"detail", Bytes}}};
    Values cells;
    for (const RunItem& item : items)
        appendRow(cells, run, item.number, describe(item.changes), Blob{codec::encode(item)});
    database.update(table, 2, cells);
}

void finishItems(Connection& database, std::int64_t run, std::span<const RunItem> items) {
    static const Table table{
        "run_items", {{"run", Integer}, {"num", Integer}, {"outcome", Text}, {"done", Integer}, {"note", Text}}};
    Values cells;
    for (const RunItem& item : items)
        appendRow(cells, run, item.number, item.outcome, true, item.note);
    database.update(table, 2, cells);
}

std::vector<RunItem> loadItems(Connection& database, std::int64_t run, std::int64_t after, int most,
                               std::optional<std::string_view> condition) {
    return database.collect(
        fmt::format("SELECT detail FROM run_items WHERE run = ? AND num > ? AND {} ORDER BY num LIMIT ?",
                    condition.value_or("1 = 1")),
        {run, after, most}, [](const SqlRow& row) { return codec::decode<RunItem>(row.bytes(0)); });
}

namespace {

/// Deletes some of the run's rows. False if it had none.
template <class Key> bool trim(Connection& database, std::string_view table, std::string_view key, std::int64_t run) {
    const auto some = database.column<Key>(fmt::format("SELECT {} FROM {} WHERE run = ? LIMIT 500", key, table), {run});
    return !some.empty() &&
           database.execute(fmt::format("DELETE FROM {} WHERE run = ? AND {} IN (?*)", table, key), {run, some}) > 0;
}

} // namespace

bool tidyRuns(Connection& database, Instant now) {

    if (const auto id = database.scalar("SELECT MIN(run) FROM run_states")) {
        const auto run = loadRun(database, *id);
        if ((!run || run->isPreviewed || isOneOf(run->status, RunStatus::Canceled, RunStatus::Failed)) &&
            trim<std::string>(database, "run_states", "resource", *id))
            return true;
    }
    const auto idle = database.scalar(
        "SELECT MIN(id) FROM runs WHERE (created_at < ? AND automatic = 1 AND status IN ('done', 'failed') AND changed = 0) "
        "OR (created_at < ? AND reason = '' AND status IN ('previewed', 'canceled', 'failed'))",
        {now - 48h, now - std::chrono::days(7)});
    if (!idle)
        return false;
    // So that nobody applies what is left of it.
    database.transaction([&] {
        if (Run run = lockRun(database, *idle); run.status == RunStatus::Previewed) {
            cancelRun(run);
            saveRun(database, run);
        }
    });
    if (loadRun(database, *idle).value_or(Run{}).needsWorker())
        return false;
    if (!trim<std::int64_t>(database, "run_items", "num", *idle))
        database.execute("DELETE FROM runs WHERE id = ?", {*idle});
    return true;
}

} // namespace paydesk
