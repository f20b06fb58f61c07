#include "core/demo/stand_in.h"

#include <fmt/format.h>

namespace paydesk::demo {

StandIn::StandIn()
    : server_("127.0.0.1", 0,
              [this](const HttpRequest& request, const HttpServer::Respond& respond) { handle(request, respond); }) {}

ProviderSettings StandIn::settings() const {
    const std::string base = fmt::format("http://127.0.0.1:{}", server_.port());
    return {.stripe = StripeSettings{{"whsec_stand_in"}, std::string(StripeStandIn::apiKey), base}};
}

void StandIn::learn(const Happening& happening) {
    const std::scoped_lock lock(mutex_);
    stripe_.learn(happening.payload);
}

void StandIn::intercept(Interception interception) {
    const std::scoped_lock lock(mutex_);
    interception_ = std::move(interception);
}

HttpResponse StandIn::answer(const HttpRequest& request) {
    const std::scoped_lock lock(mutex_);
    return stripe_.answer(request);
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
