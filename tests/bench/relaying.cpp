#include "core/health/lag.h"
#include "core/outbox/relay.h"
#include "tests/bench/bench.h"
#include "tests/support/stripe_events.h"
#include "tests/support/test_consumer.h"

#include <algorithm>

namespace paydesk::test {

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

} // namespace paydesk::test
