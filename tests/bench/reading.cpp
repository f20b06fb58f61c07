#include "core/base/backoff.h"
#include "core/health/lag.h"
#include "core/outbox/messages.h"
#include "core/recording/lists.h"
#include "core/support/charged_twice.h"
#include "core/support/customers.h"
#include "core/support/search.h"
#include "tests/bench/bench.h"
#include "tests/support/store_events.h"

#include <QTimeZone>

namespace paydesk::test {
namespace {

/// One bit for each filter and order that the list offers.
std::optional<ListQuery> queryFor(const Listing& listing, std::string_view status, int choices) {
    if (((choices & 1) != 0 && !listing.hasProviders()) || ((choices & 12) != 0 && !listing.hasAmounts()))
        return std::nullopt;
    return ListQuery{.status = status.empty() ? std::nullopt : std::optional(std::string(status)),
                     .provider = (choices & 1) != 0 ? std::optional(Provider::Google) : std::nullopt,
                     .since = (choices & 2) != 0 ? std::optional(systemNow() - std::chrono::days(7)) : std::nullopt,
                     .minAmount = (choices & 4) != 0 ? FaceValue::parse("100") : std::nullopt,
                     .sortBy = (choices & 8) != 0 ? SortBy::Amount : SortBy::Time,
                     .descending = (choices & 16) == 0};
}

void timeLists(Connection& database) {
    for (const Listing* listing :
         {&recordListing(Kind::Payment), &recordListing(Kind::Subscription), &recordListing(Kind::Refund),
          &recordListing(Kind::Dispute), &deliveryListing(), &outboxListing(), &disputeQueue(Queue::Chargebacks),
          &recentCustomersListing(), &unownedListing(Kind::Payment)}) {
        Timings pages;
        std::vector<std::string_view> statuses = listing->statuses;
        statuses.emplace_back();
        for (const std::string_view status : statuses) {
            for (int choices = 0; choices < 32; ++choices) {
                if (const auto query = queryFor(*listing, status, choices))
                    pages.add(fmt::format("{} {:05b}", status, choices),
                              [&] { fetchPage(database, *listing, *query, {}, 100); });
            }
        }
        pages.print(fmt::format("first page of {}", listing->name));
    }
}

void timeSupport(Connection& database) {
    demo::Dice dice(std::random_device{}());
    std::map<std::string, Timings> timings;
    for (int round = 0; round < 200; ++round) {
        const ListQuery query{.until = systemNow() - std::chrono::minutes(dice.between(60, 100 * 24 * 60))};
        const Record payment =
            findRecord(database, fetchPage(database, recordListing(Kind::Payment), query, {}, 1).at(0).record.value())
                .value();
        const std::string method = payment.method.value_or("4242");
        const std::string card = fmt::format("{} {}", method.substr(method.size() - 4),
                                             formatNumber({payment.amount.value(), payment.currency.value()}));
        for (const std::string& whole :
             {payment.key.id, payment.customerName.value_or("nobody"), payment.customerEmail.value_or("no@one"),
              payment.order.value_or("none"), card}) {
            // As typed: a beginning, then all of it.
            for (const std::string& text :
                 {whole.substr(0, static_cast<std::size_t>(dice.between(1, std::ssize(whole)))), whole})
                timings["search"].add(text, [&] { search(database, text, QTimeZone::utc()); });
        }
        timings["a timeline"].add(payment.key.id, [&] { loadDetail(database, payment.key).value(); });
        if (const auto customer = customerOf(database, payment.key))
            timings["a customer"].add(*customer, [&] { loadCustomer(database, *customer).value(); });
        timings["the verdict on a double charge"].add(
            payment.key.id, [&] { explainChargedTwice(database, payment.key, QTimeZone::utc()); });
    }
    for (auto& [what, times] : timings)
        times.print(what);
}

void timeLagChart(Connection& database) {
    database.transaction([&] {
        database.execute("DELETE FROM lag_samples WHERE consumer = 'month'");
        for (Duration ago = 5min; ago < std::chrono::days(30); ago += 5min)
            database.execute("INSERT INTO lag_samples VALUES ('month', 1, ?, ?, 900, 900, 20000, 3, 2000, 5000, 9000)",
                             {systemNow() - ago, Duration(5min)});
    });
    Timings charts;
    for (int round = 0; round < 40; ++round)
        charts.add("", [&] {
            require(readLag(database, "month", systemNow() - std::chrono::days(30), systemNow()).size() > 300,
                    "the chart is empty");
        });
    charts.print("a 30-day lag chart");
}

} // namespace

void reading() {
    Connection database(largeShop());
    {
        Service service(largeShop(), {}, 30);
        service.start();
        const auto events = stripeTraffic(200'000, std::random_device()());
        const std::jthread traffic([&](const std::stop_token& stop) {
            HttpClient client;
            Instant next = systemNow();
            for (std::size_t sent = 0; sent < events.size() && !stop.stop_requested(); ++sent) {
                client.start(0, service.webhook(events[sent]));
                for (next += 2ms; systemNow() < next; rest(500us, stop))
                    client.wait({});
            }
        });
        for (const char* pass : {"First pass, with whatever the system has cached:", "Second pass:"}) {
            fmt::print("{}\n", pass);
            timeLists(database);
        }
        timeSupport(database);
        timeLagChart(database);
    }
    const demo::StandIn standIn;
    const QTemporaryDir folder;
    Service service(largeShop(), storeConfig(standIn, folder), 30);
    const auto [seconds, megabytes] = measure(service, {"list", "payments", "--json"});
    fmt::print("list of every payment: {:.1f} s, in {:.0f} MB\n", seconds, megabytes);
    service.start();
    Timings scrapes;
    for (int round = 0; round < 10; ++round)
        scrapes.add("", [&] { require(service.get("/metrics").status == 200, "there are no metrics"); });
    scrapes.print("/metrics");
    fmt::print("idle service with every provider: {:.2f}% of a core\n", idleShareOf(service.process().processId()));
}

} // namespace paydesk::test
