#include "core/node/workers.h"

#include "core/checkout/saga_worker.h"
#include "core/control/requests.h"
#include "core/health/lag.h"
#include "core/outbox/messages.h"
#include "core/outbox/relay.h"
#include "core/recording/lookup_worker.h"
#include "core/recording/policy.h"
#include "core/recovery/reconciler.h"
#include "core/recovery/run_worker.h"

#include <algorithm>
#include <list>

namespace paydesk {
namespace {

constexpr int lookupsAtOnce = 4;
constexpr int runsAtOnce = 2;
constexpr int sagasAtOnce = 4;

WorkerLoop::Step requestSteps(Connection& database) {
    return [&database](const std::stop_token&) {
        carryOutRequests(database);
        return 400ms;
    };
}

WorkerLoop::MakeStep listeningSteps(const std::function<void()>& onCommit) {
    return [onCommit](Connection& database) {
        return [&database, onCommit](const std::stop_token&) {
            if (database.waitForNotification(outboxChannel, 200ms))
                onCommit();
            return Duration{};
        };
    };
}

} // namespace

struct Workers::Parts {
    LeaseKeeper leases;
    CommitCount commits = 0;
    RecorderOptions recording;
    std::optional<checkout::SagaContext> sagas;
    std::list<WorkerLoop> relays;
    std::list<WorkerLoop> loops; ///< These wake the relays, so they go first.

    explicit Parts(const Settings& settings) : leases(settings.database, settings.leaseLength) {}
};

Workers::Workers(const Settings& settings) : parts_(std::make_unique<Parts>(settings)) {
    Parts& parts = *parts_;
    Connection database(settings.database);
    registerConsumers(database, settings.consumers);
    publishPolicy(database, settings);
    for (const ConsumerSettings& consumer : settings.consumers)
        parts.relays.emplace_back("relay " + consumer.name, settings.database,
                                  stepsOf<Relay>(consumer, &parts.leases, &parts.commits, makeSink));
    parts.recording = {providersWithCredentials(settings.providers), [&parts] {
                           ++parts.commits;
                           for (WorkerLoop& relay : parts.relays)
                               relay.wake();
                       }};

    const auto start = [&](std::string name, WorkerLoop::MakeStep steps) {
        parts.loops.emplace_back(std::move(name), settings.database, std::move(steps));
    };
    start("requests", requestSteps);
    start("deferred deliveries", stepsOf<DeferredWorker>(parts.recording));
    for (int count = 0; count < runsAtOnce; ++count)
        start("runs", stepsOf<RunWorker>(settings.providers, &parts.leases, parts.recording));
    if (!parts.recording.canLookUp.empty())
        start("reconciler",
              stepsOf<Reconciler>(parts.recording.canLookUp, &parts.leases, settings.reconcileCallsPerDay));
    start("lag samples", stepsOf<LagSampler>(settings.sampleInterval));
    start("retention", stepsOf<Pruner>(settings.retention));
    if (settings.database.engine == Engine::Postgresql && !settings.consumers.empty())
        start("listening for commits", listeningSteps(parts.recording.onCommit));
    if (parts.recording.canLookUp.contains(Provider::Stripe)) {
        parts.sagas = {settings.providers.stripe.value(), settings.checkout, &parts.leases, parts.recording};
        for (int count = 0; count < sagasAtOnce; ++count)
            start("sagas", stepsOf<checkout::SagaWorker>(*parts.sagas, count == 0));
    }
    for (const Provider provider : parts.recording.canLookUp) {
        for (int count = 0; count < lookupsAtOnce; ++count)
            start("look-ups", stepsOf<LookupWorker>(provider, settings.providers, &parts.leases, parts.recording));
    }
}

Workers::~Workers() {
    for (auto* loops : {&parts_->loops, &parts_->relays})
        std::ranges::for_each(*loops, &WorkerLoop::requestStop);
}

RecorderOptions Workers::recorderOptions() const {
    return parts_->recording;
}

const checkout::SagaContext* Workers::sagaContext() const {
    return parts_->sagas ? &*parts_->sagas : nullptr;
}

void publishPolicy(Connection& database, const Settings& settings) {
    if (const auto& stripe = settings.providers.stripe; stripe && stripe->accountKey)
        setAccountKey(database, *stripe->accountKey);
}

} // namespace paydesk
