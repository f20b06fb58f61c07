#include "core/demo/mishaps.h"

#include "core/base/clock.h"
#include "core/demo/complaints.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk::demo {
namespace {

constexpr int triesBeforeParking = 4;

bool isOfType(const Happening& happening, std::string_view type) {
    return JsonView(happening.payload)["type"].is(type);
}

RecordKey paymentOf(const Story& story) {
    return story.endings.back().key;
}

} // namespace

ShopSystems::ShopSystems()
    : openedAt_(systemNow()),
      server_("127.0.0.1", 0,
              [this](const HttpRequest& request, const HttpServer::Respond& respond) { respond(answer(request)); }) {}

std::vector<ConsumerSettings> ShopSystems::consumers() const {
    const auto consumer = [&](const char* name, const char* types) {
        return ConsumerSettings{.name = name,
                                .url = fmt::format("http://127.0.0.1:{}/{}", server_.port(), name),
                                .key = "the demo's key",
                                .types = {types},
                                .attempts = triesBeforeParking,
                                .firstRetry = 500ms};
    };
    return {consumer("analytics", "*"), consumer("fulfilment", "payment.*")};
}

HttpResponse ShopSystems::answer(const HttpRequest& request) {
    const Instant now = systemNow();
    if (request.path == "/analytics") {
        const Duration inCycle = (now - openedAt_) % 150s;
        return inCycle > 10s && inCycle < 35s ? errorResponse(503, "the warehouse is restarting") : HttpResponse{};
    }
    const auto holds = [&](std::string_view text) { return request.body.find(text) != std::string_view::npos; };
    const bool isCheckout = request.path == "/fulfil";
    if (isCheckout && holds("SOLD-OUT"))
        return errorResponse(422, "it is sold out");
    if (!holds(isCheckout ? "JAMMED" : chokingCustomer) ||
        ++tries_[std::string(request.header("webhook-id"))] > triesBeforeParking)
        return {};
    return isCheckout ? errorResponse(500, "the label printer is jammed")
                      : errorResponse(422, "no shipping address for this order");
}

CheckoutSettings ShopSystems::checkout() const {
    return {fmt::format("http://127.0.0.1:{}/fulfil", server_.port()), "the demo's key", 45s, 200ms,
            triesBeforeParking};
}

Mishaps::Mishaps(Connection& database, StandIn* providers, const RecorderOptions& options, std::uint64_t seed)
    : database_(database), providers_(*providers), recorder_(database, options), shop_(seed, 600),
      stripe_(makeApi(Provider::Stripe, providers->settings())) {}

Duration Mishaps::step(const std::stop_token& stop) {
    if (turn_++ % 4 == 0)
        dieHoldingALease();
    raceAWebhook(stop);
    return 12s;
}

/// A Stripe sale that has just ended, and has such an event.
Story Mishaps::storyWith(std::string_view type) {
    while (true) {
        Story story = shop_.tell(systemNow() - 5min, lastInstant, 1s);
        if (paymentOf(story).kind == Kind::Payment &&
            std::ranges::any_of(story.happenings, [&](const Happening& one) { return isOfType(one, type); }))
            return story;
    }
}

void Mishaps::deliver(const Happening& happening) {
    recorder_.record(std::array{
        prepareDelivery(happening.provider, Source::Webhook, happening.payload, "made up by the demo", systemNow())});
}

/// A refund's own event is lost, so its payment wants a look-up. The worker that takes it never comes back.
void Mishaps::dieHoldingALease() {
    const Story story = storyWith("refund.created");
    for (const Happening& happening : story.happenings) {
        providers_.learn(happening);
        if (!isOfType(happening, "refund.created"))
            deliver(happening);
        if (isOfType(happening, "charge.refunded"))
            acquireLease(database_, toString(paymentOf(story)), "shop-2:4711 look-up", 8s);
    }
    deliver(story.happenings.back());
    // As after a failed call: the lease is stale for a while before the look-up is due again and is taken over.
    database_.execute("UPDATE lookups SET due_at = {now} + ? WHERE resource = ?",
                      {Duration(35s), toString(paymentOf(story))});
}

/// A writer asks Stripe about a payment, and the payment's webhook is recorded before the answer is.
void Mishaps::raceAWebhook(const std::stop_token& stop) {
    const Story story = storyWith("payment_intent.succeeded");
    providers_.learn(story.happenings.front());
    const Instant askedAt = story.happenings.front().at;
    json::value answer = wrapAnswer(askedAt, stripe_->fetch(paymentOf(story), stop));
    for (const Happening& happening : story.happenings) {
        providers_.learn(happening);
        deliver(happening);
    }
    recorder_.recordTogether(std::array{prepareDelivery(Provider::Stripe, Source::Resync, std::move(answer),
                                                        "fetched from the API", systemNow())},
                             {.seen = SeenVersion{paymentOf(story), 0}});
}

} // namespace paydesk::demo
