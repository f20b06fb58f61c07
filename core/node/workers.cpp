#include "core/node/workers.h"

#include "core/control/requests.h"
#include "core/recording/lookup_worker.h"

#include <list>

namespace paydesk {
namespace {

constexpr int lookupsAtOnce = 4;

WorkerLoop::Step requestSteps(Connection& database) {
    return [&database](const std::stop_token&) {
        carryOutRequests(database);
        return 400ms;
    };
}

} // namespace

struct Workers::Parts {
    LeaseKeeper leases;
    RecorderOptions recording;
    std::list<WorkerLoop> loops;

    explicit Parts(const Settings& settings) : leases(settings.database, settings.leaseLength) {}
};

Workers::Workers(const Settings& settings) : parts_(std::make_unique<Parts>(settings)) {
    RecorderOptions& recording = parts_->recording;
    recording.canLookUp = providersWithCredentials(settings.providers);
    const auto start = [&](std::string name, WorkerLoop::MakeStep steps) {
        parts_->loops.emplace_back(std::move(name), settings.database, std::move(steps));
    };
    start("requests", requestSteps);
    start("deferred deliveries", stepsOf<DeferredWorker>(recording));
    for (const Provider provider : recording.canLookUp) {
        for (int count = 0; count < lookupsAtOnce; ++count)
            start("look-ups", stepsOf<LookupWorker>(provider, settings.providers, &parts_->leases, recording));
    }
}

Workers::~Workers() {
    for (WorkerLoop& loop : parts_->loops)
        loop.requestStop();
}

RecorderOptions Workers::recorderOptions() const {
    return parts_->recording;
}

} // namespace paydesk
