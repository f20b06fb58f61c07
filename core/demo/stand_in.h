#pragma once

#include "core/demo/store_stand_ins.h"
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

    const AppleSigner& appleSigner() const { return apple_.signer(); }
    const GoogleSigner& googleSigner() const { return google_.signer(); }

    /// Beyond this many in a second, each provider refuses in its own way.
    void limitRate(int requestsPerSecond);
    void learn(const Happening& happening);
    /// What Stripe would send for the requests that it has carried out.
    std::vector<json::value> takeStripeEvents();
    void forgetIdempotencyKeys();
    /// As the customer's browser, or someone in Stripe's dashboard. With a form it is a POST.
    json::value askStripe(const std::string& target, const std::optional<std::string>& form = {});
    void intercept(Interception interception);
    HttpResponse answer(const HttpRequest& request);
    /// "GET /v1/..." for each so far, up to a thousand.
    std::vector<std::string> requests() const;

private:
    void handle(const HttpRequest& request, const HttpServer::Respond& respond);

    mutable std::mutex mutex_;
    StripeStandIn stripe_;
    AppleStandIn apple_;
    GoogleStandIn google_;
    int requestsPerSecond_ = 150;
    std::int64_t second_ = 0;
    int requestsInSecond_ = 0;
    Interception interception_;
    std::vector<std::string> requests_;
    HttpServer server_;
};

} // namespace paydesk::demo
