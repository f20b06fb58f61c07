#include "core/outbox/circuit.h"

#include "core/base/backoff.h"

namespace paydesk {
namespace {

/// So many different messages that fail with none accepted between them are the consumer's fault.
constexpr int failuresThatOpen = 3;
constexpr Duration longestBetweenProbes = 30s;
constexpr Duration longestBetweenTries = 30min;
constexpr Duration longestRetryAfter = 1h;

} // namespace

void Circuit::noteSuccess(Instant now) {
    lastSuccessAt_ = now;
    newFailuresInARow_ = 0;
    // A success that was already under way does not lift a Retry-After.
    if (now >= nextProbeAt_) {
        error_.reset();
        probes_ = 0;
    }
}

Outcomes::Failure Circuit::noteFailure(QueuedMessage message, const SendResult& result, Instant now) {
    const Duration asked = std::min(result.retryAfter.value_or(Duration{}), longestRetryAfter);
    if (message.failures == 0)
        ++newFailuresInARow_;
    if (isOpen() || result.outcome == SendOutcome::Unavailable || newFailuresInARow_ >= failuresThatOpen) {
        if (now >= nextProbeAt_)
            nextProbeAt_ = now + backoff(++probes_, firstRetry_ / 4, longestBetweenProbes);
        nextProbeAt_ = std::max(nextProbeAt_, now + asked);
        error_ = result.error;
    }
    // An error that a broken consumer would give to any message counts only if others got through meanwhile.
    const bool othersGotThrough = message.failedAt && lastSuccessAt_ > *message.failedAt;
    const bool isOwnFault = result.outcome != SendOutcome::Unavailable &&
                            (othersGotThrough || (result.outcome == SendOutcome::Rejected && !isOpen()));
    message.attempts += isOwnFault ? 1 : 0;
    message.failedAt = now;
    const Duration pause = std::max(
        asked, backoff(++message.failures, firstRetry_, isOpen() ? longestBetweenProbes : longestBetweenTries));
    const bool isDead = message.attempts >= attempts_;
    return {std::move(message), result.error, isDead ? std::nullopt : std::optional(pause)};
}

} // namespace paydesk
