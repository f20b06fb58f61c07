#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace paydesk {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

/// Valid only while the handler runs.
struct HttpRequest {
    std::string_view method;
    std::string_view path;
    std::string_view query;
    std::string_view body;
    std::function<std::string_view(std::string_view name)> header;
};

struct HttpResponse {
    int status = 200;
    std::string body;
    HttpHeaders headers;
    std::string_view contentType = "application/json";
};

/// `{"error": message}`
HttpResponse errorResponse(int status, std::string_view message);

struct HttpLimits {
    std::size_t bodyBytes = 1U << 20U;
    std::size_t connections = 2000;
    int requestSeconds = 10; ///< For a request to arrive whole, and for its answer to be taken.
    int idleSeconds = 75;
};

/// HTTP/1.1 on a thread of its own.
class HttpServer {
public:
    /// To be called once, from any thread, before the server is destroyed.
    using Respond = std::function<void(HttpResponse)>;
    /// Runs on the server's thread, and must not wait for anything.
    using Handler = std::function<void(const HttpRequest&, Respond)>;

    /// Port 0 takes a free one. Throws if it cannot listen.
    HttpServer(const std::string& host, std::uint16_t port, Handler handler, HttpLimits limits = {});
    ~HttpServer();
    HttpServer(const HttpServer&) = delete;
    HttpServer& operator=(const HttpServer&) = delete;

    std::uint16_t port() const;
    /// Takes no more requests, and returns once those in hand are answered.
    void drain();

private:
    class Listener;
    class Session;
    std::unique_ptr<Listener> listener_;
};

} // namespace paydesk
