#pragma once

#include "app/http/query_pool.h"
#include "core/checkout/checkouts.h"

#include <map>

namespace paydesk {

/// `/v1/checkouts`. Its requests wait for Stripe, so they have threads of their own.
class CheckoutRoutes {
public:
    CheckoutRoutes(const DatabaseAddress& database, checkout::SagaContext context);

    void begin(const HttpRequest& request, const HttpServer::Respond& respond);
    void find(std::string id, const HttpServer::Respond& respond);

private:
    void run(std::function<HttpResponse(checkout::Checkouts&)> work, const HttpServer::Respond& respond);

    checkout::SagaContext context_;
    std::mutex mutex_;
    std::map<Connection*, checkout::Checkouts> byThread_;
    QueryPool pool_;
};

} // namespace paydesk
