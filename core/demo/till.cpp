#include "core/demo/till.h"

#include "core/base/clock.h"

#include <fmt/format.h>

namespace paydesk::demo {
namespace {

void deliverEvents(StandIn& providers, Recorder& recorder) {
    std::vector<Delivery> deliveries;
    for (json::value& event : providers.takeStripeEvents())
        deliveries.push_back(
            prepareDelivery(Provider::Stripe, Source::Webhook, std::move(event), "made up by the demo", systemNow()));
    if (!deliveries.empty())
        recorder.record(deliveries);
}

} // namespace

Till::Till(Connection& database, StandIn* providers, const checkout::SagaContext& context, std::uint64_t seed)
    : address_(database.address()), providers_(*providers), recorder_(database, context.recording),
      checkouts_(database, context), dice_(seed) {}

Duration Till::step(const std::stop_token& /*stop*/) {
    deliverEvents(providers_, recorder_);
    if (systemNow() >= nextAt_)
        ringUp();
    return 100ms;
}

void Till::ringUp() {
    // The first few come at once and show every ending.
    constexpr std::array<std::pair<const char*, const char*>, 5> kinds{{{"JAMMED", "pm_card_visa"},
                                                                        {"ORD", "pm_card_visa"},
                                                                        {"SOLD-OUT", "pm_card_visa"},
                                                                        {"ORD", "pm_card_chargeDeclined"},
                                                                        {"ORD", "pm_card_threeDSecure2Required"}}};
    const auto& [prefix, method] = kinds.at(turn_ < kinds.size() ? turn_
                                            : dice_.percent(70)  ? 1
                                                                 : static_cast<std::size_t>(dice_.between(2, 4)));
    nextAt_ = systemNow() + (++turn_ < kinds.size() ? 0s : 8s);
    if (turn_ % 2 == 0) {
        providers_.intercept([providers = &providers_, address = address_](const HttpRequest& request,
                                                                           const HttpServer::Respond& respond) {
            if (request.method != "POST" || request.path != "/v1/payment_intents")
                return false;
            HttpResponse answer = providers->answer(request);
            Connection database(address);
            Recorder recorder(database, {});
            deliverEvents(*providers, recorder);
            respond(std::move(answer));
            return true;
        });
    }
    checkouts_.begin(dice_.uuid(), {.amount = {pickGoods(dice_).cents, Currency::parse("USD").value()},
                                    .paymentMethod = method,
                                    .returnUrl = "https://shop.example.com/paid",
                                    .reference = fmt::format("{}-{}", prefix, dice_.between(100'000, 999'999))});
    providers_.intercept({});
}

} // namespace paydesk::demo
