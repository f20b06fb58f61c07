#pragma once

#include "core/checkout/checkout_settings.h"
#include "core/demo/stand_in.h"
#include "core/outbox/consumers.h"
#include "core/providers/provider_api.h"
#include "core/recording/recorder.h"

namespace paydesk::demo {

/// The shop's own systems on a loopback port. "analytics" goes down every so often, and "fulfilment" chokes on one
/// customer until an operator retries. Checkouts of orders that begin with "SOLD-OUT" are refused, and those with
/// "JAMMED" fail until an operator retries them.
class ShopSystems {
public:
    ShopSystems();

    std::vector<ConsumerSettings> consumers() const;
    CheckoutSettings checkout() const;

private:
    HttpResponse answer(const HttpRequest& request);

    Instant openedAt_;
    std::map<std::string, int> tries_; ///< Of what is made to fail, by its id.
    HttpServer server_;
};

/// Makes the recorder's rarer paths happen, with the real parts.
class Mishaps {
public:
    Mishaps(Connection& database, StandIn* providers, const RecorderOptions& options, std::uint64_t seed);

    Duration step(const std::stop_token& stop);

private:
    Story storyWith(std::string_view type);
    void deliver(const Happening& happening);
    void dieHoldingALease();
    void raceAWebhook(const std::stop_token& stop);

    Connection& database_;
    StandIn& providers_;
    Recorder recorder_;
    Shop shop_;
    std::unique_ptr<ProviderApi> stripe_;
    int turn_ = 0;
};

} // namespace paydesk::demo
