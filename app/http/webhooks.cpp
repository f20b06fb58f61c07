#include "app/http/webhooks.h"

#include "core/base/clock.h"
#include "core/model/lang.h"

#include <spdlog/spdlog.h>
#include <utility>

namespace paydesk {
namespace {

/// Anyone can send a forged webhook, and must not be able to make the database work for it.
constexpr int mostRejectionsKeptPerSecond = 20;

HttpResponse cannotStore() {
    HttpResponse response = errorResponse(503, Lang::tr("cannot store this now; send it again"));
    response.headers = {{"Retry-After", "5"}};
    return response;
}

Delivery prepare(Provider provider, const WebhookRequest& request, Authentic authentic) {
    try {
        json::value payload = authentic.unpacked ? std::move(*authentic.unpacked) : parseJson(request.body);
        return prepareDelivery(provider, Source::Webhook, std::move(payload), authentic.verification, request.now);
    } catch (const TooDeepError& error) {
        throw NotAuthentic(Lang::tr("Refused: {}.", error.what()));
    } catch (const InputError& error) {
        return prepareUnreadable(provider, request.body, error.what(), authentic.verification, request.now);
    }
}

} // namespace

Webhooks::Webhooks(const Settings& settings, const RecorderOptions& recording)
    : verifiers_(makeVerifiers(settings.providers)), intake_(settings.database, recording) {
    waiting_.setMaxThreadCount(1);
}

void Webhooks::receive(Provider provider, const HttpRequest& request, const HttpServer::Respond& respond) {
    try {
        verifyAndStore(provider, {request.header, request.body, systemNow()}, respond);
    } catch (const MustWait&) {
        verifyElsewhere(provider, request, respond);
    }
}

void Webhooks::verifyAndStore(Provider provider, const WebhookRequest& request, const HttpServer::Respond& respond) {
    try {
        const auto acknowledge = [respond](const Receipt* receipt) {
            respond(receipt != nullptr
                        ? HttpResponse{200, fmt::format(R"({{"verdict":"{}"}})", nameOf(receipt->verdict))}
                        : cannotStore());
        };
        if (!intake_.submit(prepare(provider, request, verifiers_.at(provider)(request)), acknowledge))
            respond(cannotStore());
    } catch (const NotAuthentic& error) {
        reject(provider, error.what(), respond);
    } catch (const CannotVerify& error) {
        spdlog::warn("{} cannot be verified, answering 503: {}", nameOf(provider), error.what());
        respond(cannotStore());
    }
}

void Webhooks::verifyElsewhere(Provider provider, const HttpRequest& request, const HttpServer::Respond& respond) {
    constexpr std::size_t mostBytesWaiting = 4U << 20U;
    if (bytesWaiting_ > mostBytesWaiting) {
        respond(cannotStore());
        return;
    }
    bytesWaiting_ += request.body.size();
    waiting_.start([this, provider, respond, body = std::string(request.body),
                    authorization = std::string(request.header("Authorization"))] {
        try {
            const auto header = [&](std::string_view name) {
                return name == "Authorization" ? std::string_view(authorization) : std::string_view();
            };
            verifyAndStore(provider, {header, body, systemNow(), true}, respond);
        } catch (const std::exception& error) {
            spdlog::error("a webhook failed: {}", error.what());
            respond(cannotStore());
        }
        bytesWaiting_ -= body.size();
    });
}

void Webhooks::reject(Provider provider, const std::string& why, const HttpServer::Respond& respond) {
    const Instant now = systemNow();
    const std::scoped_lock lock(mutex_);
    if (std::exchange(rejectionSecond_, toSeconds(now)) != toSeconds(now))
        rejectionsInSecond_ = 0;
    const auto refuse = [respond, why](const Receipt* /*receipt*/) { respond(errorResponse(400, why)); };
    if (++rejectionsInSecond_ > mostRejectionsKeptPerSecond ||
        !intake_.submit(prepareRejection(provider, why, now), refuse))
        refuse(nullptr);
}

} // namespace paydesk
