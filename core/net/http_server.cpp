#include "core/net/http_server.h"

#include "core/base/json.h"
#include "core/model/lang.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

namespace paydesk {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

namespace {

constexpr std::size_t headerBytes = 16U << 10U;
/// Ordinary webhooks are smaller than this, and never wait for room. Larger bodies share a budget.
constexpr std::size_t smallBodyBytes = 24U << 10U;
constexpr std::size_t largeBodiesBytes = 24U << 20U;

} // namespace

HttpResponse errorResponse(int status, std::string_view message) {
    return {status, json::serialize(json::object{{"error", message}})};
}

class HttpServer::Listener {
public:
    Listener(const std::string& host, std::uint16_t listenPort, Handler onRequest, HttpLimits given);
    void drain();

    Handler handler;
    HttpLimits limits;
    std::set<Session*> sessions;
    std::size_t largeBytesInUse = 0;
    std::int64_t seconds = 0; ///< Deadlines are counted in these, since a timer for each request would cost more.
    bool isDraining = false;
    std::uint16_t port = 0;
    asio::io_context io{1};

private:
    void accept();
    void tick();
    void makeRoom();

    tcp::acceptor acceptor_{io};
    asio::steady_timer timer_{io};
    bool isAccepting_ = false;
    std::jthread thread_;
};

class HttpServer::Session : public std::enable_shared_from_this<Session> {
public:
    using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

    Session(Listener& listener, Socket socket) : listener_(listener), socket_(std::move(socket)) {
        ErrorCode ignored;
        socket_.set_option(tcp::no_delay(true), ignored);
        listener_.sessions.insert(this);
    }
    ~Session() {
        releaseBudget();
        listener_.sessions.erase(this);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    void awaitRequest(int seconds) {
        parser_.emplace();
        parser_->header_limit(headerBytes);
        parser_->body_limit(listener_.limits.bodyBytes);
        allow(seconds);
        isAnswering_ = false;
        hasBegun_ = false;
        parse();
    }

    void close() {
        ErrorCode ignored;
        socket_.close(ignored);
    }

    bool isAnswering() const { return isAnswering_; }
    std::int64_t deadline() const { return deadline_; }

private:
    void allow(int seconds) { deadline_ = listener_.seconds + seconds; }
    void releaseBudget() { listener_.largeBytesInUse -= std::exchange(reserved_, 0); }

    void read() {
        socket_.async_read_some(buffer_.prepare(reserved_ > 0 ? 64U << 10U : 4U << 10U),
                                [self = shared_from_this()](ErrorCode error, std::size_t count) {
                                    if (error)
                                        return;
                                    self->buffer_.commit(count);
                                    self->parse();
                                });
    }

    void parse() {
        auto& parser = parser_.value();
        while (!parser.is_done() && buffer_.size() > 0) {
            if (!std::exchange(hasBegun_, true))
                allow(listener_.limits.requestSeconds);
            ErrorCode error;
            const bool hadHeader = parser.is_header_done();
            buffer_.consume(parser.put(buffer_.data(), error));
            if (error == http::error::need_more && buffer_.size() <= headerBytes + (64U << 10U))
                break;
            if (error == http::error::body_limit)
                return refuse(413, Lang::tr("the body is larger than {} bytes", listener_.limits.bodyBytes));
            if (error)
                return refuse(error == http::error::header_limit ? 431 : 400,
                              Lang::tr("not a valid HTTP request: {}", error.message()));
            if (!hadHeader && !parser.is_done() && !admitBody())
                return refuse(503, Lang::tr("too many large requests at once"));
        }
        if (parser.is_done())
            handle();
        else
            read();
    }

    bool admitBody() {
        const auto& parser = parser_.value();
        if (const std::size_t size = parser.content_length().value_or(listener_.limits.bodyBytes);
            size > smallBodyBytes) {
            if (listener_.largeBytesInUse + size > largeBodiesBytes)
                return false;
            listener_.largeBytesInUse += reserved_ = size;
        }
        if (buffer_.size() == 0 && boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
            ErrorCode ignored;
            socket_.non_blocking(true, ignored);
            socket_.write_some(asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), ignored);
        }
        return true;
    }

    void handle() {
        isAnswering_ = true;
        deadline_ = std::numeric_limits<std::int64_t>::max();
        const auto message = parser_.value().release();
        keepAlive_ = message.keep_alive() && message.version() >= 11;
        sendsBody_ = message.method() != http::verb::head;
        const std::string_view target = message.target();
        const std::size_t mark = std::min(target.find('?'), target.size());
        const HttpRequest request{message.method_string(), target.substr(0, mark),
                                  target.substr(std::min(mark + 1, target.size())), message.body(),
                                  [&](std::string_view name) -> std::string_view { return message[name]; }};
        // The session belongs to the server's thread, so whoever answers holds only a pointer.
        awaited_ = shared_from_this();
        const Respond respond = [this](HttpResponse response) {
            asio::post(listener_.io,
                       [this, response = std::move(response)] { std::exchange(awaited_, nullptr)->write(response); });
        };
        try {
            listener_.handler(request, respond);
        } catch (const std::exception& error) {
            spdlog::error("a request failed: {}", error.what());
            respond(errorResponse(500, Lang::tr("internal error")));
        }
        if (reserved_ > 0)
            buffer_.shrink_to_fit();
        releaseBudget();
    }

    void refuse(int status, std::string_view message) {
        isAnswering_ = true;
        keepAlive_ = false;
        parser_.reset();
        releaseBudget();
        write(errorResponse(status, message));
    }

    void write(const HttpResponse& response) {
        keepAlive_ = keepAlive_ && !listener_.isDraining;
        allow(listener_.limits.requestSeconds);
        output_ = fmt::format(
            "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}", response.status,
            std::string_view(http::obsolete_reason(http::int_to_status(static_cast<unsigned>(response.status)))),
            response.contentType, response.body.size(), keepAlive_ ? "" : "Connection: close\r\n");
        for (const auto& [name, value] : response.headers)
            output_ += fmt::format("{}: {}\r\n", name, value);
        output_.append("\r\n").append(sendsBody_ ? response.body : "");
        asio::async_write(socket_, asio::buffer(output_), [self = shared_from_this()](ErrorCode error, std::size_t) {
            if (error || self->listener_.isDraining)
                return;
            if (self->keepAlive_)
                return self->awaitRequest(self->listener_.limits.idleSeconds);
            self->socket_.shutdown(tcp::socket::shutdown_send, error);
            self->allow(2);
            self->isAnswering_ = false;
            self->discard();
        });
    }

    /// Closing with unread input would reset the connection before the client has read the answer.
    void discard() {
        buffer_.clear();
        socket_.async_read_some(buffer_.prepare(4U << 10U), [self = shared_from_this()](ErrorCode error, std::size_t) {
            if (!error)
                self->discard();
        });
    }

    Listener& listener_;
    Socket socket_;
    boost::beast::flat_buffer buffer_;
    std::optional<http::request_parser<http::string_body>> parser_;
    std::string output_;
    std::shared_ptr<Session> awaited_;
    std::size_t reserved_ = 0;
    std::int64_t deadline_ = 0;
    bool hasBegun_ = false;
    bool isAnswering_ = false;
    bool keepAlive_ = false;
    bool sendsBody_ = true;
};

HttpServer::Listener::Listener(const std::string& host, std::uint16_t listenPort, Handler onRequest, HttpLimits given)
    : handler(std::move(onRequest)), limits(given) {
    try {
        const tcp::endpoint endpoint =
            *tcp::resolver(io).resolve(host, std::to_string(listenPort), tcp::resolver::passive).begin();
        acceptor_.open(endpoint.protocol());
        acceptor_.set_option(tcp::acceptor::reuse_address(true));
        acceptor_.bind(endpoint);
        acceptor_.listen();
    } catch (const boost::system::system_error& error) {
        throw std::runtime_error(Lang::tr("cannot listen on {}:{}: {}", host, listenPort, error.code().message()));
    }
    port = acceptor_.local_endpoint().port();
    tick();
    thread_ = std::jthread([this] { io.run(); });
}

void HttpServer::Listener::accept() {
    isAccepting_ = true;
    acceptor_.async_accept(io.get_executor(), [this](ErrorCode error, Session::Socket socket) {
        if (error == asio::error::no_descriptors || sessions.size() >= limits.connections)
            makeRoom();
        // After an error the next tick tries again.
        isAccepting_ = false;
        if (error || isDraining)
            return;
        if (sessions.size() <= limits.connections * 2)
            std::make_shared<Session>(*this, std::move(socket))->awaitRequest(limits.requestSeconds);
        accept();
    });
}

/// Clients that stall must not keep the providers out.
void HttpServer::Listener::makeRoom() {
    const auto first = std::ranges::min_element(sessions, {}, &Session::deadline);
    if (first != sessions.end() && !(*first)->isAnswering()) {
        (*first)->close();
        sessions.erase(first);
    }
}

void HttpServer::Listener::tick() {
    if (isDraining && sessions.empty())
        return;
    if (!isAccepting_ && !isDraining)
        accept();
    for (Session* session : sessions) {
        if (session->deadline() <= seconds || (isDraining && !session->isAnswering()))
            session->close();
    }
    timer_.expires_after(std::chrono::milliseconds(isDraining ? 10 : 1000));
    timer_.async_wait([this](ErrorCode) {
        ++seconds;
        tick();
    });
}

void HttpServer::Listener::drain() {
    if (!thread_.joinable())
        return;
    asio::post(io, [this] {
        isDraining = true;
        acceptor_.close();
        timer_.cancel();
    });
    thread_.join();
}

HttpServer::HttpServer(const std::string& host, std::uint16_t port, Handler handler, HttpLimits limits)
    : listener_(std::make_unique<Listener>(host, port, std::move(handler), limits)) {}

HttpServer::~HttpServer() {
    drain();
}

std::uint16_t HttpServer::port() const {
    return listener_->port;
}

void HttpServer::drain() {
    listener_->drain();
}

} // namespace paydesk
