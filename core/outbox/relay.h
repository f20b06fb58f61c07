#pragma once

#include "core/outbox/circuit.h"

#include <atomic>

namespace paydesk {

/// Counts the commits that may have queued messages, so that a busy relay need not ask the database.
using CommitCount = std::atomic<std::uint64_t>;

/// Delivers one consumer's messages for as long as it holds the consumer's lease: at least once, several records at
/// a time, and each record's in order.
class Relay {
public:
    using MakeSink = std::function<std::unique_ptr<Sink>(const ConsumerSettings&)>;

    Relay(Connection& database, ConsumerSettings consumer, LeaseKeeper* leases, const CommitCount* commits,
          MakeSink makeSink);
    /// Stores what has been delivered, so that a clean stop repeats nothing.
    ~Relay();
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;

    Duration step(const std::stop_token& stop);

private:
    class Shift;

    Connection& database_;
    ConsumerSettings consumer_;
    LeaseKeeper& leases_;
    const CommitCount& commits_;
    MakeSink makeSink_;
    std::unique_ptr<Shift> shift_;
};

std::unique_ptr<Sink> makeSink(const ConsumerSettings& consumer);

} // namespace paydesk
