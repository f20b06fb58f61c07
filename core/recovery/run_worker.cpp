#include "core/recovery/run_worker.h"

#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/outbox/redelivery.h"
#include "core/providers/webhook.h"
#include "core/recovery/preview.h"

#include <algorithm>
#include <spdlog/spdlog.h>
#include <utility>

namespace paydesk {
namespace {

constexpr std::int64_t itemsPerBatch = 200;
constexpr std::int64_t failuresBeforePause = 12;

/// An operator paused or cancelled the run while a page of it was being worked on.
class Steered : public std::exception {};

std::string remarkOf(const Run& run) {
    return Lang::tr("Run {} ({}): {}", run.id, inWords(run.spec.kind), run.reason);
}

void noteConflict(RunItem& item) {
    item.outcome = ItemOutcome::Conflict;
    item.note = Lang::tr("The record has changed since the preview.");
}

} // namespace

RunWorker::RunWorker(Connection& database, ProviderSettings providers, LeaseKeeper* leases,
                     const RecorderOptions& options, std::int64_t onlyRun)
    : database_(database), providers_(std::move(providers)), leases_(*leases), options_(options),
      recorder_(database, options), onlyRun_(onlyRun) {}

bool RunWorker::takeRun() {
    // People's runs go before the reconciler's.
    const auto waiting =
        database_.column("SELECT id FROM runs WHERE status IN ('previewing', 'running') ORDER BY automatic, id");
    for (const std::int64_t id : waiting) {
        if (onlyRun_ == 0 || onlyRun_ == id)
            lease_ = leases_.acquire(database_, runResource(id), "run", Tenure::Standing);
        if (lease_) {
            run_ = id;
            fetched_.clear();
            failuresInARow_ = 0;
            return true;
        }
    }
    return false;
}

Duration RunWorker::step(const std::stop_token& stop) {
    if (!lease_ && !takeRun()) {
        if (onlyRun_ != 0 || systemNow() < tidyAt_)
            return 400ms;
        tidyAt_ = systemNow() + (tidyRuns(database_, database_.now()) ? 0s : 30s);
        return 30ms;
    }
    const auto run = loadRun(database_, run_);
    if (!run || !run->needsWorker()) {
        lease_.reset();
        return {};
    }
    try {
        return run->status == RunStatus::Previewing ? preview(*run, stop) : apply(*run);
    } catch (const Steered&) {
        return {};
    } catch (const ApiError& error) {
        return stop.stop_requested() ? Duration{} : waitOut(*run, error);
    } catch (const LeaseLost&) {
        lease_.reset();
        throw;
    } catch (const std::exception& error) {
        if (const auto* failure = dynamic_cast<const DatabaseError*>(&error);
            failure != nullptr && failure->trouble() != Trouble::Other)
            throw;
        return waitOut(*run, ApiError(ApiTrouble::Refused, error.what()));
    }
}

void RunWorker::change(const Run& read, const std::function<void(Run&)>& update) {
    fence(database_, *lease_);
    Run run = lockRun(database_, read.id);
    if (run.status != read.status)
        throw Steered();
    update(run);
    saveRun(database_, run);
}

Duration RunWorker::waitOut(const Run& run, const ApiError& error) {
    const bool passes = error.trouble() == ApiTrouble::Outage;
    const bool stops = !passes || ++failuresInARow_ >= failuresBeforePause;
    const std::int64_t calls = takeCallCount();
    spdlog::warn("run {}: {}", run.id, error.what());
    try {
        database_.transaction([&] {
            change(run, [&](Run& stored) {
                stored.note = stops ? Lang::tr("Stopped: {}.", error.what()) : Lang::tr("Waiting: {}.", error.what());
                stored.wasStopped = stops;
                stored.forecast.providerCalls += calls;
                // A person can resume what may yet work. The reconciler starts afresh instead.
                if (stops)
                    stored.status =
                        (passes || error.trouble() == ApiTrouble::BadKey || run.isPreviewed) && !run.automatic
                            ? RunStatus::Paused
                            : RunStatus::Failed;
            });
        });
    } catch (const Steered&) {
        return {};
    }
    return stops ? Duration{}
                 : std::clamp<Duration>(error.retryAfter().value_or(Duration{}), backoff(failuresInARow_, 300ms, 30s),
                                        5min);
}

ProviderApi& RunWorker::apiOf(Provider provider) {
    if (!options_.canLookUp.contains(provider))
        throw InputError(Lang::tr("the configuration has no API credentials for {}", nameOf(provider)));
    auto& api = apis_[provider];
    if (!api)
        api = makeApi(provider, providers_);
    return *api;
}

std::int64_t RunWorker::takeCallCount() {
    std::int64_t calls = 0;
    for (const auto& [provider, api] : apis_)
        calls += api->callsMade();
    return calls - std::exchange(callsCounted_, calls);
}

bool RunWorker::failsAlone(Provider provider) {
    constexpr std::int64_t failuresOfOneItem = 4;
    if (failuresInARow_ < failuresOfOneItem)
        return false;
    apiOf(provider).probe();
    // It must fail again after the provider was seen to work, or the outage may only just have ended.
    if (!std::exchange(sawProviderWork_, true))
        return false;
    failuresInARow_ = 0;
    sawProviderWork_ = false;
    return true;
}

std::vector<RunItem> RunWorker::fetchAll(const std::vector<RecordKey>& records, const std::stop_token& stop) {
    std::vector<RunItem> items;
    for (const RecordKey& key : records) {
        RunItem item{.record = key, .label = key.id, .provider = key.provider};
        const auto giveUp = [&](ItemOutcome outcome, std::string_view why) {
            item.outcome = outcome;
            item.note = Lang::tr("Not fetched: {}.", why);
        };
        try {
            if (const auto known = fetched_.find(key); known != fetched_.end()) {
                item = known->second;
            } else if (!options_.canLookUp.contains(key.provider)) {
                giveUp(ItemOutcome::Skipped, Lang::tr("the configuration has no API credentials for its provider"));
            } else {
                const Instant askedAt = systemNow();
                json::value answer = wrapAnswer(askedAt, apiOf(key.provider).fetch(key, stop));
                removeSecrets(key.provider, answer);
                item.packed = packPayload(json::serialize(answer));
                failuresInARow_ = 0;
                sawProviderWork_ = false;
            }
        } catch (const ApiError& error) {
            if (error.trouble() == ApiTrouble::BadKey ||
                (error.trouble() == ApiTrouble::Outage && !failsAlone(key.provider)))
                throw;
            giveUp(ItemOutcome::Failed, error.what());
        } catch (const InputError& error) {
            giveUp(ItemOutcome::Failed, error.what());
        } catch (const NotAuthentic& error) {
            giveUp(ItemOutcome::Failed, error.what());
        }
        items.push_back(fetched_[key] = std::move(item));
    }
    return items;
}

Duration RunWorker::preview(Run run, const std::stop_token& stop) {
    const Run read = run;
    Candidates found =
        selectNext(database_, run, [this](Provider provider) -> ProviderApi& { return apiOf(provider); }, stop);
    if (run.spec.kind != RunKind::Rebuild)
        std::ranges::move(fetchAll(std::exchange(found.records, {}), stop), std::back_inserter(found.payloads));
    Preview preview(database_, run, options_.canLookUp);
    database_.snapshot([&] {
        if (!found.deliveries.empty())
            preview.addReplays(found.deliveries);
        if (!found.payloads.empty())
            preview.addPayloads(std::move(found.payloads));
        if (!found.records.empty())
            preview.addRebuilds(found.records);
        if (!found.messages.empty())
            preview.addRedeliveries(found.messages);
    });
    std::ranges::move(found.limits, std::back_inserter(run.forecast.limits));
    run.forecast.providerCalls += takeCallCount();
    run.cursor = found.next.value_or("");
    run.note.clear();
    if (!found.next) {
        run.isPreviewed = true;
        run.status = RunStatus::Previewed;
        if (run.automatic)
            confirmRun(run, read.actor, read.reason, 0);
    }
    database_.transaction([&] {
        change(read, [&](Run& stored) { stored = run; });
        preview.store(found.putBy);
    });
    fetched_.clear();
    failuresInARow_ = 0;
    return {};
}

Duration RunWorker::apply(const Run& run) {
    const Instant began = systemNow();
    auto items = loadItems(database_, run.id, run.appliedUpTo,
                           static_cast<int>(std::min(itemsPerBatch, run.spec.itemsPerSecond)), "done = 0");
    if (run.trialLeft > 0) {
        std::int64_t changes = 0;
        const auto last = std::ranges::find_if(items, [&](const RunItem& item) {
            return item.outcome == ItemOutcome::Changed && ++changes == run.trialLeft;
        });
        items.erase(last == items.end() ? last : last + 1, items.end());
    }
    if (isOneOf(run.spec.kind, RunKind::Rebuild, RunKind::Redeliver)) {
        database_.transaction([&] {
            fence(database_, *lease_);
            auto done = items;
            std::vector<SeenVersion> seen;
            std::vector<Redelivery> messages;
            for (const RunItem& item : done) {
                seen.insert(seen.end(), item.seen.begin(), item.seen.end());
                messages.push_back({.message = item.message, .consumers = item.consumers});
            }
            const bool isRebuild = run.spec.kind == RunKind::Rebuild;
            const std::vector<bool> went = isRebuild
                                               ? recorder_.rebuild(seen, run.spec.announces(), run.actor, remarkOf(run))
                                               : redeliver(database_, messages, run.spec.consumer);
            for (std::size_t index = 0; index < done.size(); ++index) {
                if (!went[index] && isRebuild)
                    noteConflict(done[index]);
                else if (!went[index])
                    std::tie(done[index].outcome, done[index].note) =
                        std::pair(ItemOutcome::Skipped, Lang::tr("It has been queued or pruned since the preview."));
                else if (!isRebuild)
                    recorder_.addRemark(done[index].record.value(), Verdict::Informational, run.actor,
                                        Lang::tr("{} ({} is sent again)", remarkOf(run), done[index].label));
            }
            conclude(run, done);
        });
        if (options_.onCommit)
            options_.onCommit();
    } else {
        record(run, items);
    }
    // Resting at least as long as it worked leaves live traffic half of the database's time.
    const Duration worked = systemNow() - began;
    const bool isLast = std::ssize(items) >= run.counts().remaining;
    return isLast ? Duration{} : std::max(worked, Duration(1s) * std::ssize(items) / run.spec.itemsPerSecond - worked);
}

void RunWorker::record(const Run& run, std::vector<RunItem>& items) {
    std::vector<std::int64_t> storedIds;
    std::ranges::transform(items, std::back_inserter(storedIds), &RunItem::delivery);
    const auto stored =
        run.spec.kind == RunKind::Replay ? reloadDeliveries(database_, storedIds) : std::vector<Delivery>{};
    std::vector<Delivery> deliveries;
    for (const RunItem& item : items) {
        if (const auto known = std::ranges::find(stored, item.delivery, &Delivery::storedAs); known != stored.end())
            deliveries.push_back(*known);
        else
            deliveries.push_back({item.provider, run.spec.kind == RunKind::Resync ? Source::Resync : Source::Backfill,
                                  systemNow(), Lang::tr("fetched from the API"), item.packed,
                                  parseStored(item.provider, item.packed)});
        deliveries.back().isSilent = item.isSilent;
        // Nobody approved the reconciler's preview, so its items are simply decided on what is there now.
        if (!run.automatic)
            deliveries.back().onlyIf = item.seen;
    }
    const auto concludeWith = [&](std::span<const Receipt> receipts, bool /*conflicted*/) {
        auto done = items;
        for (std::size_t index = 0; index < done.size(); ++index) {
            if (receipts[index].isWithheld)
                noteConflict(done[index]);
            else if (receipts[index].verdict == Verdict::Duplicate)
                std::tie(done[index].outcome, done[index].note) =
                    std::pair(ItemOutcome::Unchanged, Lang::tr("It has arrived by itself since the preview."));
            else if (run.automatic && receipts[index].verdict != Verdict::Failed)
                done[index].outcome =
                    receipts[index].verdict == Verdict::Applied ? ItemOutcome::Changed : ItemOutcome::Unchanged;
        }
        conclude(run, done);
    };
    recorder_.recordTogether(deliveries, {.announce = run.spec.announces(),
                                          .lease = *lease_,
                                          .beforeCommit = concludeWith,
                                          .isReplay = run.spec.kind == RunKind::Replay,
                                          .actor = run.actor,
                                          .remark = remarkOf(run),
                                          .announceFollowed = run.spec.kind == RunKind::Backfill});
}

void RunWorker::conclude(const Run& run, std::span<const RunItem> items) {
    finishItems(database_, run.id, items);
    change(run, [&](Run& stored) {
        RunCounts& progress = stored.progress.value();
        const bool wasTrial = stored.trialLeft > 0;
        for (const RunItem& item : items) {
            progress.add(item.outcome);
            --progress.remaining;
            stored.trialLeft -= wasTrial && item.outcome == ItemOutcome::Changed ? 1 : 0;
            stored.appliedUpTo = item.number;
        }
        if (progress.remaining == 0 || items.empty()) {
            stored.status = RunStatus::Done;
        } else if (wasTrial && stored.trialLeft <= 0) {
            stored.status = RunStatus::Paused;
            stored.note = Lang::tr("The trial is done. Look at what it changed, then resume or cancel.");
        }
    });
}

} // namespace paydesk
