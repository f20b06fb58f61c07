#include "core/outbox/relay.h"

#include "core/base/backoff.h"
#include "core/base/clock.h"

#include <spdlog/spdlog.h>

#include <deque>
#include <set>
#include <utility>

namespace paydesk {
namespace {

constexpr int messagesPerRead = 1000;
constexpr Duration storeInterval = 100ms;

/// PostgreSQL wakes the relay from any node. The others only do so from its own process.
Duration pollInterval(const Connection& database) {
    return database.address().engine == Engine::Postgresql ? 1000ms : 250ms;
}

} // namespace

/// All that a relay knows while it holds the lease, and must forget when it loses it.
class Relay::Shift {
public:
    Shift(Relay& relay, LeaseKeeper::Held lease)
        : relay_(relay), lease_(std::move(lease)), queue_(relay.database_, relay.consumer_.name, *lease_),
          circuit_(relay.consumer_), sink_(relay.makeSink_(relay.consumer_)) {}

    Duration step() {
        const Instant now = systemNow();
        // Both ways, since the clock may be set back.
        if (std::chrono::abs(now - polledAt_) >= pollInterval(relay_.database_))
            poll(now);
        const bool mayStart = !isPaused_ && (!circuit_.isOpen() || now >= circuit_.nextProbeAt());
        if (mayStart && runnable_.empty() && (mayBeMore_ || seenCommits_ != relay_.commits_))
            read();
        if (mayStart)
            startMessages();
        collect(5ms);
        const bool isIdle = underWay_ == 0 && (runnable_.empty() || !mayStart);
        if (isIdle || now - storedAt_ >= storeInterval)
            store();
        if (!isIdle || (mayStart && mayBeMore_))
            return {};
        const Duration untilPoll = polledAt_ + pollInterval(relay_.database_) - now;
        return circuit_.isOpen() && now < circuit_.nextProbeAt() ? std::min(untilPoll, circuit_.nextProbeAt() - now)
                                                                 : untilPoll;
    }

    void finish() {
        for (const Instant end = systemNow() + 2s; underWay_ > 0 && systemNow() < end;)
            collect(50ms);
        store();
    }

private:
    using Lane = std::deque<QueuedMessage>;

    void poll(Instant now) {
        polledAt_ = now;
        const bool wasPaused = std::exchange(isPaused_, queue_.isPaused());
        store();
        // Whoever resumes a consumer believes that it works again.
        if (wasPaused && !isPaused_)
            circuit_.probeAt(now);
        queue_.wakeDue(wasPaused && !isPaused_);
        mayBeMore_ = true;
    }

    void read() {
        store();
        isPaused_ = queue_.isPaused();
        if (isPaused_)
            return;
        seenCommits_ = relay_.commits_;
        std::vector<std::int64_t> busy;
        for (const auto& [owner, lane] : lanes_)
            busy.push_back(owner);
        auto taken = queue_.take(std::move(busy), messagesPerRead);
        mayBeMore_ = taken.mayBeMore;
        for (QueuedMessage& message : taken.messages) {
            Lane& lane = lanes_[message.owner];
            // What has failed before goes last, and so makes no probe while anything else can.
            if (lane.empty())
                runnable_.emplace(message.failures, message.seq, message.owner);
            lane.push_back(std::move(message));
        }
        leftOut_ = lanes_.size() > runnable_.size();
    }

    void startMessages() {
        while (!runnable_.empty() && underWay_ < (circuit_.isOpen() ? 1 : sink_->window())) {
            const std::int64_t owner = std::get<2>(runnable_.extract(runnable_.begin()).value());
            ++underWay_;
            sink_->start(owner, lanes_.at(owner).front().envelope);
        }
    }

    void collect(Duration longest) {
        const auto results = sink_->wait(longest);
        const Instant now = systemNow();
        for (const SendResult& result : results) {
            --underWay_;
            Lane& lane = lanes_.at(result.tag);
            QueuedMessage message = std::move(lane.front());
            lane.pop_front();
            if (result.outcome == SendOutcome::Accepted) {
                circuit_.noteSuccess(now);
                outcomes_.sent.push_back({std::move(message), now});
            } else {
                const auto& failure =
                    outcomes_.failed.emplace_back(circuit_.noteFailure(std::move(message), result, now));
                if (!failure.retryIn)
                    spdlog::error("{}: {} is a dead letter: {:?}", relay_.consumer_.name, failure.message.envelope.id,
                                  failure.error);
                lane.clear();
            }
            if (!lane.empty()) {
                runnable_.emplace(0, lane.front().seq, result.tag);
            } else {
                lanes_.erase(result.tag);
                mayBeMore_ = mayBeMore_ || leftOut_;
            }
        }
    }

    void store() {
        storedAt_ = systemNow();
        if (outcomes_.size() > 0)
            queue_.store(outcomes_);
        outcomes_ = {};
        if (noted_ && *noted_ == circuit_.error())
            return;
        queue_.noteFailing(circuit_.error());
        if (circuit_.error()) {
            spdlog::warn("{} is failing: {:?}", relay_.consumer_.name, *circuit_.error());
        } else if (noted_) {
            spdlog::info("{} takes messages again", relay_.consumer_.name);
            mayBeMore_ = queue_.wakeDue(true) || mayBeMore_;
        }
        noted_.emplace(circuit_.error());
    }

    Relay& relay_;
    LeaseKeeper::Held lease_;
    ConsumerQueue queue_;
    Circuit circuit_;
    std::unique_ptr<Sink> sink_;
    std::map<std::int64_t, Lane> lanes_;                                      ///< By owner.
    std::set<std::tuple<std::int64_t, std::int64_t, std::int64_t>> runnable_; ///< Failures, seq, owner.
    std::size_t underWay_ = 0;
    Outcomes outcomes_;
    std::optional<std::optional<std::string>> noted_; ///< The consumer's error as the database has it.
    Instant polledAt_;
    Instant storedAt_;
    std::uint64_t seenCommits_ = 0;
    bool mayBeMore_ = true;
    bool leftOut_ = false; ///< The last read passed over records that were under way.
    bool isPaused_ = false;
};

Relay::Relay(Connection& database, ConsumerSettings consumer, LeaseKeeper* leases, const CommitCount* commits,
             MakeSink makeSink)
    : database_(database), consumer_(std::move(consumer)), leases_(*leases), commits_(*commits),
      makeSink_(std::move(makeSink)) {}

Relay::~Relay() {
    try {
        if (shift_)
            shift_->finish();
    } catch (const std::exception& error) {
        spdlog::warn("{}: some messages will be sent again: {}", consumer_.name, error.what());
    }
}

Duration Relay::step(const std::stop_token& stop) {
    if (!shift_) {
        auto lease = leases_.acquire(database_, relayResource(consumer_.name), "relay", Tenure::Standing);
        if (!lease) {
            // Not to be cut short by commits: this node has nothing to do with them.
            rest(500ms, stop);
            return {};
        }
        shift_ = std::make_unique<Shift>(*this, std::move(lease));
    }
    try {
        return shift_->step();
    } catch (...) {
        shift_.reset();
        throw;
    }
}

std::unique_ptr<Sink> makeSink(const ConsumerSettings& consumer) {
    return consumer.isAmqp() ? makeAmqpSink(consumer) : makeHttpSink(consumer);
}

} // namespace paydesk
