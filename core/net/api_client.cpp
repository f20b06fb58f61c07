#include "core/net/api_client.h"

#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/model/names.h"

#include <QString>
#include <fmt/format.h>

#include <mutex>
#include <set>

namespace paydesk {
namespace {

constexpr int mostTries = 3;
constexpr Duration longestWait = 5s;
constexpr std::size_t mostPages = 10'000;

/// Spaces requests evenly, but lets a second's worth go at once.
Duration waitForTurn(const ApiRules& rules) {
    using Clock = std::chrono::steady_clock;
    static std::mutex mutex;
    static std::map<std::pair<std::string, int>, Clock::time_point> turns;
    const std::scoped_lock lock(mutex);
    const auto now = Clock::now();
    Clock::time_point& turn = turns[{rules.name, rules.requestsPerSecond}];
    turn = std::max(turn, now - 1s) + Duration(1s) / rules.requestsPerSecond;
    return std::chrono::ceil<Duration>(turn - now);
}

std::optional<json::value> bodyOf(const HttpReply& reply) {
    try {
        return reply.isCut ? std::nullopt : std::optional(parseJson(reply.body));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

Diagnosis byStatus(const HttpReply& reply) {
    if (isOneOf(reply.status, 401, 403))
        return {ApiTrouble::BadKey};
    if (reply.status == 404)
        return {ApiTrouble::Missing};
    if (reply.status == 410)
        return {ApiTrouble::Gone};
    if (reply.status >= 400 && reply.status < 500 && !isOneOf(reply.status, 408, 409, 429))
        return {ApiTrouble::Refused};
    return {ApiTrouble::Outage, reply.status / 100 != 3, reply.retryAfter(systemNow())};
}

std::string describe(const ApiRules& rules, const HttpReply& reply, const Diagnosis& diagnosis) {
    const std::array what{Lang::tr("{} refused the credentials", rules.name),
                          Lang::tr("{} does not know it", rules.name), Lang::tr("{} no longer keeps it", rules.name),
                          Lang::tr("{} refused the request", rules.name),
                          Lang::tr("{} gave no usable answer", rules.name)};
    return fmt::format("{} ({}{}{})", what.at(static_cast<std::size_t>(diagnosis.trouble)),
                       reply.status == 0 ? reply.failure : fmt::format("HTTP {}", reply.status),
                       diagnosis.code.empty() ? "" : ", ", excerptOf(diagnosis.code));
}

} // namespace

json::value ApiClient::call(const OutgoingRequest& request, const std::stop_token& stop) {
    for (int tried = 1;; ++tried) {
        rest(waitForTurn(rules_), stop);
        ++callsMade_;
        const HttpReply& reply = lastReply_ = http_.send(request, stop);
        auto body = bodyOf(reply);
        if (reply.isSuccess() && body && body->is_object())
            return std::move(*body);
        Diagnosis diagnosis = byStatus(reply);
        if (rules_.diagnose)
            rules_.diagnose(reply, body ? JsonView(*body) : JsonView(), diagnosis);
        const Duration pause = diagnosis.retryAfter.value_or(backoff(tried, 300ms, longestWait));
        if (!diagnosis.worthRetrying || tried == mostTries || pause > longestWait || stop.stop_requested())
            throw ApiError(diagnosis.trouble, describe(rules_, reply, diagnosis), diagnosis.retryAfter);
        rest(pause, stop);
    }
}

void ApiClient::page(const std::function<OutgoingRequest(const std::optional<std::string>&)>& requestFor,
                     const std::function<std::optional<std::string>(JsonView)>& takePage, const std::stop_token& stop) {
    std::set<std::string> cursors;
    for (std::optional<std::string> cursor;;) {
        const json::value answer = call(requestFor(cursor), stop);
        cursor = takePage(JsonView(answer));
        if (!cursor)
            return;
        if (!cursors.insert(*cursor).second || cursors.size() > mostPages)
            throw ApiError(ApiTrouble::Outage, Lang::tr("{} gave a list that does not end", rules_.name));
    }
}

} // namespace paydesk
