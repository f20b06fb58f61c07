#pragma once

#include "app/http/checkout_routes.h"
#include "app/http/query_pool.h"
#include "app/http/webhooks.h"
#include "core/node/settings.h"
#include "core/node/workers.h"

namespace paydesk {

/// Everything that `paydesk serve` answers.
class Routes {
public:
    Routes(const Settings& settings, const Workers& workers);

    void handle(const HttpRequest& request, const HttpServer::Respond& respond);
    bool takesWebhooks() const { return webhooks_.takesAny(); }

private:
    void handleApi(const HttpRequest& request, const HttpServer::Respond& respond);

    void handleCheckouts(const HttpRequest& request, const std::vector<std::string>& path,
                         const HttpServer::Respond& respond);

    std::string authorization_;
    Webhooks webhooks_;
    std::optional<CheckoutRoutes> checkouts_;
    QueryPool queries_;
    QueryPool scrapes_; ///< They need no token, so they must not crowd out the API.
};

} // namespace paydesk
