#pragma once

#include "core/checkout/checkouts.h"
#include "core/demo/stand_in.h"

namespace paydesk::demo {

/// Runs real checkouts against the stand-in, and delivers the webhooks of whatever Stripe is asked to do. Every other
/// checkout's webhooks are recorded before its answer is.
class Till {
public:
    Till(Connection& database, StandIn* providers, const checkout::SagaContext& context, std::uint64_t seed);
    Duration step(const std::stop_token& stop);

private:
    void ringUp();

    DatabaseAddress address_;
    StandIn& providers_;
    Recorder recorder_;
    checkout::Checkouts checkouts_;
    Dice dice_;
    std::size_t turn_ = 0;
    Instant nextAt_;
};

} // namespace paydesk::demo
