#include "app/http/checkout_routes.h"

#include "core/base/errors.h"
#include "core/model/lang.h"

namespace paydesk {
namespace {

using namespace checkout;

constexpr int checkoutsAtOnce = 16;

int statusFor(const CheckoutAnswer& answer) {
    if (const auto* none = std::get_if<NoPayment>(&answer.payment))
        return none->isOurFault ? 502 : 400;
    return std::holds_alternative<UnknownPayment>(answer.payment) ? 202 : 200;
}

HttpResponse responseFor(int status, const CheckoutAnswer& answer) {
    return {status, json::serialize(toJson(answer)), {{"Cache-Control", "no-store"}}};
}

} // namespace

CheckoutRoutes::CheckoutRoutes(const DatabaseAddress& database, SagaContext context)
    : context_(std::move(context)), pool_(database, checkoutsAtOnce, 256) {}

void CheckoutRoutes::begin(const HttpRequest& request, const HttpServer::Respond& respond) {
    try {
        run(
            [key = readKey(request.header("Idempotency-Key")), order = readOrder(request.body)](Checkouts& checkouts) {
                const CheckoutAnswer answer = checkouts.begin(key, order);
                return responseFor(statusFor(answer), answer);
            },
            respond);
    } catch (const InputError& error) {
        respond(errorResponse(400, error.what()));
    }
}

void CheckoutRoutes::find(std::string id, const HttpServer::Respond& respond) {
    run(
        [id = std::move(id)](Checkouts& checkouts) {
            const auto answer = checkouts.find(id);
            return answer ? responseFor(200, *answer) : errorResponse(404, Lang::tr("there is no such checkout"));
        },
        respond);
}

void CheckoutRoutes::run(std::function<HttpResponse(Checkouts&)> work, const HttpServer::Respond& respond) {
    pool_.run(
        [this, work = std::move(work)](Connection& database) {
            std::unique_lock lock(mutex_);
            Checkouts& checkouts = byThread_.try_emplace(&database, database, context_).first->second;
            lock.unlock();
            try {
                return work(checkouts);
            } catch (const KeyReused&) {
                return errorResponse(422, Lang::tr("this Idempotency-Key was first used with another body"));
            } catch (const ApiError& error) {
                return errorResponse(503, Lang::tr("{}; send the same request again", error.what()));
            }
        },
        respond);
}

} // namespace paydesk
