// Usage: tests/bench/run [NAME...]. PAYDESK_TEST_ENGINE chooses the database.
#include "core/base/clock.h"
#include "core/demo/fill.h"
#include "core/health/lag.h"
#include "core/health/status.h"
#include "core/outbox/relay.h"
#include "core/recording/lists.h"
#include "tests/support/ledger.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"
#include "tests/support/test_consumer.h"

#include <algorithm>
#include <fmt/format.h>
#include <thread>
#include <utility>

using namespace paydesk;
using namespace paydesk::test;

namespace {

double secondsOf(const std::function<void()>& work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void require(bool condition, const char* what) {
    if (!condition)
        throw std::runtime_error(what);
}

void appleNotifications() {
    constexpr int count = 6000;
    Ledger ledger;
    const demo::StandIn standIn;
    const QTemporaryDir folder;
    Service service(ledger.database.address(), storeConfig(standIn, folder));
    service.start();
    std::vector<OutgoingRequest> requests;
    while (requests.size() < count)
        requests.push_back(appleWebhook(
            service, standIn,
            appleNotification("SUBSCRIBED", 0,
                              applePeriod(std::to_string(requests.size()), std::to_string(requests.size()), 0))));
    const double seconds = secondsOf([&] {
        HttpClient client;
        for (int sent = 0, answered = 0; answered < count;) {
            for (; sent < std::min(count, answered + 64); ++sent)
                client.start(sent, std::move(requests[sent]));
            answered += static_cast<int>(client.wait(1s).size());
        }
    });
    require(ledger.count("records WHERE status = 'active'") == count, "not every notification was recorded");
    fmt::print("{:.0f} Apple notifications a second, each with three signatures\n", count / seconds);
}

/// From the webhook's arrival, which is before its commit, so the figure includes the commit itself.
void relayDelay() {
    constexpr int count = 1000;
    TestConsumer consumer;
    Ledger ledger;
    Service service(ledger.database.address(), consumer.config("bench"), 30);
    service.start();
    HttpClient client;
    for (int index = 0; index < count; ++index, std::this_thread::sleep_for(10ms))
        client.send(service.webhook(json::serialize(capture(fmt::format("pi_{}", index)))));
    require(QTest::qWaitFor([&] { return consumer.accepted() == count; }), "not every message arrived");
    std::vector<double> delays;
    for (const auto& one : consumer.tries())
        delays.push_back(static_cast<double>(toMicros(one.at) - std::stoll(one.id.substr(4, 13), nullptr, 16)) / 1000);
    std::ranges::sort(delays);
    fmt::print("webhook's arrival to consumer: p50 {:.1f} ms, p99 {:.1f} ms\n", percentile(delays, 50),
               percentile(delays, 99));
}

class NoOpSink final : public Sink {
public:
    void start(std::int64_t tag, const Envelope& /*envelope*/) override { results_.push_back({tag}); }
    std::vector<SendResult> wait(Duration /*longest*/) override { return std::exchange(results_, {}); }
    std::size_t window() const override { return 256; }

private:
    std::vector<SendResult> results_;
};

void drain() {
    constexpr int count = 50'000;
    const HttpServer server("127.0.0.1", 0,
                            [](const HttpRequest&, const HttpServer::Respond& respond) { respond({}); });
    const std::array consumers{
        ConsumerSettings{.name = "no-op"},
        ConsumerSettings{.name = "http", .url = fmt::format("http://127.0.0.1:{}/", server.port()), .key = "key"}};
    Ledger ledger;
    registerConsumers(*ledger.database, consumers);
    for (int first = 0; first < count; first += 1000) {
        std::vector<Delivery> batch;
        while (batch.size() < 1000)
            batch.push_back(webhookOf(capture(fmt::format("pi_{}", first + batch.size()))));
        ledger.recorder.record(batch);
    }
    LeaseKeeper leases(ledger.database.address(), 30s);
    const CommitCount commits = 0;
    for (const ConsumerSettings& consumer : consumers) {
        Relay relay(*ledger.database, consumer, &leases, &commits, [](const ConsumerSettings& own) {
            return own.url.empty() ? std::make_unique<NoOpSink>() : makeSink(own);
        });
        const double seconds = secondsOf([&] {
            while (relay.step({}) <= Duration{}) {
            }
        });
        require(ledger.count("sent WHERE consumer = '" + consumer.name + "'") == count, "the queue was not drained");
        fmt::print("{:.0f} messages a second into the {} sink\n", count / seconds, consumer.name);
    }
}

void longHistory() {
    Ledger ledger;
    std::vector<double> times;
    for (int index = 0; index < 10'000; ++index) {
        const std::array delivery{
            webhookOf(eventOf("customer.subscription.updated", index,
                              subscription("sub_1", "active", {{"description", std::to_string(index)}})))};
        times.push_back(secondsOf([&] { ledger.recorder.record(delivery); }) * 1000);
    }
    const auto medianFrom = [&](int first) {
        std::vector<double> some(times.begin() + first, times.begin() + first + 200);
        std::ranges::sort(some);
        return percentile(some, 50);
    };
    fmt::print("one record's events: {:.2f} ms from the 10th, {:.2f} ms up to the 10,000th\n", medianFrom(10),
               medianFrom(9800));
}

/// Through the command line, from its start to its last line.
void repair() {
    Ledger ledger;
    const demo::FillResult filled = demo::fill(*ledger.database, 40'000, 9);
    const Service service(ledger.database.address());
    const auto time = [&](const char* what, const QStringList& command) {
        const double seconds = secondsOf([&] { require(service.run(command).exitCode == 0, "a repair failed"); });
        fmt::print("{}: {:.0f} events a second\n", what, static_cast<double>(filled.deliveries) / seconds);
    };
    time("replay of everything", {"replay", "--all", "--apply", "--reason", "benchmark"});
    time("rebuild of everything", {"rebuild", "--all", "--apply", "--reason", "benchmark"});
    ledger.database->execute("UPDATE records SET amount = amount + 1 WHERE kind = 'payment'");
    time("rebuild with every payment damaged",
         {"rebuild", "--all", "--apply", "--reason", "benchmark", "--rate", "1000000"});
}

void lists() {
    const int payments = qEnvironmentVariableIsSet("PAYDESK_BENCH_PAYMENTS")
                             ? qEnvironmentVariableIntValue("PAYDESK_BENCH_PAYMENTS")
                             : 100'000;
    Ledger ledger;
    demo::FillResult filled;
    const double seconds = secondsOf([&] { filled = demo::fill(*ledger.database, payments, 7); });
    fmt::print("demo: {} payments, {:.0f} events a second\n", filled.payments,
               static_cast<double>(filled.deliveries) / seconds);
    std::vector<std::pair<double, std::string>> times;
    for (const Listing* listing : {&recordListing(Kind::Payment), &recordListing(Kind::Subscription),
                                   &recordListing(Kind::Refund), &deliveryListing()}) {
        std::vector<std::string_view> statuses = listing->statuses;
        statuses.emplace_back();
        for (const std::string_view status : statuses) {
            for (int choices = 0; choices < (listing->hasAmounts() ? 16 : 4); ++choices) {
                ListQuery query{.status = status.empty() ? std::nullopt : std::optional(std::string(status)),
                                .sortBy = (choices & 8) != 0 ? SortBy::Amount : SortBy::Time};
                query.provider = (choices & 1) != 0 ? std::optional(Provider::Google) : std::nullopt;
                query.since = (choices & 2) != 0 ? std::optional(systemNow() - std::chrono::days(7)) : std::nullopt;
                query.minAmount = (choices & 4) != 0 ? FaceValue::parse("100") : std::nullopt;
                times.emplace_back(secondsOf([&] { fetchPage(*ledger.database, *listing, query, {}, 100); }) * 1000,
                                   fmt::format("{} {} {:04b}", listing->name, status, choices));
            }
        }
    }
    std::ranges::sort(times);
    fmt::print("first page under {} filters and orders: p50 {:.1f} ms, p95 {:.1f} ms, worst {:.1f} ms ({})\n",
               times.size(), percentile(times, 50).first, percentile(times, 95).first, times.back().first,
               times.back().second);
}

} // namespace

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    const QStringList wanted = QCoreApplication::arguments().mid(1);
    const std::vector<std::pair<QString, void (*)()>> all{
        {"apple", appleNotifications}, {"delay", relayDelay}, {"drain", drain},
        {"history", longHistory},      {"lists", lists},      {"repair", repair}};
    for (const auto& [name, run] : all) {
        if (wanted.empty() || wanted.contains(name))
            run();
    }
}
