#include "core/recovery/reconciler.h"

#include "core/model/lang.h"
#include "core/recovery/run_store.h"

#include <fmt/format.h>
#include <utility>

namespace paydesk {
namespace {

constexpr Duration interval = 5min;
/// Webhooks get this long to come by themselves.
constexpr Duration headStart = 10min;
constexpr Duration firstWait = 1h;
constexpr std::int64_t callsPerRecord = 5;
constexpr std::int64_t mostRecordsPerRun = 100;
const std::string actor = "reconciler";

std::vector<Run> ownRuns(Connection& database, RunKind kind, Instant since) {
    std::vector<Run> runs;
    for (
        const std::int64_t id : database.column(
            "SELECT id FROM runs WHERE automatic = 1 AND kind = ? AND (created_at >= ? OR status IN ('previewing', 'running'))",
            {kind, since})) {
        if (auto run = loadRun(database, id))
            runs.push_back(std::move(*run));
    }
    return runs;
}

} // namespace

Duration Reconciler::step(const std::stop_token& /*stop*/) {
    // After a restart, the providers' own retries come first.
    if (std::exchange(hasWaited_, true))
        reconcile(database_.now());
    return interval;
}

void Reconciler::reconcile(Instant now) {
    const auto lease = leases_.acquire(database_, "reconciler", "reconciler");
    if (!lease)
        return;
    database_.transaction([&] {
        fence(database_, *lease);
        for (const Provider provider : providers_)
            backfill(provider, now);
        resyncStuck(now);
    });
}

void Reconciler::backfill(Provider provider, Instant now) {
    const std::string counter = fmt::format("backfilled_{}", nameOf(provider));
    Instant watermark = database_.scalar<Instant>("SELECT value FROM counters WHERE name = ?", {counter}).value();
    bool mayStart = true;
    for (const Run& run : ownRuns(database_, RunKind::Backfill, watermark)) {
        if (run.spec.filter.provider != provider)
            continue;
        const Instant until = run.spec.filter.until.value();
        if (run.status == RunStatus::Done)
            watermark = std::max(watermark, until);
        mayStart = mayStart && !run.needsWorker() && until + headStart + 1h <= now;
    }
    database_.execute("UPDATE counters SET value = ? WHERE name = ?", {watermark, counter});
    if (mayStart && watermark + headStart + 1h <= now)
        createRun(
            database_,
            {.kind = RunKind::Backfill, .filter = {.provider = provider, .since = watermark, .until = now - headStart}},
            actor, Lang::tr("The hourly search for missed events"));
}

void Reconciler::resyncStuck(Instant now) {
    std::int64_t budget = callsPerDay_;
    for (const Run& run : ownRuns(database_, RunKind::Resync, now - 24h)) {
        if (run.needsWorker())
            return;
        budget -= run.forecast.providerCalls;
    }
    const std::int64_t most = std::min(budget / callsPerRecord, mostRecordsPerRun);
    std::vector<std::string> providers;
    for (const Provider provider : providers_)
        providers.emplace_back(nameOf(provider));
    RunSpec spec{.kind = RunKind::Resync};
    const auto choose = [&](std::string_view condition, Values values) {
        appendRow(values, providers, now, std::max<std::int64_t>(most - std::ssize(spec.records), 0));
        const auto due = database_.collect(
            fmt::format(
                "SELECT r.id, r.provider, r.kind, r.num, q.tries FROM records r LEFT JOIN reconciling q ON q.num = r.num WHERE {} "
                "AND r.provider IN (?*) AND COALESCE(q.next_at, 0) <= ? ORDER BY COALESCE(q.tries, 0), r.sort_time DESC LIMIT ?",
                condition),
            values, [](const SqlRow& row) {
                return std::tuple(RecordKey{row.text(0), row.get<Provider>(1), row.get<Kind>(2)}, row.integer(3),
                                  row.integer(4));
            });
        for (const auto& [key, number, tries] : due) {
            spec.records.push_back(key);
            database_.execute("DELETE FROM reconciling WHERE num = ?", {number});
            database_.execute("INSERT INTO reconciling (num, tries, next_at) VALUES (?, ?, ?)",
                              {number, tries + 1, now + firstWait * (2L << std::min<std::int64_t>(tries, 7))});
        }
    };
    // A lapsed subscription locks a paying customer out, so these go first.
    choose(
        "r.kind = 'subscription' AND r.status IN ('trialing', 'active', 'grace') AND r.access_until < ? AND r.access_until > ?",
        {now - firstWait, now - std::chrono::days(60)});
    choose(
        "r.kind = 'payment' AND r.status IN ('pending', 'requires_action', 'authorized') AND r.sort_time < ? AND r.sort_time > ?",
        {now - firstWait, now - std::chrono::days(30)});
    // Google sends no push when an app acknowledges a purchase, so most of these are in fact settled.
    choose("r.acknowledge_by < ? AND r.acknowledge_by > ?", {now + 72h - headStart, now - 24h});
    database_.execute("DELETE FROM reconciling WHERE next_at < ?", {now - std::chrono::days(14)});
    if (!spec.records.empty())
        createRun(database_, spec, actor, Lang::tr("Open for too long, past its end, or not yet acknowledged"));
}

} // namespace paydesk
