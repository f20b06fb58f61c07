#pragma once

#include "core/base/json.h"
#include "core/demo/story.h"
#include "core/net/http_server.h"

#include <map>
#include <utility>

namespace paydesk::demo {

/// The part of Stripe's API that Paydesk calls.
class StripeStandIn {
public:
    static constexpr std::string_view apiKey = "sk_test_stand_in";

    /// An event, or a bare object. It becomes that object's present state.
    void learn(const json::value& payload);
    HttpResponse answer(const HttpRequest& request);
    static HttpResponse tooManyRequests();
    static HttpResponse failure(int status, std::string_view code);

    /// The events of what has been asked of it since the last call, for someone to deliver.
    std::vector<json::value> takeEvents() { return std::exchange(unsent_, {}); }
    /// As Stripe may after a day.
    void forgetIdempotencyKeys() { answered_.clear(); }

private:
    using Form = std::map<std::string, std::string>;

    HttpResponse answerPost(const HttpRequest& request);
    HttpResponse carryOut(std::string_view path, const Form& form);
    HttpResponse createIntent(const Form& form);
    HttpResponse confirm(json::object intent, const Form& form);
    HttpResponse createRefund(const Form& form);
    json::object make(std::string_view prefix, std::string_view kind, const Form& form, json::object members);
    HttpResponse announce(std::string_view type, const json::object& object);

    using Objects = std::map<std::string, json::object, std::less<>>;

    const json::object* find(std::string_view kind, std::string_view id) const;
    json::object shown(json::object object, bool expandsCharge) const;

    std::map<std::string, Objects, std::less<>> byKind_;
    std::multimap<std::int64_t, std::string> events_;
    std::vector<json::value> unsent_;
    /// By idempotency key: the request and its answer.
    std::map<std::string, std::pair<std::string, HttpResponse>> answered_;
    Dice dice_{std::random_device()()};
};

} // namespace paydesk::demo
