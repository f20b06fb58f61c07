#include "core/model/lang.h"
#include "core/outbox/sink.h"

#include <QUrl>
#include <amqp.h>
#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <openssl/ssl.h>
#include <utility>

namespace paydesk {
namespace {

using Clock = std::chrono::steady_clock;

constexpr amqp_channel_t channel = 1;
constexpr int heartbeatSeconds = 10;

class BrokerLost : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

amqp_bytes_t bytesOf(const std::string& text) {
    return {text.size(), const_cast<char*>(text.data())};
}

std::string textOf(amqp_bytes_t bytes) {
    return QString::fromUtf8(static_cast<const char*>(bytes.bytes), static_cast<qsizetype>(bytes.len)).toStdString();
}

timeval toTimeval(Duration duration) {
    return {duration / 1s, (duration % 1s).count()};
}

void check(int status) {
    if (status != AMQP_STATUS_OK)
        throw BrokerLost(Lang::tr("RabbitMQ: {}", amqp_error_string2(status)));
}

void throwIfClosing(const amqp_method_t& method) {
    if (method.id == AMQP_CHANNEL_CLOSE_METHOD)
        throw BrokerLost("RabbitMQ: " + textOf(static_cast<const amqp_channel_close_t*>(method.decoded)->reply_text));
    if (method.id == AMQP_CONNECTION_CLOSE_METHOD)
        throw BrokerLost("RabbitMQ: " +
                         textOf(static_cast<const amqp_connection_close_t*>(method.decoded)->reply_text));
}

void check(const amqp_rpc_reply_t& reply) {
    if (reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION)
        check(reply.library_error);
    if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION)
        throwIfClosing(reply.reply);
}

/// Publishes persistent, mandatory messages, each of which counts once the broker confirms it.
class AmqpSink final : public Sink {
public:
    explicit AmqpSink(ConsumerSettings consumer) : consumer_(std::move(consumer)) {}

    void start(std::int64_t tag, const Envelope& envelope) override {
        unconfirmed_.emplace(++published_, Published{tag, envelope.id, Clock::now() + consumer_.timeout});
        guarded([&] {
            if (!connection_)
                connect();
            amqp_basic_properties_t properties{};
            properties._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG |
                                AMQP_BASIC_MESSAGE_ID_FLAG | AMQP_BASIC_TYPE_FLAG;
            properties.content_type = amqp_cstring_bytes("application/cloudevents+json");
            properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
            properties.message_id = bytesOf(envelope.id);
            properties.type = bytesOf(envelope.type);
            check(amqp_basic_publish(connection_.get(), channel, bytesOf(consumer_.exchange), bytesOf(envelope.type), 1,
                                     0, &properties, bytesOf(envelope.body)));
        });
    }

    std::vector<SendResult> wait(Duration longest) override {
        guarded([&] {
            // Reading also sends the heartbeats of an idle connection.
            while (connection_ && readFrame(results_.empty() && !unconfirmed_.empty() ? longest : Duration{})) {
            }
            if (!unconfirmed_.empty() && unconfirmed_.begin()->second.deadline < Clock::now())
                throw BrokerLost(Lang::tr("RabbitMQ confirmed nothing in time"));
        });
        return std::exchange(results_, {});
    }

    /// One message finds out whether the broker is there, before the rest wait for it too.
    std::size_t window() const override { return connection_ ? 256 : results_.empty() ? 1 : 0; }

private:
    struct Published {
        std::int64_t tag = 0;
        std::string id;
        Clock::time_point deadline;
        bool wasReturned = false;
    };

    void guarded(const std::function<void()>& work) {
        try {
            work();
        } catch (const BrokerLost& error) {
            for (const auto& [number, message] : std::exchange(unconfirmed_, {}))
                results_.push_back({message.tag, SendOutcome::Unavailable, error.what()});
            connection_.reset();
            published_ = 0;
        }
    }

    void connect() {
        const QUrl url(QString::fromStdString(consumer_.url));
        const bool isSecure = url.scheme() == "amqps";
        connection_.reset(amqp_new_connection());
        amqp_connection_state_t connection = connection_.get();
        amqp_socket_t* socket = isSecure ? amqp_ssl_socket_new(connection) : amqp_tcp_socket_new(connection);
        if (isSecure)
            SSL_CTX_set_default_verify_paths(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket)));
        const timeval limit = toTimeval(std::min<Duration>(consumer_.timeout, 5s));
        check(amqp_set_handshake_timeout(connection, &limit));
        check(amqp_set_rpc_timeout(connection, &limit));
        check(amqp_socket_open_noblock(socket, url.host().toUtf8(), url.port(isSecure ? 5671 : 5672), &limit));
        const auto orElse = [](const QString& text, const char* fallback) {
            return text.isEmpty() ? fallback : text.toStdString();
        };
        check(amqp_login(connection, orElse(url.path().mid(1), "/").c_str(), 0, AMQP_DEFAULT_FRAME_SIZE,
                         heartbeatSeconds, AMQP_SASL_METHOD_PLAIN, orElse(url.userName(), "guest").c_str(),
                         orElse(url.password(), "guest").c_str()));
        amqp_channel_open(connection, channel);
        check(amqp_get_rpc_reply(connection));
        amqp_confirm_select(connection, channel);
        check(amqp_get_rpc_reply(connection));
    }

    bool readFrame(Duration longest) {
        amqp_maybe_release_buffers(connection_.get());
        amqp_frame_t frame{};
        const timeval limit = toTimeval(longest);
        const int status = amqp_simple_wait_frame_noblock(connection_.get(), &frame, &limit);
        if (status == AMQP_STATUS_TIMEOUT)
            return false;
        check(status);
        if (frame.frame_type == AMQP_FRAME_HEADER) {
            // Only a returned message has one here, and it comes before its confirmation.
            const std::string id =
                textOf(static_cast<const amqp_basic_properties_t*>(frame.payload.properties.decoded)->message_id);
            for (auto& [number, message] : unconfirmed_)
                message.wasReturned = message.wasReturned || message.id == id;
        } else if (frame.frame_type == AMQP_FRAME_METHOD) {
            const amqp_method_t& method = frame.payload.method;
            throwIfClosing(method);
            if (method.id == AMQP_BASIC_ACK_METHOD)
                confirm(*static_cast<const amqp_basic_ack_t*>(method.decoded), true);
            else if (method.id == AMQP_BASIC_NACK_METHOD)
                confirm(*static_cast<const amqp_basic_nack_t*>(method.decoded), false);
        }
        return true;
    }

    template <class Answer> void confirm(const Answer& answer, bool isTaken) {
        const auto first = answer.multiple != 0 ? unconfirmed_.begin() : unconfirmed_.lower_bound(answer.delivery_tag);
        const auto end = unconfirmed_.upper_bound(answer.delivery_tag);
        for (auto place = first; place != end; ++place) {
            const Published& message = place->second;
            if (!isTaken)
                results_.push_back({message.tag, SendOutcome::Unavailable,
                                    Lang::tr("RabbitMQ did not take the message; a queue may be full")});
            else if (message.wasReturned)
                results_.push_back({message.tag, SendOutcome::Rejected,
                                    Lang::tr("Unroutable: no queue is bound to the exchange for this type")});
            else
                results_.push_back({message.tag});
        }
        unconfirmed_.erase(first, end);
    }

    ConsumerSettings consumer_;
    std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> connection_{nullptr,
                                                                                              amqp_destroy_connection};
    std::uint64_t published_ = 0;
    std::map<std::uint64_t, Published> unconfirmed_;
    std::vector<SendResult> results_;
};

} // namespace

std::unique_ptr<Sink> makeAmqpSink(const ConsumerSettings& consumer) {
    return std::make_unique<AmqpSink>(consumer);
}

} // namespace paydesk
