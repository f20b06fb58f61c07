#include "core/demo/fill.h"
#include "core/health/lag.h"
#include "tests/bench/bench.h"
#include "tests/checkout/shop.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <algorithm>

namespace paydesk::test {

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
    const double rate = sendAll(std::move(requests), 64);
    require(ledger.count("records WHERE status = 'active'") == count, "not every notification was recorded");
    fmt::print("{:.0f} Apple notifications a second, each with three signatures\n", rate);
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

void importing() {
    const auto events = stripeTraffic(qEnvironmentVariable("PAYDESK_BENCH_EVENTS", "100000").toULongLong(), 3);
    ScratchDatabase database;
    writeFile(database.path("events.jsonl"), QByteArray::fromStdString(fmt::format("{}", fmt::join(events, "\n"))));
    const Service service(database.address());
    const auto [seconds, megabytes] = measure(service, {"import", database.path("events.jsonl")});
    fmt::print("import of {} events: {:.0f} a second, in {:.0f} MB\n", events.size(),
               static_cast<double>(events.size()) / seconds, megabytes);
    ScratchDatabase empty;
    const auto filling = measure(Service(empty.address()), {"demo", "--payments", "25000"});
    fmt::print("demo of 25,000 payments: {:.0f} events a second\n",
               static_cast<double>(empty->scalar("SELECT COUNT(*) FROM deliveries").value()) / filling.first);
}

void recordingAtSize() {
    const auto rateOn = [](const DatabaseAddress& address, const char* what) {
        Service service(address, {}, 30);
        service.start();
        double rate = 0;
        for (const std::size_t count : {10'000, 60'000}) {
            std::vector<OutgoingRequest> requests;
            for (const std::string& event : stripeTraffic(count, std::random_device()()))
                requests.push_back(service.webhook(event));
            rate = sendAll(std::move(requests), 256);
        }
        fmt::print("webhooks on {}: {:.0f} a second, in {:.0f} MB\n", what, rate,
                   megabytesOf(service.process().processId(), "VmHWM"));
        return rate;
    };
    const DatabaseAddress& large = largeShop();
    const double onEmpty = rateOn(ScratchDatabase().address(), "an empty database");
    fmt::print("that is {:.0f}%\n", rateOn(large, "the large shop") / onEmpty * 100);
}

void checkouts() {
    Shop shop;
    shop.service.start();
    Timings answers;
    for (int index = 0; index < 100; ++index, std::this_thread::sleep_for(50ms))
        answers.add("",
                    [&] { require(shop.checkOut(fmt::format("A-{}", index)).at("http") == 200, "a checkout failed"); });
    answers.print("a checkout's answer, with a stand-in that answers at once");
}

} // namespace paydesk::test
