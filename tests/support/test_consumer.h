#pragma once

#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/net/http_server.h"
#include "core/outbox/consumers.h"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

namespace paydesk::test {

/// A consumer on a loopback port that remembers every try.
class TestConsumer {
public:
    static constexpr std::string_view secret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz";

    struct Try {
        json::value event;
        std::string body;
        std::string id;
        std::string timestamp;
        std::string signature;
        Instant at;
        int status = 0;

        std::string subject() const { return JsonView(event)["subject"].requiredText(); }
    };

    /// Status 0 leaves the request unanswered.
    using Judge = std::function<HttpResponse(const Try&)>;

    TestConsumer()
        : server_("127.0.0.1", 0,
                  [this](const HttpRequest& request, const HttpServer::Respond& respond) { take(request, respond); }) {}
    ~TestConsumer() {
        const std::scoped_lock lock(mutex_);
        judge_ = {};
        for (const auto& respond : unanswered_)
            respond({503});
    }

    void judgeWith(Judge judge) {
        const std::scoped_lock lock(mutex_);
        judge_ = std::move(judge);
    }
    void answerWith(int status) {
        judgeWith([status](const Try&) { return HttpResponse{status}; });
    }

    std::vector<Try> tries() const {
        const std::scoped_lock lock(mutex_);
        return tries_;
    }
    int accepted() const { return accepted_; }

    std::string url() const { return fmt::format("http://127.0.0.1:{}/hooks", server_.port()); }
    ConsumerSettings settings(const std::string& name) const {
        return {.name = name, .url = url(), .key = "012345678901234567890123", .attempts = 3, .firstRetry = 40ms};
    }
    std::string config(const std::string& name) const {
        return fmt::format("[[consumers]]\nname = '{}'\nurl = '{}'\nsecret = '{}'\n", name, url(), secret);
    }

private:
    void take(const HttpRequest& request, const HttpServer::Respond& respond) {
        const std::scoped_lock lock(mutex_);
        Try& one = tries_.emplace_back(Try{parseJson(request.body), std::string(request.body),
                                           std::string(request.header("webhook-id")),
                                           std::string(request.header("webhook-timestamp")),
                                           std::string(request.header("webhook-signature")), systemNow()});
        const HttpResponse response = judge_ ? judge_(one) : HttpResponse{};
        one.status = response.status;
        accepted_ += response.status == 200 ? 1 : 0;
        if (response.status == 0)
            unanswered_.push_back(respond);
        else
            respond(response);
    }

    mutable std::mutex mutex_;
    Judge judge_;
    std::vector<Try> tries_;
    std::vector<HttpServer::Respond> unanswered_;
    std::atomic<int> accepted_ = 0;
    HttpServer server_;
};

} // namespace paydesk::test
