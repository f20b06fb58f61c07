#include "core/base/errors.h"
#include "core/checkout/refunds.h"
#include "core/checkout/saga_store.h"
#include "core/recording/detail.h"
#include "tests/checkout/shop.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <csignal>

using namespace paydesk;
using namespace paydesk::test;

namespace {

Record paid(Shop& shop) {
    for (const json::object& sent :
         {eventOf("charge.succeeded", 0, charge("ch_1", "pi_1")),
          eventOf("payment_intent.succeeded", 0, intent("pi_1", "succeeded", {{"latest_charge", "ch_1"}}))}) {
        shop.stripe.learn({{}, Provider::Stripe, sent});
        shop.ledger.deliver(sent);
    }
    return findRecord(*shop.ledger.database, paymentKey("pi_1")).value();
}

} // namespace

class RefundTest : public QObject {
    Q_OBJECT

private slots:
    void theCommandRefundsAPartOnceAndThenTheRest() {
        Shop shop;
        const QString version = QString::number(paid(shop).version);
        VERIFY_JSON(shop.service.run({"refund", "stripe", "pi_1", "--json"}).rows(), "[{'left_to_refund':10000}]");
        const QStringList part{"refund", "stripe", "pi_1", "--amount", "12,50", "--apply", "--reason", "dented"};
        QCOMPARE(shop.service.run(part).exitCode, 2);
        QCOMPARE(shop.service.run({"refund", "stripe", "pi_1", "--apply"}).exitCode, 2);
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 0 refunded");
        QCOMPARE(shop.service.run(part + QStringList{"--if-version", version}).exitCode, 0);
        QVERIFY(shop.service.run(part + QStringList{"--if-version", version})
                    .err.contains("has changed since it was shown"));
        VERIFY_JSON(shop.ledger.payment("pi_1"), "{'status':'captured','amount_refunded':1250}");
        QCOMPARE(shop.service.run({"refund", "stripe", "pi_1", "--apply", "--reason", "returned"}).exitCode, 0);
        VERIFY_JSON(shop.ledger.payment("pi_1"), "{'status':'refunded','amount_refunded':10000}");
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 2 refunded");
        QCOMPARE(shop.ledger.count("audit WHERE action = 'refund'"), 3);
    }

    void anAmountIsReadOneWayOrRefused() {
        const Money left{500'000, Currency::parse("EUR").value()};
        QCOMPARE(parseRefundAmount(" 12,5 ", left), 1250);
        for (const char* text : {"1.000", "1,000", "0", "-1", "5000.01", "0.001", "ten", ""})
            QVERIFY_THROWS_EXCEPTION(InputError, parseRefundAmount(text, left));
        QVERIFY_THROWS_EXCEPTION(InputError, parseRefundAmount("10.50", {500, Currency::parse("JPY").value()}));
    }

    void theOfferWarnsOfADisputeAndSendsStorePaymentsElsewhere() {
        Shop shop;
        paid(shop);
        shop.ledger.deliver(eventOf("charge.dispute.created", 1, dispute("du_1", "pi_1", "needs_response")));
        QVERIFY(offerRefund(*shop.ledger.database, paymentKey("pi_1")).warnings.at(0).starts_with("A dispute is open"));
        shop.ledger.deliver(appleNotification("ONE_TIME_CHARGE", 0, applePurchase("100")), Provider::Apple);
        QVERIFY(shop.service.run({"refund", "apple", "100", "--apply", "--reason", "asked"})
                    .err.contains("reportaproblem.apple.com"));
    }

    void operatorsAtOnceAndACrashRefundOnce_data() {
        QTest::addColumn<bool>("arrives");
        QTest::newRow("killed before Stripe acts") << false;
        QTest::newRow("killed after") << true;
    }

    void operatorsAtOnceAndACrashRefundOnce() {
        QFETCH(bool, arrives);
        Shop shop;
        const Record shown = paid(shop);
        std::vector<std::future<bool>> operators;
        while (operators.size() < 4) {
            operators.push_back(std::async(std::launch::async, [&] {
                Connection own(shop.ledger.database.address());
                const std::int64_t id = fileRequest(own, refundRequest(shown, 2000, "dented"));
                carryOutRequests(own);
                return outcomeOf(own, id).value().done;
            }));
        }
        QCOMPARE(std::ranges::count_if(operators, [](auto& one) { return one.get(); }), 1);
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (request.method != "POST")
                return false;
            shop.service.signal(SIGKILL);
            respond(arrives ? shop.stripe.answer(request) : HttpResponse{503});
            return true;
        });
        shop.service.launch();
        QVERIFY(shop.service.process().waitForFinished());
        shop.stripe.intercept({});
        shop.stripe.forgetIdempotencyKeys();
        shop.service.start();
        QTRY_COMPARE(shop.ledger.count("sagas WHERE status = 'refunded'"), 1);
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 1 refunded");
        VERIFY_JSON(shop.ledger.payment("pi_1"), "{'amount_refunded':2000}");
    }

    void aRefundMadeElsewhereMeanwhileIsNotMadeAgain() {
        Shop shop;
        QVERIFY(shop.ledger.submit(refundRequest(paid(shop), 2000, "dented")).done);
        shop.stripe.askStripe("/v1/refunds", "payment_intent=pi_1&amount=2000");
        shop.service.start();
        QTRY_COMPARE(shop.ledger.count("sagas WHERE status = 'failed'"), 1);
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 1 refunded");
    }

    void aCompensationThatFailsLaterIsOwedAgain() {
        Shop shop;
        shop.fulfilment.answerWith(422);
        shop.service.start();
        const json::value answer = shop.checkOut("A-1");
        QTRY_COMPARE(shop.state(answer), "refunded");
        shop.service.stop();
        json::object failed = shop.stripe.askStripe("/v1/refunds").at("data").at(0).as_object();
        const json::object sent =
            eventOf("refund.failed", toSeconds(systemNow()) - start() + 1, with(failed, {{"status", "failed"}}));
        json::object unrefunded =
            with(shop.stripe.askStripe("/v1/charges").at("data").at(0).as_object(), {{"amount_refunded", 0}});
        shop.stripe.learn({{}, Provider::Stripe, sent});
        shop.stripe.learn({{}, Provider::Stripe, unrefunded});
        shop.ledger.deliver(sent);
        shop.service.start();
        QTRY_COMPARE(shop.state(answer), "stuck");
    }

    void aRefundThatNoWorkerTookInTimeIsDropped() {
        Shop shop;
        Saga aged =
            loadSaga(*shop.ledger.database, shop.ledger.submit(refundRequest(paid(shop), 2000, "dented")).run).value();
        aged.createdAt -= 1h;
        saveSaga(*shop.ledger.database, aged);
        shop.service.start();
        QTRY_COMPARE(shop.ledger.count("sagas WHERE status = 'failed'"), 1);
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 0 refunded");
    }

    void aCompensationThatStripeRefusesWaitsForAnOperator() {
        Shop shop;
        shop.fulfilment.answerWith(422);
        shop.stripe.intercept([](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (isPostTo(request, "/refunds"))
                respond(demo::StripeStandIn::failure(400, "insufficient_funds"));
            return isPostTo(request, "/refunds");
        });
        shop.service.start();
        const json::value answer = shop.checkOut("A-1");
        QTRY_COMPARE(shop.state(answer), "stuck");
        shop.stripe.intercept({});
        QVERIFY(shop.ledger.submit(retrySagaRequest("all", "topped up")).done);
        QTRY_COMPARE(shop.state(answer), "refunded");
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 1 refunded");
    }
};

QTEST_GUILESS_MAIN(RefundTest)
#include "refund_test.moc"
