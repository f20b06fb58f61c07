#pragma once

#include "core/model/instant.h"
#include "core/net/http_server.h"

#include <map>
#include <stop_token>

namespace paydesk {

struct OutgoingRequest {
    std::string url;
    HttpHeaders headers;
    std::optional<std::string> body; ///< Makes it a POST.
    Duration timeout = 20s;
    std::size_t largestReplyBytes = 16U << 20U;
};

struct HttpReply {
    int status = 0; ///< 0 if no answer came; then `failure` says why.
    std::string body;
    std::map<std::string, std::string, std::less<>> headers; ///< Names in lower case.
    std::string failure;
    bool wasSent = false; ///< The server may have seen the request.
    bool isCut = false;   ///< The body was longer than allowed.

    bool isSuccess() const { return status >= 200 && status < 300; }
    std::string_view header(std::string_view name) const;
    /// From `Retry-After`, in seconds or as a date.
    std::optional<Duration> retryAfter(Instant now) const;
};

/// Outgoing HTTP for one thread. It keeps connections alive, always verifies TLS and never follows a redirect.
class HttpClient {
public:
    struct Finished {
        std::int64_t tag = 0;
        HttpReply reply;
    };

    HttpClient();
    ~HttpClient();
    HttpClient(const HttpClient&) = delete;
    HttpClient& operator=(const HttpClient&) = delete;

    void start(std::int64_t tag, OutgoingRequest request);
    /// Returns as soon as any request has finished, or with none after `longest`.
    std::vector<Finished> wait(Duration longest);
    /// Gives up on all that were started.
    void abandon();

    /// One request, with no others under way.
    HttpReply send(OutgoingRequest request, const std::stop_token& stop = {});

private:
    struct Transfer;
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// For one segment of a path, or one value of a query.
std::string urlEncode(std::string_view text);

} // namespace paydesk
