#pragma once

#include "core/checkout/saga.h"
#include "core/demo/stand_in.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/test_consumer.h"

#include <algorithm>
#include <future>
#include <set>

namespace paydesk::test {

/// A database, Stripe's stand-in and the merchant's fulfilment, with a node that is configured for them.
struct Shop {
    explicit Shop(const std::string& checkout = {})
        : service(ledger.database.address(),
                  fmt::format("api_key = '{}'\napi_base = '{}'\n[checkout]\nfulfil_url = '{}'\nsecret = '{}'\n{}",
                              stripe.settings().stripe->apiKey, stripe.settings().stripe->apiBase, fulfilment.url(),
                              TestConsumer::secret, checkout),
                  1) {
        stripe.limitRate(10'000);
    }
    ~Shop() { stripe.intercept({}); }

    OutgoingRequest request(const std::string& key, const json::value& body) const {
        OutgoingRequest request = service.request("/v1/checkouts");
        request.headers.emplace_back("Idempotency-Key", key);
        request.body = json::serialize(body);
        return request;
    }

    /// The answer's JSON, with its status as "http".
    static json::value answerOf(const HttpReply& reply) {
        json::value answer = reply.status == 0 ? json::object{} : parseJson(reply.body);
        answer.as_object()["http"] = reply.status;
        return answer;
    }

    json::value checkOut(const std::string& key, std::string_view method = "pm_card_visa") const {
        return answerOf(HttpClient().send(request(key, {{"amount", 1250},
                                                        {"currency", "USD"},
                                                        {"payment_method", method},
                                                        {"order", key},
                                                        {"return_url", "https://shop.example.com/paid"}})));
    }

    json::value get(const json::value& answer) const {
        return answerOf(service.get("/v1/checkouts/" + JsonView(answer)["id"].requiredText()));
    }

    void deliverWebhooks() {
        for (const json::value& event : stripe.takeStripeEvents())
            service.deliver(event);
    }

    Saga saga(const json::value& answer) {
        return loadSaga(*ledger.database, JsonView(answer)["id"].requiredText()).value();
    }
    std::string state(const json::value& answer) { return std::string(nameOf(saga(answer).status)); }

    /// What Stripe and the merchant have really done.
    std::string deeds() {
        const auto count = [&](const std::string& list) {
            return stripe.askStripe(list + "?limit=100").at("data").as_array().size();
        };
        std::set<std::string> fulfilled;
        for (const auto& one : fulfilment.tries()) {
            if (one.status == 200)
                fulfilled.insert(one.id);
        }
        return fmt::format("{} charged, {} fulfilled, {} refunded", count("/v1/charges"), fulfilled.size(),
                           count("/v1/refunds"));
    }

    Ledger ledger;
    demo::StandIn stripe;
    TestConsumer fulfilment;
    Service service;
};

inline bool isPostTo(const HttpRequest& request, std::string_view end) {
    return request.method == "POST" && request.path.ends_with(end);
}

inline bool hasSecret(const json::value& answer) {
    const std::string text = json::serialize(answer);
    return text.find("secret") != std::string::npos || text.find("redirect_url") != std::string::npos;
}

inline std::string paymentOf(const json::value& answer) {
    return JsonView(answer)["payment"].requiredText();
}

} // namespace paydesk::test
