#pragma once

#include "core/net/http_client.h"
#include "core/outbox/consumers.h"

namespace paydesk {

struct Envelope {
    std::string id;
    std::string type;
    std::string body; ///< The CloudEvent.
};

enum class SendOutcome : std::uint8_t {
    Accepted,
    Rejected,    ///< The consumer will not have this message.
    Failed,      ///< It broke or hung, whether for this message or for all.
    Unavailable, ///< It takes no message at all just now.
};

struct SendResult {
    std::int64_t tag = 0;
    SendOutcome outcome{};
    std::string error;
    std::optional<Duration> retryAfter;
};

/// Where one consumer's messages go, several at a time. Every message that is started gets a result.
class Sink {
public:
    virtual ~Sink() = default;

    virtual void start(std::int64_t tag, const Envelope& envelope) = 0;
    /// Returns as soon as there is any result, and at once if nothing is under way.
    virtual std::vector<SendResult> wait(Duration longest) = 0;
    /// How many may be under way.
    virtual std::size_t window() const = 0;
};

std::unique_ptr<Sink> makeHttpSink(const ConsumerSettings& consumer);
std::unique_ptr<Sink> makeAmqpSink(const ConsumerSettings& consumer);

/// A POST with the headers of Standard Webhooks.
OutgoingRequest signedRequest(const std::string& url, std::string_view key, const std::string& id,
                              const char* contentType, const std::string& body, Duration timeout);
/// The `webhook-signature` of Standard Webhooks.
std::string signWebhook(std::string_view key, std::string_view id, std::int64_t seconds, std::string_view body);

} // namespace paydesk
