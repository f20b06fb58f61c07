#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/net/http_client.h"
#include "core/outbox/sink.h"

#include <QString>
#include <fmt/format.h>

namespace paydesk {
namespace {

SendOutcome outcomeOf(const HttpReply& reply) {
    if (reply.isSuccess())
        return SendOutcome::Accepted;
    if (reply.status == 0)
        return reply.wasSent ? SendOutcome::Failed : SendOutcome::Unavailable;
    // These speak of the address, the secret or the load, and would meet any other message too.
    if (reply.status < 400 || isOneOf(reply.status, 401, 403, 404, 405, 407, 408, 410, 429, 502, 503, 504))
        return SendOutcome::Unavailable;
    return reply.status < 500 ? SendOutcome::Rejected : SendOutcome::Failed;
}

std::string errorOf(const HttpReply& reply) {
    if (reply.status == 0)
        return reply.failure;
    const QString said = QString::fromStdString(reply.body).replace(QChar::Null, ' ').simplified().left(200);
    return fmt::format("HTTP {}{}{}", reply.status, said.isEmpty() ? "" : ": ", said.toStdString());
}

class HttpSink final : public Sink {
public:
    explicit HttpSink(ConsumerSettings consumer) : consumer_(std::move(consumer)) {}

    void start(std::int64_t tag, const Envelope& envelope) override {
        client_.start(tag, signedRequest(consumer_.url, consumer_.key, envelope.id, "application/cloudevents+json",
                                         envelope.body, consumer_.timeout));
    }

    std::vector<SendResult> wait(Duration longest) override {
        std::vector<SendResult> results;
        for (const auto& [tag, reply] : client_.wait(longest))
            results.push_back(reply.isSuccess()
                                  ? SendResult{tag}
                                  : SendResult{tag, outcomeOf(reply), errorOf(reply), reply.retryAfter(systemNow())});
        return results;
    }

    std::size_t window() const override { return static_cast<std::size_t>(consumer_.concurrency); }

private:
    ConsumerSettings consumer_;
    HttpClient client_;
};

} // namespace

std::unique_ptr<Sink> makeHttpSink(const ConsumerSettings& consumer) {
    return std::make_unique<HttpSink>(consumer);
}

OutgoingRequest signedRequest(const std::string& url, std::string_view key, const std::string& id,
                              const char* contentType, const std::string& body, Duration timeout) {
    const std::int64_t seconds = toSeconds(systemNow());
    return {url,
            {{"Content-Type", contentType},
             {"webhook-id", id},
             {"webhook-timestamp", std::to_string(seconds)},
             {"webhook-signature", signWebhook(key, id, seconds, body)}},
            body,
            timeout,
            64U << 10U};
}

std::string signWebhook(std::string_view key, std::string_view id, std::int64_t seconds, std::string_view body) {
    return "v1," + QByteArray::fromStdString(hmacSha256(key, fmt::format("{}.{}.", id, seconds), body))
                       .toBase64()
                       .toStdString();
}

} // namespace paydesk
