#include "core/recording/lookup_worker.h"

#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/providers/webhook.h"
#include "core/recording/lookups.h"
#include "core/recording/record_rows.h"

#include <algorithm>
#include <spdlog/spdlog.h>

namespace paydesk {
namespace {

constexpr Duration pollInterval = 400ms;
/// A provider may announce an object a moment before its API shows it.
constexpr int triesForMissing = 6;

/// A webhook joined a silent look-up while it was under way, so its answer must not be recorded in silence.
class NoLongerSilent : public std::exception {};

std::vector<std::int64_t> waitingFor(Connection& database, const std::string& resource) {
    return database.column("SELECT delivery FROM deferred WHERE resource = ? AND for_lookup = 1", {resource});
}

} // namespace

LookupWorker::LookupWorker(Connection& database, Provider provider, const ProviderSettings& settings,
                           LeaseKeeper* leases, const RecorderOptions& options)
    : database_(database), provider_(provider), api_(makeApi(provider, settings)), leases_(*leases),
      recorder_(database, options) {}

Duration LookupWorker::step(const std::stop_token& stop) {
    const auto due = database_.column<std::string>(
        "SELECT q.resource FROM lookups q LEFT JOIN leases l ON l.resource = q.resource AND l.expires_at > {now} "
        "WHERE q.provider = ? AND q.due_at <= ? AND l.resource IS NULL ORDER BY q.due_at LIMIT 16",
        {provider_, database_.now()});
    for (const std::string& resource : due) {
        if (const auto lease = leases_.acquire(database_, resource, "look-up"))
            return work(*lease, stop);
    }
    return pollInterval;
}

Duration LookupWorker::work(const Lease& lease, const std::stop_token& stop) {
    // Read only now, under the lease: the last holder may have finished the job since it was listed.
    const auto jobs =
        database_.collect("SELECT attempts, announce FROM lookups WHERE resource = ? AND due_at <= {now}",
                          {lease.resource}, [&](const SqlRow& row) {
                              return Job{keyFromString(lease.resource).value(), row.integer(0), row.get<bool>(1)};
                          });
    if (jobs.empty())
        return {};
    Job job = jobs.front();

    std::int64_t version = 0;
    bool isWanted = false;
    database_.transaction([&] {
        fence(database_, lease);
        database_.select(fmt::format("SELECT version, doubt FROM records r WHERE {} {{lock}}", isRecord),
                         valuesOf(job.key), [&](const SqlRow& row) {
                             version = row.integer(0);
                             isWanted = !row.isNull(1);
                         });
        job.waiting = waitingFor(database_, lease.resource);
        isWanted = isWanted || !job.waiting.empty();
        if (!isWanted)
            finish(lease);
    });
    try {
        if (isWanted)
            ask(job, lease, version, stop);
        failuresInARow_ = 0;
    } catch (const ApiError& error) {
        return handleFailure(job, lease, error);
    } catch (const NoLongerSilent&) {
        return {};
    } catch (const NotAuthentic& error) {
        return handleFailure(job, lease,
                             ApiError(ApiTrouble::Refused, Lang::tr("The answer is not authentic: {}", error.what())));
    } catch (const InputError& error) {
        return handleFailure(
            job, lease, ApiError(ApiTrouble::Refused, Lang::tr("The answer was not understood: {}", error.what())));
    }
    return {};
}

void LookupWorker::ask(const Job& job, const Lease& lease, std::int64_t version, const std::stop_token& stop) {
    const Instant askedAt = systemNow();
    json::value answer = wrapAnswer(askedAt, api_->fetch(job.key, stop));
    Delivery delivery =
        prepareDelivery(provider_, Source::Resync, std::move(answer), Lang::tr("fetched from the API"), systemNow());
    delivery.parsed.mentions.push_back(job.key);
    const auto conclude = [&](std::span<const Receipt> receipts, bool conflicted) {
        if (!job.announce &&
            database_.scalar<bool>("SELECT announce FROM lookups WHERE resource = ?", {lease.resource}) == true)
            throw NoLongerSilent();
        const Receipt& receipt = receipts.front();
        settleWaiting(job, receipt.verdict, Lang::tr("Looked up at {}. {}", timeMark(askedAt), receipt.reason));
        // A token for a one-time product is no record: its deliveries lead to the payment that it turned out to be.
        if (const auto subject = delivery.parsed.subject(); job.key.kind == Kind::Purchase && !job.waiting.empty())
            database_.execute("UPDATE deliveries SET record_id = ?, record_kind = ? WHERE id IN (?*)",
                              {subject.value().id, subject.value().kind, job.waiting});
        // Whatever won the race may have raised a doubt that this answer is too old to settle.
        if (conflicted)
            database_.execute("UPDATE lookups SET due_at = {now} + ? WHERE resource = ?", {doubtDelay, lease.resource});
        else
            finish(lease);
    };
    const auto receipts =
        recorder_.recordTogether({&delivery, 1}, {job.announce, lease, SeenVersion{job.key, version}, conclude});
    spdlog::info("{} looked up {}={:?}: {}", nameOf(provider_), nameOf(job.key.kind), idForLogs(job.key),
                 nameOf(receipts.front().verdict));
}

void LookupWorker::settleWaiting(const Job& job, Verdict verdict, const std::string& reason) {
    if (job.waiting.empty())
        return;
    database_.execute("UPDATE deliveries SET verdict = ?, reason = ? WHERE id IN (?*)",
                      {verdict, reason.substr(0, reason.find_last_not_of(' ') + 1), job.waiting});
    if (verdict != Verdict::Waiting)
        database_.execute("DELETE FROM deferred WHERE delivery IN (?*)", {job.waiting});
}

Duration LookupWorker::handleFailure(const Job& job, const Lease& lease, const ApiError& error) {
    const bool isOfProvider = isOneOf(error.trouble(), ApiTrouble::Outage, ApiTrouble::BadKey);
    const bool givesUp =
        !isOfProvider && (error.trouble() != ApiTrouble::Missing || job.attempts + 1 >= triesForMissing);
    spdlog::warn("{} look-up of {}={:?} failed{}: {}", nameOf(provider_), nameOf(job.key.kind), idForLogs(job.key),
                 givesUp ? " for good" : "", error.what());
    const Duration delay =
        std::clamp<Duration>(error.retryAfter().value_or(Duration{}), backoff(job.attempts + 1, 1s, 15min), 1h);
    database_.transaction([&] {
        fence(database_, lease);
        if (givesUp) {
            recorder_.addRemark(job.key, Verdict::Failed, "look-up", Lang::tr("The look-up failed: {}.", error.what()));
            settleWaiting(job, Verdict::Failed, Lang::tr("The look-up failed: {}.", error.what()));
            finish(lease);
        } else {
            settleWaiting(job, Verdict::Waiting, Lang::tr("Waiting: {}. It will be asked again.", error.what()));
            database_.execute(
                "UPDATE lookups SET attempts = attempts + 1, due_at = {now} + ?, last_error = ? WHERE resource = ?",
                {delay, error.what(), lease.resource});
        }
    });
    return isOfProvider ? std::clamp<Duration>(error.retryAfter().value_or(Duration{}),
                                               backoff(++failuresInARow_, 200ms, 30s), 1h)
                        : Duration{};
}

void LookupWorker::finish(const Lease& lease) {
    database_.execute(waitingFor(database_, lease.resource).empty()
                          ? "DELETE FROM lookups WHERE resource = ?"
                          : "UPDATE lookups SET attempts = 0 WHERE resource = ?",
                      {lease.resource});
    releaseLease(database_, lease);
}

Duration DeferredWorker::step(const std::stop_token& /*stop*/) {
    std::map<bool, std::vector<std::int64_t>> byAnnounce;
    database_.select(
        "SELECT q.delivery, q.announce FROM deferred q LEFT JOIN leases l ON l.resource = q.resource AND l.expires_at > {now} "
        "WHERE q.for_lookup = 0 AND l.resource IS NULL ORDER BY q.delivery LIMIT 500",
        {}, [&](const SqlRow& row) { byAnnounce[row.get<bool>(1)].push_back(row.integer(0)); });
    bool anyApplied = false;
    for (const auto& [announce, ids] : byAnnounce) {
        for (const Receipt& receipt : recorder_.record(reloadDeliveries(database_, ids), announce))
            anyApplied = anyApplied || receipt.verdict != Verdict::Waiting;
    }
    return anyApplied ? Duration{} : pollInterval;
}

} // namespace paydesk
