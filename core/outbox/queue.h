#pragma once

#include "core/database/leases.h"
#include "core/outbox/sink.h"

namespace paydesk {

struct QueuedMessage {
    std::int64_t seq = 0;
    std::int64_t message = 0;
    std::int64_t owner = 0;
    Instant createdAt;
    std::int64_t failures = 0; ///< Every failed try; they set the pause before the next.
    std::int64_t attempts = 0; ///< Those that were the message's own fault.
    std::optional<Instant> failedAt;
    Envelope envelope;
};

struct Outcomes {
    struct Sent {
        QueuedMessage message;
        Instant at;
        bool skipped = false;
    };
    struct Failure {
        QueuedMessage message;
        std::string error;
        std::optional<Duration> retryIn; ///< None parks it as a dead letter.
    };

    std::vector<Sent> sent;
    std::vector<Failure> failed;

    std::size_t size() const { return sent.size() + failed.size(); }
};

/// One consumer's rows in `pending`, for the holder of its relay's lease.
///
/// A row is `ready`, `retrying` until its time, `held` behind an earlier one of its record, `dead`, or `skipping`
/// by an operator's wish.
class ConsumerQueue {
public:
    ConsumerQueue(Connection& database, std::string consumer, Lease lease)
        : database_(database), consumer_(std::move(consumer)), lease_(std::move(lease)) {}

    struct Taken {
        std::vector<QueuedMessage> messages;
        bool mayBeMore = false;
    };

    /// The oldest that can go, in order, except those of `busyOwners`.
    Taken take(std::vector<std::int64_t> busyOwners, int most);
    void store(const Outcomes& outcomes);
    /// Makes ready what has waited long enough, or with `all` whatever is waiting to be retried. Whether there was any.
    bool wakeDue(bool all = false);
    /// Throws `LeaseLost` too.
    bool isPaused();
    void noteFailing(const std::optional<std::string>& error);

private:
    void holdBack(std::vector<QueuedMessage>& messages);
    void remove(std::span<const Outcomes::Sent> sent);

    Connection& database_;
    std::string consumer_;
    Lease lease_;
};

} // namespace paydesk
