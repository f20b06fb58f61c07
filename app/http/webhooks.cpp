#include "app/http/webhooks.h"

#include "core/base/clock.h"
#include "core/providers/stripe/signature.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

/// Anyone can send a forged webhook, and must not be able to make the database work for it.
constexpr int mostRejectionsKeptPerSecond = 20;

HttpResponse cannotStore() {
    HttpResponse response = errorResponse(503, "cannot store this now; send it again");
    response.headers = {{"Retry-After", "5"}};
    return response;
}

Delivery prepare(Provider provider, const WebhookRequest& request, Authentic authentic) {
    try {
        json::value payload = authentic.unpacked ? std::move(*authentic.unpacked) : parseJson(request.body);
        return prepareDelivery(provider, Source::Webhook, std::move(payload), authentic.verification, request.now);
    } catch (const TooDeepError& error) {
        throw NotAuthentic(fmt::format("Refused: {}.", error.what()));
    } catch (const InputError& error) {
        return prepareUnreadable(provider, request.body, error.what(), authentic.verification, request.now);
    }
}

} // namespace

Webhooks::Webhooks(const Settings& settings, const RecorderOptions& recording) : intake_(settings.database, recording) {
    if (const auto& stripe = settings.providers.stripe)
        verifiers_.emplace(Provider::Stripe, stripe::makeVerifier(stripe->webhookSecrets));
}

void Webhooks::receive(Provider provider, const HttpRequest& request, const HttpServer::Respond& respond) {
    const WebhookRequest webhook{request.header, request.body, systemNow()};
    try {
        const auto acknowledge = [respond](const Receipt* receipt) {
            respond(receipt != nullptr
                        ? HttpResponse{200, fmt::format(R"({{"verdict":"{}"}})", nameOf(receipt->verdict))}
                        : cannotStore());
        };
        if (!intake_.submit(prepare(provider, webhook, verifiers_.at(provider)(webhook)), acknowledge))
            respond(cannotStore());
    } catch (const NotAuthentic& error) {
        reject(provider, error.what(), respond);
    }
}

void Webhooks::reject(Provider provider, const std::string& why, const HttpServer::Respond& respond) {
    const Instant now = systemNow();
    if (std::exchange(rejectionSecond_, toSeconds(now)) != toSeconds(now))
        rejectionsInSecond_ = 0;
    const auto refuse = [respond, why](const Receipt* /*receipt*/) { respond(errorResponse(400, why)); };
    if (++rejectionsInSecond_ > mostRejectionsKeptPerSecond ||
        !intake_.submit(prepareRejection(provider, why, now), refuse))
        refuse(nullptr);
}

} // namespace paydesk
