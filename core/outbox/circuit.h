#pragma once

#include "core/outbox/queue.h"

namespace paydesk {

/// Tells a consumer that is down from a message that it cannot take, and decides what each failure costs.
class Circuit {
public:
    explicit Circuit(const ConsumerSettings& consumer)
        : attempts_(consumer.attempts), firstRetry_(consumer.firstRetry) {}

    void noteSuccess(Instant now);
    Outcomes::Failure noteFailure(QueuedMessage message, const SendResult& result, Instant now);

    /// While it is, one message at a time probes the consumer.
    bool isOpen() const { return error_.has_value(); }
    const std::optional<std::string>& error() const { return error_; }
    Instant nextProbeAt() const { return nextProbeAt_; }
    void probeAt(Instant at) { nextProbeAt_ = at; }

private:
    int attempts_;
    Duration firstRetry_;
    std::optional<std::string> error_;
    Instant lastSuccessAt_;
    Instant nextProbeAt_;
    int newFailuresInARow_ = 0;
    std::int64_t probes_ = 0;
};

} // namespace paydesk
