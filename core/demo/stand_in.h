#pragma once

#include "core/demo/story.h"
#include "core/demo/stripe_stand_in.h"
#include "core/providers/provider_settings.h"

#include <mutex>

namespace paydesk::demo {

/// The providers' APIs on a loopback port, answering from what it has been told.
class StandIn {
public:
    /// Sees each request first, on the stand-in's thread. If it returns true, answering is up to it: at once with a
    /// fault, later, or through `answer`.
    using Interception = std::function<bool(const HttpRequest&, const HttpServer::Respond&)>;

    StandIn();

    /// Credentials that it accepts, and its address for every provider.
    ProviderSettings settings() const;

    void learn(const Happening& happening);
    void intercept(Interception interception);
    HttpResponse answer(const HttpRequest& request);
    /// "GET /v1/..." for each so far, up to a thousand.
    std::vector<std::string> requests() const;

private:
    void handle(const HttpRequest& request, const HttpServer::Respond& respond);

    mutable std::mutex mutex_;
    StripeStandIn stripe_;
    Interception interception_;
    std::vector<std::string> requests_;
    HttpServer server_;
};

} // namespace paydesk::demo
