#pragma once

#include "core/base/json.h"
#include "core/net/http_server.h"

#include <map>

namespace paydesk::demo {

/// The part of Stripe's API that Paydesk calls.
class StripeStandIn {
public:
    static constexpr std::string_view apiKey = "sk_test_stand_in";

    /// An event, or a bare object. It becomes that object's present state.
    void learn(const json::value& payload);
    HttpResponse answer(const HttpRequest& request) const;
    static HttpResponse tooManyRequests();

private:
    using Objects = std::map<std::string, json::object, std::less<>>;

    const json::object* find(std::string_view kind, std::string_view id) const;
    json::object shown(json::object object, bool expandsCharge) const;

    std::map<std::string, Objects, std::less<>> byKind_;
    std::multimap<std::int64_t, std::string> events_;
};

} // namespace paydesk::demo
