#include "core/checkout/saga_store.h"
#include "core/outbox/sink.h"
#include "core/recording/lists.h"
#include "tests/checkout/shop.h"
#include "tests/support/stripe_events.h"

using namespace paydesk;
using namespace paydesk::test;

class CheckoutTest : public QObject {
    Q_OBJECT

private slots:
    void aWrongRequestNeverReachesStripe() {
        Shop shop;
        shop.service.start();
        const auto refusal = [&](const json::value& body, const std::string& key = "k") {
            const json::value answer = Shop::answerOf(HttpClient().send(shop.request(key, body)));
            return QString::fromStdString(
                fmt::format("{} {}", answer.at("http").as_int64(), JsonView(answer)["error"].requiredText()));
        };
        const json::object good{{"amount", 1250}, {"currency", "usd"}};
        for (const json::value& amount : json::array{0, -5, 12.5, 1250.0, "1250", nullptr, 10'000'000'000'000})
            QVERIFY(refusal(with(good, {{"amount", amount}})).contains(QRegularExpression("^400 .*amount")));
        for (const json::value& currency : json::array{"dollars", "ZZZ", 840, nullptr})
            QVERIFY(refusal(with(good, {{"currency", currency}})).contains(QRegularExpression("^400 .*currency")));
        QVERIFY(refusal({{"amount", 1251}, {"currency", "KWD"}}).contains("1.251 KWD"));
        QVERIFY(refusal(with(good, {{"paymentMethod", "pm_1"}})).contains("paymentMethod"));
        QVERIFY(refusal(with(good, {{"return_url", "/paid"}})).contains("return_url"));
        QVERIFY(refusal(good, "").contains("Idempotency-Key") &&
                refusal(good, std::string(256, 'k')).contains("Idempotency-Key"));
        OutgoingRequest stranger = shop.request("k", good);
        stranger.headers.front().second = "Bearer wrong";
        QCOMPARE(HttpClient().send(stranger).status, 401);
        QCOMPARE(shop.stripe.requests().size(), 0U);
        QCOMPARE(shop.ledger.count("sagas"), 0);

        QVERIFY(refusal(with(good, {{"amount", 1}}))
                    .contains(QRegularExpression("^400 .*amount_too_small.*Nothing was charged")));
        const json::value kronur =
            Shop::answerOf(HttpClient().send(shop.request("isk", {{"amount", 500}, {"currency", "ISK"}})));
        VERIFY_JSON(shop.stripe.askStripe("/v1/payment_intents/" + paymentOf(kronur)), "{'amount':50000}");
    }

    void repeatsChargeOnceAndFulfilmentIsSigned() {
        Shop shop;
        shop.service.start();
        std::string passedOn;
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond&) {
            if (request.method == "POST") {
                passedOn += request.header("Idempotency-Key");
                std::this_thread::sleep_for(200ms);
            }
            return false;
        });
        std::vector<std::future<json::value>> repeats;
        while (repeats.size() < 12)
            repeats.push_back(std::async(std::launch::async, [&] { return shop.checkOut("A-1"); }));
        json::value answer;
        for (auto& repeat : repeats) {
            VERIFY_JSON(answer = repeat.get(), "{'http':200,'status':'captured'}");
            QVERIFY(!hasSecret(answer));
        }
        QCOMPARE(passedOn, "A-1");
        VERIFY_JSON(shop.checkOut("A-1", "pm_other"), "{'http':422}");
        QTRY_COMPARE(shop.state(answer), "fulfilled");
        QCOMPARE(shop.deeds(), "1 charged, 1 fulfilled, 0 refunded");
        const auto call = shop.fulfilment.tries().at(0);
        QCOMPARE(call.signature,
                 signWebhook(shop.fulfilment.settings("").key, call.id, std::stoll(call.timestamp), call.body));
        VERIFY_JSON(call.event, "{'order':'A-1','payment':{'amount_captured':1250}}");
        QVERIFY(
            shop.service.run({"show", "stripe", paymentOf(answer).c_str()}).out.contains("The order was fulfilled."));
        VERIFY_JSON(shop.service.run({"list", "checkouts", "--json"}).rows(), "[{'status':'fulfilled','amount':1250}]");
    }

    /// The answer says "requires_action" and holds a secret. Meanwhile the payment goes on to its end.
    void anyInterleavingOfAnswerAndWebhooksEndsAlike() {
        Shop shop;
        shop.service.start();
        constexpr int webhooks = 4;
        int runs = 0;
        for (const bool reversed : {false, true}) {
            for (int early = 0; early <= webhooks; ++early) {
                std::vector<json::value> events;
                shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
                    if (!isPostTo(request, "/payment_intents"))
                        return false;
                    const HttpResponse answer = shop.stripe.answer(request);
                    shop.stripe.askStripe("/v1/payment_intents/" +
                                              JsonView(parseJson(answer.body))["id"].requiredText() + "/confirm",
                                          "");
                    events = shop.stripe.takeStripeEvents();
                    if (reversed)
                        std::ranges::reverse(events);
                    for (int index = 0; index < early; ++index)
                        shop.service.deliver(events.at(index));
                    respond(answer);
                    return true;
                });
                const std::string key = fmt::format("A-{}", ++runs);
                const json::value answer = shop.checkOut(key, "pm_card_threeDSecure2Required");
                const bool webhookWon = reversed ? early > 0 : early > 2;
                QCOMPARE(JsonView(answer)["status"].requiredText(), webhookWon ? "captured" : "requires_action");
                QCOMPARE(hasSecret(answer), !webhookWon);
                QCOMPARE(shop.ledger.count(fmt::format("conflicts WHERE expected_version = 0 AND record_id = '{}'",
                                                       paymentOf(answer))),
                         early > 0 ? 1 : 0);
                // Even before the webhooks, since the secret is fetched and Stripe knows.
                for (const json::value& later :
                     {shop.get(answer), shop.checkOut(key, "pm_card_threeDSecure2Required")}) {
                    VERIFY_JSON(later, "{'status':'captured'}");
                    QVERIFY(!hasSecret(later));
                }
                QCOMPARE(events.size(), webhooks);
                for (const json::value& late : events)
                    shop.service.deliver(late);
            }
        }
        QTRY_COMPARE(shop.deeds(), "10 charged, 10 fulfilled, 0 refunded");
        QCOMPARE(shop.ledger.count("outbox WHERE type = 'payment.captured'"), runs);
        QVERIFY(shop.ledger.database.everything().find("_secret_") == std::string::npos &&
                !shop.service.log().contains("_secret_"));
        QCOMPARE(problemsIn(*shop.ledger.database), std::string());
    }

    void anOpenPaymentsSecretIsFetchedAgainUnlessADeliveryWaits() {
        Shop shop;
        shop.service.start();
        const json::value answer = shop.checkOut("A-1", "pm_card_threeDSecure2Required");
        QCOMPARE(shop.get(answer).at("client_secret"), answer.at("client_secret"));
        QCOMPARE(shop.get(answer).at("redirect_url"), answer.at("redirect_url"));
        acquireLease(*shop.ledger.database, toString(paymentKey(paymentOf(answer))), "a look-up", 60s);
        shop.deliverWebhooks();
        VERIFY_JSON(shop.get(answer), "{'status':'requires_action'}");
        QVERIFY(!hasSecret(shop.get(answer)));
    }

    void aFailureThatStripeKeepsRepeatingIsSettledByAsking() {
        Shop shop;
        shop.service.start();
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
            const HttpResponse answer = shop.stripe.answer(request);
            respond(request.method == "POST" ? HttpResponse{500, "{}", {{"Stripe-Should-Retry", "false"}}} : answer);
            return true;
        });
        const json::value answer = shop.checkOut("A-1");
        VERIFY_JSON(answer, "{'http':202,'status':'unknown','payment':null}");
        QTRY_COMPARE(shop.state(answer), "fulfilled");
        QCOMPARE(shop.deeds(), "1 charged, 1 fulfilled, 0 refunded");
    }

    void nothingIsSentOnceTheKeyMayHaveExpired_data() {
        QTest::addColumn<bool>("arrived");
        QTest::newRow("charged") << true;
        QTest::newRow("lost") << false;
    }

    void nothingIsSentOnceTheKeyMayHaveExpired() {
        QFETCH(bool, arrived);
        Shop shop;
        shop.service.start();
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (arrived)
                shop.stripe.answer(request);
            respond({503, "{}", {{"Stripe-Should-Retry", "false"}}});
            return true;
        });
        const json::value answer = shop.checkOut("A-1");
        shop.service.kill();
        shop.stripe.intercept({});
        shop.stripe.forgetIdempotencyKeys();
        Saga aged = shop.saga(answer);
        aged.createdAt -= 25h;
        aged.firstSentAt = aged.createdAt;
        aged.lastSentAt = arrived ? aged.lastSentAt : aged.createdAt;
        saveSaga(*shop.ledger.database, aged);
        shop.service.start();
        shop.checkOut("A-1");
        QTRY_COMPARE(shop.state(answer), arrived ? "fulfilled" : "failed");
        QCOMPARE(shop.deeds(), arrived ? "1 charged, 1 fulfilled, 0 refunded" : "0 charged, 0 fulfilled, 0 refunded");
    }

    void aDeclineEndsOnlyWhenStripeHasCancelled_data() {
        QTest::addColumn<bool>("paysMeanwhile");
        QTest::newRow("gives up") << false;
        QTest::newRow("pays") << true;
    }

    void aDeclineEndsOnlyWhenStripeHasCancelled() {
        QFETCH(bool, paysMeanwhile);
        Shop shop;
        shop.service.start();
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond&) {
            if (paysMeanwhile && isPostTo(request, "/cancel"))
                shop.stripe.askStripe(QString::fromUtf8(request.path).replace("cancel", "confirm").toStdString(), "");
            return false;
        });
        const json::value answer = shop.checkOut("A-1", "pm_card_chargeDeclined");
        VERIFY_JSON(answer, "{'http':200,'status':'failed'}");
        QVERIFY(!hasSecret(answer));
        QTRY_COMPARE(shop.state(answer), paysMeanwhile ? "fulfilled" : "canceled");
        VERIFY_JSON(shop.get(answer), paysMeanwhile ? "{'status':'captured'}" : "{'status':'canceled'}");
    }

    void anAbandonedPaymentIsCancelledButNotOneAtTheBank() {
        Shop shop;
        shop.service.start();
        const std::array answers{shop.checkOut("A-1", "pm_card_threeDSecure2Required"),
                                 shop.checkOut("A-2", "pm_sepaDebit")};
        shop.service.stop();
        for (const json::value& answer : answers) {
            Saga aged = shop.saga(answer);
            aged.dueAt = aged.createdAt -= 2h;
            saveSaga(*shop.ledger.database, aged);
        }
        shop.service.start();
        QTRY_COMPARE(shop.state(answers[0]), "canceled");
        QTRY_VERIFY(shop.saga(answers[1]).note.find("bank") != std::string::npos);
        VERIFY_JSON(shop.stripe.askStripe("/v1/payment_intents/" + paymentOf(answers[1])), "{'status':'processing'}");
    }

    void unknownFulfilmentSticksAndNeverRefunds() {
        Shop shop("attempts = 2\n");
        shop.service.start();
        shop.fulfilment.answerWith(400);
        const json::value answer = shop.checkOut("A-1");
        QTRY_COMPARE(shop.state(answer), "stuck");
        VERIFY_JSON(shop.service.run({"status", "--json"}).rows(), "[{'checkouts_stuck':1}]");
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 0 refunded");
        VERIFY_JSON(shop.service.run({"no-access", "stripe", paymentOf(answer).c_str(), "--json"}).rows(),
                    "[{'broken':'delivered','repair':'Retry the checkout'}]");
        shop.fulfilment.answerWith(200);
        QCOMPARE(
            shop.service.run({"retry-checkout", shop.saga(answer).id.c_str(), "--reason", "secret mended"}).exitCode,
            0);
        QTRY_COMPARE(shop.deeds(), "1 charged, 1 fulfilled, 0 refunded");
    }

    void aPaymentRefundedElsewhereIsNotFulfilled() {
        Shop shop;
        shop.service.start();
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
            const HttpResponse answer = shop.stripe.answer(request);
            if (request.method == "POST")
                shop.stripe.askStripe("/v1/refunds",
                                      "payment_intent=" + JsonView(parseJson(answer.body))["id"].requiredText());
            respond(answer);
            return true;
        });
        const json::value answer = shop.checkOut("A-1");
        QTRY_COMPARE(shop.state(answer), "refunded");
        QCOMPARE(shop.deeds(), "1 charged, 0 fulfilled, 1 refunded");

        shop.service.stop();
        const json::object failed =
            with(shop.stripe.askStripe("/v1/refunds").at("data").at(0).as_object(), {{"status", "failed"}});
        shop.ledger.deliver(eventOf("refund.failed", toSeconds(systemNow()) - start() + 1, failed));
        shop.service.start();
        QTRY_COMPARE(shop.state(answer), "stuck");
    }
};

QTEST_GUILESS_MAIN(CheckoutTest)
#include "checkout_test.moc"
