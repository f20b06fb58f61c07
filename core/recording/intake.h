#pragma once

#include "core/recording/recorder.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_set>

namespace paydesk {

/// The queue in front of the recorder. A thread takes whatever is waiting, commits it as one batch, and never waits for
/// more. A database server gets two threads, so that one decides while the other commits. Destruction finishes what was
/// accepted.
class Intake {
public:
    /// Called on one of the intake's threads: with the receipt once the delivery is durable, or with none if it is not.
    using Done = std::function<void(const Receipt*)>;

    Intake(const DatabaseAddress& address, const RecorderOptions& options);

    /// False if the queue is full.
    bool submit(Delivery delivery, Done done);
    /// Whether the database answered when it was last asked, which is at least once a second.
    bool isHealthy() const { return isHealthy_; }

private:
    struct Queued {
        std::vector<Delivery> deliveries;
        std::vector<Done> callbacks;
        std::size_t bytes = 0;

        void add(Delivery delivery, Done done);
    };

    /// Waits up to a second for deliveries that may go now. Their subjects are busy until `release`.
    Queued take(const std::stop_token& stop, const std::function<bool()>& standsBack);
    Queued takeFree();
    void release(const Queued& batch);

    void run(const std::stop_token& stop, Connection& database, Recorder& recorder);
    void noteHealth(const std::exception* failure);

    std::mutex mutex_;
    std::condition_variable_any changed_;
    Queued queued_;
    std::unordered_set<std::size_t> busy_; ///< Hashes of the ids that batches under way speak of.
    bool mayHaveFree_ = false;
    std::atomic<bool> isHealthy_ = true;
    std::vector<std::jthread> threads_;
};

} // namespace paydesk
