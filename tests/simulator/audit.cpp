#include "tests/simulator/audit.h"

#include "core/checkout/saga.h"
#include "core/outbox/messages.h"
#include "core/recording/detail.h"
#include "tests/support/stripe_events.h"

#include <algorithm>

namespace paydesk::test {
namespace {

class Auditor {
public:
    explicit Auditor(World& world) : world_(world), database_(**world.database), problems_(world.wrongAnswers) {}

    std::vector<std::string> run() {
        journal();
        records();
        for (const TestConsumer& consumer : world_.consumers)
            messages(consumer);
        checkouts();
        secrets();
        require(problemsIn(database_).empty(), "check: " + problemsIn(database_));
        return problems_;
    }

private:
    void require(bool holds, const std::string& otherwise) {
        if (!holds)
            problems_.push_back(otherwise);
    }

    void journal() {
        std::map<std::string, int> copies;
        database_.select("SELECT event_id FROM deliveries WHERE verdict NOT IN ('duplicate', 'rejected')", {},
                         [&](const SqlRow& row) { ++copies[row.text(0)]; });
        for (const std::string& event : world_.acknowledged)
            require(copies[event] == 1,
                    fmt::format("{} was acknowledged, and took effect {} times", event, copies[event]));
        database_.select("SELECT verdict, reason FROM deliveries WHERE verdict IN ('failed', 'rejected', 'waiting')",
                         {}, [&](const SqlRow& row) {
                             problems_.push_back(fmt::format("a delivery is {}: {}", row.bytes(0), row.bytes(1)));
                         });
        database_.select(
            "SELECT id FROM runs WHERE status = 'done' AND (remaining <> 0 OR matched <> changed + unchanged + skipped + failed)",
            {}, [&](const SqlRow& row) {
                problems_.push_back(fmt::format("the counts of run {} do not add up", row.integer(0)));
            });
    }

    void records() {
        for (const demo::Ending& ending : world_.endings) {
            const Record record = findRecord(database_, ending.key).value_or(Record{});
            require(record.status == ending.status &&
                        (!ending.amountRefunded || record.amountRefunded == ending.amountRefunded) &&
                        (!ending.parent || record.parent == ending.parent),
                    fmt::format("{} should be {}, but is {} with {} refunded, of {}", toString(ending.key),
                                nameOf(ending.status), record.status ? nameOf(*record.status) : "missing",
                                record.amountRefunded.value_or(0), record.parent.value_or("nothing")));
        }
    }

    void messages(const TestConsumer& consumer) {
        std::map<std::string, std::size_t> firstTaken;
        std::map<std::string, int> captures;
        for (const TestConsumer::Try& one : consumer.tries()) {
            if (one.status == 200 && firstTaken.try_emplace(one.id, firstTaken.size() + 1).second &&
                JsonView(one.event)["type"].is("payment.captured"))
                require(++captures[one.subject()] == 1, one.subject() + " was announced twice");
        }
        for (const demo::Ending& ending : world_.endings)
            require(ending.status != Status::Captured || captures.contains(ending.key.id),
                    ending.key.id + " was never announced");
        std::map<std::int64_t, std::string> ids;
        database_.select("SELECT id, created_at FROM outbox", {},
                         [&](const SqlRow& row) { ids[row.integer(0)] = messageId(row.integer(0), row.instant(1)); });
        require(ids.size() == firstTaken.size(),
                fmt::format("{} messages were written, and {} taken", ids.size(), firstTaken.size()));
        for (const Record& record : selectRecords(database_, "r.kind IN ('payment', 'subscription')", {})) {
            std::size_t last = 0;
            for (const TimelineEntry& entry : loadEntries(database_, record.key)) {
                for (const MessageInfo& message : entry.messages) {
                    const std::size_t place = firstTaken[ids[message.number]];
                    require(std::exchange(last, place) < place,
                            fmt::format("{} of {} is missing or out of order", message.type, record.key.id));
                }
            }
        }
    }

    std::vector<json::value> allAtStripe(const std::string& list) {
        std::vector<json::value> all;
        for (std::string after;;) {
            const json::value page =
                world_.providers.askStripe(fmt::format("/v1/{}?limit=100&starting_after={}", list, after));
            std::ranges::copy(page.at("data").as_array(), std::back_inserter(all));
            if (!page.at("has_more").as_bool())
                return all;
            after = JsonView(all.back())["id"].requiredText();
        }
    }

    void checkouts() {
        std::multimap<std::string, std::string> intents;
        for (const json::value& intent : allAtStripe("payment_intents"))
            intents.emplace(JsonView(intent)["metadata"]["order_id"].text().value_or(""),
                            JsonView(intent)["id"].requiredText());
        std::map<std::string, MinorUnits> refunded;
        for (const json::value& refund : allAtStripe("refunds"))
            refunded[JsonView(refund)["payment_intent"].requiredText()] += refund.at("amount").as_int64();
        std::set<std::string> fulfilled;
        for (const TestConsumer& address : world_.fulfilment) {
            for (const TestConsumer::Try& call : address.tries())
                fulfilled.insert(call.status == 200 ? JsonView(call.event)["order"].requiredText() : "");
        }
        for (const World::Purchase& purchase : world_.purchases) {
            require(intents.count(purchase.key) == 1,
                    fmt::format("{} has {} intents", purchase.key, intents.count(purchase.key)));
            const std::string payment = intents.contains(purchase.key) ? intents.find(purchase.key)->second : "";
            require(fulfilled.contains(purchase.key) == (purchase.end == "fulfilled"),
                    purchase.key + " should be " + purchase.end);
            require(refunded[payment] == (purchase.end == "refunded" ? 1250 : purchase.refund.value_or(0)),
                    fmt::format("{} has {} refunded", purchase.key, refunded[payment]));
            const auto entries = loadEntries(database_, paymentKey(payment));
            for (const Saga& saga : sagasOfPayment(database_, payment)) {
                require(nameOf(saga.status) == (saga.kind == SagaKind::Checkout ? purchase.end : "refunded"),
                        fmt::format("{} is {}: {}", saga.id, nameOf(saga.status), saga.note));
                require(std::ranges::count(entries, saga.note, &TimelineEntry::reason) == 1,
                        saga.id + " did not end exactly once");
            }
        }
    }

    void secrets() {
        std::string logs;
        for (const Service& node : world_.nodes)
            logs += node.log().toStdString();
        const std::string stored = world_.database->everything();
        for (const std::string_view secret : names("_secret_", "whsec_", "sk_test_", "PRIVATE KEY", Service::apiToken))
            require(stored.find(secret) == std::string::npos && logs.find(secret) == std::string::npos,
                    fmt::format("\"{}\" is stored or logged", secret));
        if (const std::size_t at = logs.find(".AO-J1O"); at != std::string::npos)
            problems_.push_back("a purchase token is logged: " + logs.substr(logs.rfind('\n', at) + 1, 300));
    }

    World& world_;
    Connection& database_;
    std::vector<std::string> problems_;
};

} // namespace

std::vector<std::string> audit(World& world) {
    return Auditor(world).run();
}

} // namespace paydesk::test
