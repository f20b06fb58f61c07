#pragma once

#include "core/recording/recorder.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace paydesk {

/// The queue in front of a recorder. Its thread takes whatever is waiting, commits it as one batch, and never
/// waits for more. Destruction finishes what was accepted.
class Intake {
public:
    /// Called on the intake's thread: with the receipt once the delivery is durable, or with none if it is not.
    using Done = std::function<void(const Receipt*)>;

    Intake(DatabaseAddress address, RecorderOptions options);

    /// False if the queue is full.
    bool submit(Delivery delivery, Done done);
    /// Whether the database answered when it was last asked, which is at least once a second.
    bool isHealthy() const { return isHealthy_; }

private:
    struct Queued {
        std::vector<Delivery> deliveries;
        std::vector<Done> callbacks;
        std::size_t bytes = 0;
    };

    void run(const std::stop_token& stop, Connection& database, Recorder& recorder);
    void noteHealth(const std::exception* failure);

    std::mutex mutex_;
    std::condition_variable_any arrived_;
    Queued queued_;
    std::atomic<bool> isHealthy_ = true;
    std::jthread thread_;
};

} // namespace paydesk
