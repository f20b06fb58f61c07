#include "core/demo/stand_in.h"
#include "core/health/lease_health.h"
#include "core/health/status.h"
#include "core/node/workers.h"
#include "core/recording/lists.h"
#include "core/recording/lookup_worker.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fmt/format.h>
#include <future>
#include <random>
#include <utility>

using namespace paydesk;
using namespace paydesk::test;

namespace {

const std::string resource = toString(paymentKey("pi_1"));

json::object refundedCharge(std::string_view id = "pi_1") {
    return charge("ch_1", id, {{"amount_refunded", 3000}});
}

/// Stripe knows a refund of which Paydesk has only seen the total.
struct Shop {
    Shop() {
        for (const json::object& object :
             {intent("pi_1", "succeeded", {{"latest_charge", "ch_1"}}), refundedCharge(), refund("re_1", "pi_1", 3000)})
            teach(object);
    }

    void teach(const json::object& object) { stripe.learn({{}, Provider::Stripe, object}); }
    Settings settings() const {
        return {.database = ledger.database.address(), .leaseLength = 2s, .providers = stripe.settings()};
    }
    std::string config() const {
        return fmt::format("api_key = '{}'\napi_base = '{}'\n", settings().providers.stripe->apiKey,
                           settings().providers.stripe->apiBase);
    }
    void raiseDoubt() { deliver(eventOf("charge.refunded", 5, refundedCharge())); }
    /// Without the pause that lets other events settle a doubt.
    void deliver(const json::object& payload) {
        ledger.deliver(payload);
        ledger.database->execute("UPDATE lookups SET due_at = 0");
    }
    bool isSettled() { return readStatus(*ledger.database).deliveriesWaiting == 0; }

    Ledger ledger{{.canLookUp = {Provider::Stripe}}};
    demo::StandIn stripe;
};

/// Keeps the stand-in's first answer back until it is let go.
class HeldAnswer {
public:
    explicit HeldAnswer(demo::StandIn& standIn) : standIn_(standIn) {
        standIn.intercept([this](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (isHeld_)
                return false;
            send_ = [respond, answer = standIn_.answer(request)] { respond(answer); };
            isHeld_ = true;
            return true;
        });
    }
    ~HeldAnswer() {
        standIn_.intercept({});
        letGo();
    }

    bool isHeld() const { return isHeld_; }
    void letGo() {
        if (isHeld_ && send_)
            std::exchange(send_, {})();
    }

private:
    demo::StandIn& standIn_;
    std::function<void()> send_;
    std::atomic<bool> isHeld_ = false;
};

std::future<Receipt> deliverElsewhere(const DatabaseAddress& address, const json::object& payload) {
    return std::async(std::launch::async, [=] {
        Connection database(address);
        return Recorder(database, {}).record(std::array{webhookOf(payload)}).front();
    });
}

} // namespace

class RacingTest : public QObject {
    Q_OBJECT

private slots:
    void writersThatRaceForFirstDeliveriesMakeOneRowEach() {
        Ledger ledger;
        std::vector<Delivery> deliveries;
        for (int index = 0; index < 100; ++index) {
            const std::string id = fmt::format("pi_{}", index);
            deliveries.push_back(webhookOf(capture(id)));
            deliveries.push_back(webhookOf(eventOf("charge.succeeded", 0, charge("ch_" + id, id))));
        }
        std::vector<std::future<void>> writers;
        for (unsigned writer = 0; writer < 4; ++writer) {
            writers.push_back(std::async(std::launch::async, [&ledger, own = deliveries, writer]() mutable {
                std::ranges::shuffle(own, std::mt19937(writer));
                Connection database(ledger.database.address());
                Recorder recorder(database, {});
                for (std::size_t at = 0; at < own.size(); at += 20)
                    recorder.record(std::span(own).subspan(at, 20));
            }));
        }
        for (auto& writer : writers)
            writer.get();
        DeferredWorker(*ledger.database, {}).step({});
        QCOMPARE(ledger.count("records WHERE status = 'captured'"), 100);
        QCOMPARE(ledger.count("outbox"), 100);
        QCOMPARE(ledger.count("deliveries WHERE verdict = 'duplicate'"), 600);
        QCOMPARE(problemsIn(*ledger.database), "");
    }

    void twoFirstDeliveriesSurviveARealDeadlock() {
        if (testEngine() != Engine::Mysql)
            QSKIP("error 1213 is MariaDB's");
        Ledger ledger;
        Service one(ledger.database.address());
        Service other(ledger.database.address());
        one.start();
        other.start();
        QCOMPARE(one.deliver(capture("pi_warm")) + other.deliver(capture("pi_warm")), 400);
        const auto status = [&](const char* name) {
            return std::stoi(
                ledger.database
                    ->scalar<std::string>(
                        "SELECT variable_value FROM information_schema.global_status WHERE variable_name = ?", {name})
                    .value());
        };
        const auto waitingOn = [&](const std::string& table) {
            return ledger.count(
                "information_schema.processlist WHERE db = DATABASE() AND time_ms > 100 AND info LIKE 'INSERT%INTO " +
                table + " %'");
        };
        const int deadlocks = status("INNODB_DEADLOCKS");

        // Both nodes find no row and wait at the inbox. A third writer inserts the row and dies while they wait
        // for it, which leaves each with the gap lock that the other's insert needs.
        Connection gate(ledger.database.address());
        Connection dying(ledger.database.address());
        gate.execute("BEGIN");
        gate.execute("INSERT INTO inbox VALUES ('evt_a', 'stripe', 0), ('evt_b', 'stripe', 0)");
        auto first =
            std::async(std::launch::async, [&] { return one.deliver(with(capture("pi_1"), {{"id", "evt_a"}})); });
        auto second = std::async(std::launch::async, [&] {
            return other.deliver(with(eventOf("refund.created", 9, refund("re_1", "pi_1", 100)), {{"id", "evt_b"}}));
        });
        QTRY_COMPARE(waitingOn("inbox"), 2);
        dying.execute("BEGIN");
        dying.execute(
            "INSERT INTO records (num, id, provider, kind, version, archived, sort_time, sort_amount, entries) VALUES (-1, 'pi_1', 'stripe', 'payment', 0, 0, 0, 0, 0)");
        gate.execute("ROLLBACK");
        QTRY_COMPARE(waitingOn("records"), 2);
        dying.execute("ROLLBACK");

        QCOMPARE(first.get(), 200);
        QCOMPARE(second.get(), 200);
        QVERIFY(status("INNODB_DEADLOCKS") > deadlocks);
        QCOMPARE(ledger.count("records WHERE id = 'pi_1'"), 1);
        VERIFY_JSON(ledger.payment("pi_1"), "{'status': 'captured', 'amount_refunded': 100, 'version': 2}");
        VERIFY_JSON(rowsOf(*ledger.database, conflictListing()),
                    "[{'record': 'pi_1', 'expected_version': 0, 'found_version': 1, 'outcome': 'redecided'}]");
    }

    void aRowIsLockedWhileItIsDecided() {
        Ledger ledger;
        ledger.deliver(capture("pi_1"));
        std::future<Receipt> second;
        ledger.recorder.recordTogether(std::array{webhookOf(eventOf("refund.created", 5, refund("re_a", "pi_1", 100)))},
                                       {.beforeCommit = [&](auto, bool) {
                                           second = deliverElsewhere(
                                               ledger.database.address(),
                                               eventOf("refund.created", 5, refund("re_b", "pi_1", 200)));
                                           QCOMPARE(second.wait_for(300ms), std::future_status::timeout);
                                       }});
        QCOMPARE(second.get().verdict, Verdict::Applied);
        VERIFY_JSON(ledger.payment("pi_1"), "{'amount_refunded': 300, 'version': 3}");
    }

    void aDeliveryThatLosesThreeTimesIsDeferred() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("SQLite has no row locks");
        Ledger ledger;
        ledger.deliver(capture("pi_1"));
        Connection blocker(ledger.database.address());
        ledger.database->execute(testEngine() == Engine::Mysql ? "SET innodb_lock_wait_timeout = 0"
                                                               : "SET lock_timeout = 20");
        blocker.transaction([&] {
            blocker.execute("SELECT num FROM records {lock}");
            QCOMPARE(ledger.deliver(eventOf("refund.created", 5, refund("re_1", "pi_1", 100))).verdict,
                     Verdict::Waiting);
        });
        VERIFY_JSON(rowsOf(*ledger.database, conflictListing()),
                    "[{'outcome': 'exhausted', 'loser': 'webhook refund.created'}]");
        DeferredWorker(*ledger.database, {}).step({});
        VERIFY_JSON(ledger.payment("pi_1"), "{'amount_refunded': 100}");
    }

    void aVersionConflictIsStoredAndDecidedAgain() {
        Ledger ledger;
        ledger.deliver(capture("pi_1", 5));
        ledger.recorder.recordTogether(std::array{importOf(intent("pi_1", "processing"))},
                                       {.seen = SeenVersion{paymentKey("pi_1"), 0}});
        VERIFY_JSON(ledger.payment("pi_1"), "{'status': 'captured', 'version': 1}");
        VERIFY_JSON(
            rowsOf(*ledger.database, conflictListing()),
            "[{'record': 'pi_1', 'expected_version': 0, 'found_version': 1,"
            "'loser': 'import payment_intent', 'winner': 'webhook payment_intent.succeeded', 'outcome': 'redecided'}]");
    }

    void aWebhookWaitsBehindALease() {
        Ledger ledger;
        const Lease lease = acquireLease(*ledger.database, resource, "a test", 1h).value();
        QVERIFY(!acquireLease(*ledger.database, resource, "another", 1h));
        QCOMPARE(ledger.deliver(capture("pi_1")).verdict, Verdict::Waiting);
        DeferredWorker worker(*ledger.database, {});
        worker.step({});
        VERIFY_JSON(rowsOf(*ledger.database, leaseListing()),
                    "[{'holder': 'a test', 'stale': false, 'deliveries_waiting': 1}]");
        QCOMPARE(readStatus(*ledger.database).deliveriesWaiting, 1);

        QVERIFY(!releaseLease(*ledger.database, {resource, lease.token + 1}));
        QVERIFY(releaseLease(*ledger.database, lease));
        worker.step({});
        VERIFY_JSON(rowsOf(*ledger.database, deliveryListing()), "[{'verdict': 'applied'}]");
        QCOMPARE(loadDetail(*ledger.database, paymentKey("pi_1")).value().timeline.size(), 1);
        QCOMPARE(ledger.messages(), "payment.captured");
        QCOMPARE(problemsIn(*ledger.database), "");
    }

    void aHeldLeaseIsRenewedAndAStaleOneIsFenced() {
        Ledger ledger;
        LeaseKeeper keeper(ledger.database.address(), 1s);
        const auto held = keeper.acquire(*ledger.database, "kept", "test");
        const Lease old = acquireLease(*ledger.database, resource, "old", 1s).value();
        QTest::qWait(1500);
        QCOMPARE(readStatus(*ledger.database).staleLeases, 1);
        fence(*ledger.database, *held);

        const Lease taken = acquireLease(*ledger.database, resource, "new", 1h).value();
        QVERIFY(taken.token > old.token);
        QVERIFY_THROWS_EXCEPTION(
            LeaseLost, ledger.recorder.recordTogether(std::array{webhookOf(capture("pi_1"))}, {.lease = old}));
        QCOMPARE(ledger.count("deliveries"), 0);
        QCOMPARE(
            ledger.recorder.recordTogether(std::array{webhookOf(capture("pi_1"))}, {.lease = taken}).front().verdict,
            Verdict::Applied);
        VERIFY_JSON(rowsOf(*ledger.database, takeoverListing()), "[{'old_holder': 'old', 'new_holder': 'new'}]");
    }

    void aPausedNodeCannotWriteAfterATakeover() {
        Shop shop;
        HeldAnswer answer(shop.stripe);
        Service paused(shop.ledger.database.address(), shop.config(), 1);
        paused.start();
        shop.raiseDoubt();
        QTRY_VERIFY(answer.isHeld());
        // Not within a renewal: on SQLite that would stop every writer.
        shop.ledger.database->transaction([&] {
            paused.signal(SIGSTOP);
            QTest::qWait(50);
        });
        {
            const Workers other(shop.settings());
            QTRY_VERIFY_WITH_TIMEOUT(shop.isSettled(), 15000);
        }
        answer.letGo();
        paused.signal(SIGCONT);
        QTRY_VERIFY(paused.log().contains("a lease was lost"));
        QCOMPARE(shop.ledger.count("deliveries WHERE source = 'resync'"), 1);
        QCOMPARE(shop.ledger.count("takeovers WHERE resource = '" + resource + "'"), 1);
    }

    void aTakeoverDoesNotRedoWorkThatHasJustFinished() {
        Shop shop;
        shop.raiseDoubt();
        Connection& database = *shop.ledger.database;
        const Lease lease = acquireLease(database, resource, "finishing", 700ms).value();
        std::future<void> taker;
        // The lease expires while its holder's last transaction is open, so the taker lists the job and then waits.
        shop.ledger.recorder.recordTogether(
            std::array{importOf(intent("pi_1", "succeeded"))},
            {.lease = lease, .beforeCommit = [&](auto, bool) {
                 QTest::qWait(800);
                 taker = std::async(std::launch::async, [&] {
                     Connection own(shop.settings().database);
                     LeaseKeeper keeper(own.address(), 2s);
                     LookupWorker(own, Provider::Stripe, shop.stripe.settings(), &keeper, {}).step({});
                 });
                 QCOMPARE(taker.wait_for(500ms), std::future_status::timeout);
                 database.execute("DELETE FROM lookups");
                 releaseLease(database, lease);
             }});
        taker.get();
        QVERIFY(shop.stripe.requests().empty());
        QCOMPARE(shop.ledger.count("leases"), 0);
    }

    void aLookUpFindsTheRefundsBehindATotal() {
        Shop shop;
        HeldAnswer answer(shop.stripe);
        shop.raiseDoubt();
        const Workers workers(shop.settings());
        QTRY_VERIFY(answer.isHeld());
        QCOMPARE(shop.ledger.deliver(eventOf("charge.dispute.created", 9, dispute("du_1", "pi_1", "needs_response")))
                     .verdict,
                 Verdict::Waiting);
        answer.letGo();
        QTRY_VERIFY(shop.isSettled());
        VERIFY_JSON(shop.ledger.payment("pi_1"), "{'status': 'disputed', 'amount_refunded': 3000, 'doubt': null}");
        VERIFY_JSON(shop.ledger.record(Kind::Refund, "re_1"), "{'amount': 3000}");
        QCOMPARE(problemsIn(*shop.ledger.database), "");
    }

    void lookUpsSettleTiesListsAndInvoices() {
        Shop shop;
        json::array items;
        while (items.size() < 130)
            items.push_back(item(fmt::format("si_{}", items.size()), "prod", 10));
        shop.teach(subscription("sub/long", "active", {{"items", listOf(items)}}));
        shop.deliver(eventOf("customer.subscription.created", 0,
                             subscription("sub/long", "active", {{"items", listOf({items[0]}, true)}})));
        shop.teach(subscription("sub_tie", "unpaid"));
        shop.deliver(eventOf("customer.subscription.updated", 0, subscription("sub_tie", "active")));
        shop.deliver(eventOf("customer.subscription.updated", 0, subscription("sub_tie", "past_due")));
        shop.teach(invoice("in_1", "sub_tie"));
        shop.teach(invoicePayment("in_1", "pi_2"));
        shop.deliver(eventOf("invoice.paid", 0, invoice("in_1", "sub_tie")));

        const Workers workers(shop.settings());
        QTRY_VERIFY(shop.isSettled());
        VERIFY_JSON(shop.ledger.record(Kind::Subscription, "sub/long"), "{'amount': 1300, 'doubt': null}");
        VERIFY_JSON(shop.ledger.record(Kind::Subscription, "sub_tie"), "{'status': 'on_hold', 'doubt': null}");
        VERIFY_JSON(shop.ledger.payment("pi_2"), "{'status': 'captured', 'subscription': 'sub_tie'}");
    }

    void aDoubtThatEventsSettleCostsNoCall() {
        Shop shop;
        shop.raiseDoubt();
        shop.deliver(eventOf("refund.created", 5, refund("re_1", "pi_1", 3000)));
        const Workers workers(shop.settings());
        QTRY_VERIFY(shop.isSettled());
        QVERIFY(shop.stripe.requests().empty());
    }

    void withoutCredentialsADoubtIsOnlyNoted() {
        Ledger ledger;
        ledger.deliver(eventOf("charge.refunded", 5, refundedCharge()));
        VERIFY_JSON(ledger.payment("pi_1"), "{'doubt': 'missing_refunds'}");
        QCOMPARE(readStatus(*ledger.database).deliveriesWaiting, 0);
    }

    void aLookUpOutlastsABadKeyAndGivesUpOnAMissingObject() {
        Shop shop;
        shop.raiseDoubt();
        {
            Settings wrong = shop.settings();
            wrong.providers.stripe->apiKey = "sk_wrong";
            const Workers workers(wrong);
            QTRY_COMPARE(shop.ledger.count("lookups WHERE last_error LIKE 'Stripe refused the credentials%'"), 1);
        }
        shop.deliver(eventOf("charge.refunded", 5, refundedCharge("pi_gone")));
        shop.ledger.database->execute("UPDATE lookups SET attempts = 9");
        const Workers workers(shop.settings());
        QTRY_VERIFY(shop.isSettled());
        VERIFY_JSON(shop.ledger.payment("pi_1"), "{'doubt': null}");
        QCOMPARE(loadDetail(*shop.ledger.database, paymentKey("pi_gone")).value().timeline.back().reason,
                 "The look-up failed: Stripe does not know it (HTTP 404, resource_missing).");
    }
};

QTEST_GUILESS_MAIN(RacingTest)
#include "racing_test.moc"
