#include "core/demo/stand_in.h"

#include "core/base/clock.h"

#include <fmt/format.h>
#include <utility>

namespace paydesk::demo {

StandIn::StandIn()
    : server_("127.0.0.1", 0,
              [this](const HttpRequest& request, const HttpServer::Respond& respond) { handle(request, respond); }) {}

ProviderSettings StandIn::settings() const {
    const std::string base = fmt::format("http://127.0.0.1:{}", server_.port());
    return {.stripe = StripeSettings{{"whsec_stand_in"}, std::string(StripeStandIn::apiKey), base},
            .apple = apple_.settings(base),
            .google = google_.settings(base)};
}

void StandIn::learn(const Happening& happening) {
    const std::scoped_lock lock(mutex_);
    if (happening.provider == Provider::Stripe)
        stripe_.learn(happening.payload);
    else if (happening.provider == Provider::Apple)
        apple_.learn(happening.payload);
    else
        google_.learn(JsonView(happening.answer.value())["objects"].elements().front());
}

void StandIn::limitRate(int requestsPerSecond) {
    const std::scoped_lock lock(mutex_);
    requestsPerSecond_ = requestsPerSecond;
}

std::vector<json::value> StandIn::takeStripeEvents() {
    const std::scoped_lock lock(mutex_);
    return stripe_.takeEvents();
}

void StandIn::forgetIdempotencyKeys() {
    const std::scoped_lock lock(mutex_);
    stripe_.forgetIdempotencyKeys();
}

json::value StandIn::askStripe(const std::string& target, const std::optional<std::string>& form) {
    const std::string authorization = fmt::format("Bearer {}", StripeStandIn::apiKey);
    const std::size_t mark = std::min(target.find('?'), target.size());
    const std::string_view whole = target;
    const std::scoped_lock lock(mutex_);
    return parseJson(stripe_
                         .answer({form ? "POST" : "GET", whole.substr(0, mark),
                                  whole.substr(std::min(mark + 1, whole.size())), form.value_or(""),
                                  [&](std::string_view name) {
                                      return name == "Authorization" ? std::string_view(authorization) : "";
                                  }})
                         .body);
}

void StandIn::intercept(Interception interception) {
    const std::scoped_lock lock(mutex_);
    interception_ = std::move(interception);
}

HttpResponse StandIn::answer(const HttpRequest& request) {
    const std::scoped_lock lock(mutex_);
    if (const std::int64_t second = toSeconds(systemNow()); std::exchange(second_, second) != second)
        requestsInSecond_ = 0;
    const bool isTooMany = ++requestsInSecond_ > requestsPerSecond_;
    if (request.path.starts_with("/v1/"))
        return isTooMany ? StripeStandIn::tooManyRequests() : stripe_.answer(request);
    if (request.path.starts_with("/inApps/"))
        return isTooMany ? AppleStandIn::tooManyRequests() : apple_.answer(request);
    return isTooMany ? GoogleStandIn::tooManyRequests() : google_.answer(request);
}

std::vector<std::string> StandIn::requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
}

void StandIn::handle(const HttpRequest& request, const HttpServer::Respond& respond) {
    Interception interception;
    {
        const std::scoped_lock lock(mutex_);
        interception = interception_;
        if (requests_.size() < 1000)
            requests_.push_back(fmt::format("{} {}{}{}", request.method, request.path, request.query.empty() ? "" : "?",
                                            request.query));
    }
    if (!interception || !interception(request, respond))
        respond(answer(request));
}

} // namespace paydesk::demo
