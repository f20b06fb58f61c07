#pragma once

#include "core/base/json.h"
#include "core/net/http_client.h"

namespace paydesk {

enum class ApiTrouble : std::uint8_t {
    BadKey,  ///< The credentials are wrong or may not do this.
    Missing, ///< The provider has no such object.
    Gone,    ///< It had, but too long ago.
    Refused, ///< The request is wrong, and would be wrong again.
    Outage,  ///< No usable answer for now.
};

class ApiError : public std::runtime_error {
public:
    ApiError(ApiTrouble trouble, const std::string& message, std::optional<Duration> retryAfter = {})
        : std::runtime_error(message), trouble_(trouble), retryAfter_(retryAfter) {}

    ApiTrouble trouble() const { return trouble_; }
    std::optional<Duration> retryAfter() const { return retryAfter_; }

private:
    ApiTrouble trouble_;
    std::optional<Duration> retryAfter_;
};

/// How a provider's failed reply is to be understood.
struct Diagnosis {
    ApiTrouble trouble{};
    bool worthRetrying = false;
    std::optional<Duration> retryAfter;
    std::string code; ///< The provider's own. Its messages may quote keys and tokens, so they are never kept.
};

struct ApiRules {
    std::string name;
    /// Shared by all clients of this name and rate in the process.
    int requestsPerSecond = 20;
    /// Corrects what the status alone suggests.
    std::function<void(const HttpReply&, JsonView body, Diagnosis&)> diagnose;
};

/// What every provider's client stands on: a rate limit, retries, paging, and errors told apart.
class ApiClient {
public:
    explicit ApiClient(ApiRules rules) : rules_(std::move(rules)) {}

    /// Throws `ApiError`.
    json::value call(const OutgoingRequest& request, const std::stop_token& stop);

    /// Calls `requestFor` with no cursor, then with each that `takePage` returns, until that returns none.
    void page(const std::function<OutgoingRequest(const std::optional<std::string>& cursor)>& requestFor,
              const std::function<std::optional<std::string>(JsonView page)>& takePage, const std::stop_token& stop);

    std::int64_t callsMade() const { return callsMade_; }
    /// Of the last call.
    const HttpReply& lastReply() const { return lastReply_; }

private:
    ApiRules rules_;
    HttpClient http_;
    HttpReply lastReply_;
    std::int64_t callsMade_ = 0;
};

} // namespace paydesk
