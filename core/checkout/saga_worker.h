#pragma once

#include "core/checkout/turn.h"

namespace paydesk::checkout {

/// Moves on the sagas that are due, or whose payment has changed.
class SagaWorker {
public:
    /// One worker of a node is enough to look for refunds that have failed since.
    SagaWorker(Connection& database, const SagaContext& context, bool reviewsRefunds = true)
        : tools_(database, context), nextReview_(reviewsRefunds ? Instant{} : lastInstant) {}
    Duration step(const std::stop_token& stop);
    /// As far as it goes without waiting. False if someone else has it, or nothing was due.
    bool advance(const std::string& id);

private:
    void reopenFailedRefunds();

    SagaTools tools_;
    Instant nextReview_;
};

} // namespace paydesk::checkout
