#pragma once

#include "core/net/http_server.h"
#include "core/node/settings.h"
#include "core/providers/webhook.h"
#include "core/recording/intake.h"

#include <QThreadPool>
#include <atomic>
#include <mutex>

namespace paydesk {

/// Verifies webhooks, and answers each once it is durable.
class Webhooks {
public:
    Webhooks(const Settings& settings, const RecorderOptions& recording);

    bool takes(Provider provider) const { return verifiers_.contains(provider); }
    bool takesAny() const { return !verifiers_.empty(); }
    bool isReady() const { return intake_.isHealthy(); }

    /// On the server's thread.
    void receive(Provider provider, const HttpRequest& request, const HttpServer::Respond& respond);

private:
    void verifyAndStore(Provider provider, const WebhookRequest& request, const HttpServer::Respond& respond);
    void verifyElsewhere(Provider provider, const HttpRequest& request, const HttpServer::Respond& respond);
    void reject(Provider provider, const std::string& why, const HttpServer::Respond& respond);

    std::map<Provider, Verifier> verifiers_;
    std::mutex mutex_;
    std::int64_t rejectionSecond_ = 0;
    int rejectionsInSecond_ = 0;
    std::atomic<std::size_t> bytesWaiting_ = 0;
    Intake intake_;
    QThreadPool waiting_;
};

} // namespace paydesk
