#include "core/base/clock.h"
#include "core/health/overview.h"
#include "core/health/status.h"
#include "core/providers/google/push.h"
#include "core/recording/lists.h"
#include "tests/support/every_order.h"
#include "tests/support/ledger.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"
#include "tests/support/test_consumer.h"

#include <atomic>
#include <fmt/format.h>
#include <future>

using namespace paydesk;
using namespace paydesk::test;

namespace {

json::object changed(std::string_view token, int type = 4) {
    return googlePush(
        {{"subscriptionNotification", json::object{{"notificationType", type}, {"purchaseToken", token}}}});
}

json::object yen(int units) {
    return {{"currencyCode", "JPY"}, {"units", std::to_string(units)}};
}

json::object refundEvent(int units, const json::object& more) {
    return with({{"refundDetails", json::object{{"total", yen(units)}}}}, more);
}

/// A running service with all three providers aimed at the stand-in.
struct Stores {
    Stores() { service.start(); }

    void teach(const json::object& purchase) { standIn.learn({{}, Provider::Google, {}, googleAnswer(0, purchase)}); }
    int push(const json::value& message) { return HttpClient().send(googleWebhook(service, standIn, message)).status; }
    int notify(const json::value& opened) { return HttpClient().send(appleWebhook(service, standIn, opened)).status; }
    bool isSettled() { return readStatus(*ledger.database).deliveriesWaiting == 0; }
    json::value google(Kind kind, const std::string& id) { return ledger.record(kind, id, Provider::Google); }

    Ledger ledger;
    demo::StandIn standIn;
    QTemporaryDir folder;
    Service service{ledger.database.address(), storeConfig(standIn, folder)};
};

} // namespace

#define VERIFY_GOOGLE(...) VERIFY_EVERY_ORDER(__VA_ARGS__, Provider::Google)

class StoresTest : public QObject {
    Q_OBJECT

private slots:
    void aLinkedTokenEndsOnlyWhenTheNewPurchaseCompletes() {
        const auto old = googleAnswer(0, googleSubscription("old", "ACTIVE", "GPA.1"));
        const json::object link{{"linkedPurchaseToken", "old"}};
        VERIFY_GOOGLE({old, googleAnswer(5, googleSubscription("new", "PENDING", "", link))},
                      "{'subscription': {'old': {'status': 'active'}, 'new': {'status': 'pending'}}}");
        VERIFY_GOOGLE(
            {old, googleAnswer(5, googleSubscription("new", "ACTIVE", "GPA.2", link)),
             googleAnswer(9, googleSubscription("old", "ACTIVE", "GPA.1"))},
            "{'subscription': {'old': {'status': 'ended', 'has_access': false}, 'new': {'status': 'active'}}, 'messages': {'payment.captured': 2}}");
    }

    void partialRefundsThenTheRest() {
        const json::array partials{refundEvent(300, {{"createTime", "2026-01-01T00:00:00Z"}}),
                                   refundEvent(200, {{"createTime", "2026-01-02T00:00:00.123456789Z"}})};
        const auto with = [](const json::object& history) {
            return googleProduct("t", googleOrder("GPA.1", "t", {{"total", yen(1200)}, {"orderHistory", history}}));
        };
        const auto partly = googleAnswer(5, with({{"partialRefundEvents", partials}}));
        VERIFY_GOOGLE(
            {partly},
            "{'payment': {'GPA.1': {'status': 'captured', 'amount_refunded': 500}}, 'refund': {'GPA.1:1': {'amount': 300}, 'GPA.1:2': {'amount': 200}}}");
        VERIFY_GOOGLE(
            {partly,
             googleAnswer(9, with({{"partialRefundEvents", partials}, {"refundEvent", refundEvent(1200, {})}}))},
            "{'payment': {'GPA.1': {'status': 'refunded', 'amount_refunded': 1200}}, 'refund': {'GPA.1': {'amount': 700}}, 'dispute': {'GPA.1': null}}");
    }

    void everyClaimOfThePushTokenIsChecked() {
        demo::StandIn standIn;
        const Verifier verify = google::makeVerifier(standIn.settings().google.value());
        const auto accepts = [&](const std::string& authorization, Duration later = {}) {
            try {
                verify({[&](std::string_view) { return std::string_view(authorization); }, "{}", systemNow() + later,
                        true});
                return true;
            } catch (const NotAuthentic&) {
                return false;
            }
        };
        QVERIFY_THROWS_EXCEPTION(
            MustWait, verify({[token = googleToken(standIn)](std::string_view) { return std::string_view(token); },
                              "{}", systemNow()}));
        QVERIFY(accepts(googleToken(standIn)));
        QVERIFY(accepts(googleToken(standIn, {{"iss", "accounts.google.com"}})));
        for (const json::object& claims : std::vector<json::object>{{{"iss", "https://other.example"}},
                                                                    {{"aud", "https://other.example"}},
                                                                    {{"email", "other@shop.example"}},
                                                                    {{"email_verified", false}},
                                                                    {{"exp", start()}},
                                                                    {{"exp", nullptr}},
                                                                    {{"iat", start() + day}}})
            QVERIFY2(!accepts(googleToken(standIn, claims)), json::serialize(claims).c_str());
        QVERIFY(!accepts("") && !accepts("Bearer a.b.c") && !accepts(googleToken(demo::StandIn())));
        for (int round = 0; round < 5; ++round)
            QVERIFY(!accepts(googleToken(standIn, {}, "unknown")));
        QCOMPARE(standIn.requests().size(), 1);
        QVERIFY(!accepts(googleToken(standIn, {}, "unknown"), 1min));
        QCOMPARE(standIn.requests().size(), 2);
    }

    void aPushIsAcknowledgedFirstAndWaitsWithItsReason() {
        Stores stores;
        const std::string token = "Token0123456789abcdef";
        stores.teach(googleSubscription(token, "CANCELED", "GPA.1"));
        stores.standIn.intercept([](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (request.path.starts_with("/androidpublisher"))
                respond(demo::GoogleStandIn::tooManyRequests());
            return request.path.starts_with("/androidpublisher");
        });
        QCOMPARE(stores.push(changed(token)) + stores.push(changed(token, 3)), 400);
        QTRY_COMPARE_WITH_TIMEOUT(
            stores.ledger.count(
                "deliveries WHERE verdict = 'waiting' AND reason LIKE '%no usable answer (HTTP 403, quotaExceeded)%'"),
            2, 15000);
        QCOMPARE(readStatus(*stores.ledger.database).deliveriesWaiting, 2);
        stores.standIn.intercept({});
        QTRY_VERIFY_WITH_TIMEOUT(stores.isSettled(), 20000);

        VERIFY_JSON(stores.google(Kind::Subscription, token),
                    "{'status': 'active', 'renews': false, 'has_access': true, 'ends_at': " + timeAfter(30 * day) +
                        "}");
        VERIFY_JSON(
            stores.google(Kind::Payment, "GPA.1"),
            "{'status': 'captured', 'amount': 499, 'currency': 'EUR', 'live': true, 'items': [{'product': 'pro'}], 'subscription': '" +
                token + "'}");
        VERIFY_JSON(
            rowsOf(*stores.ledger.database, deliveryListing()),
            "[{'verdict': 'applied', 'type': 'SUBSCRIPTION_PURCHASED'}, {'verdict': 'applied'}, {'source': 'resync'}]");
        QCOMPARE(loadDetail(*stores.ledger.database, {token, Provider::Google, Kind::Subscription})
                     .value()
                     .timeline.front()
                     .verdict,
                 Verdict::Applied);
        QTRY_VERIFY(stores.service.log().contains("looked up subscription=\"Token0...\""));
        QVERIFY(!stores.service.log().contains(token.c_str()));
        QCOMPARE(problemsIn(*stores.ledger.database), "");
    }

    void aPushDuringALookUpGetsItsOwnAnswer() {
        Stores stores;
        stores.teach(googleSubscription("t", "ACTIVE", "GPA.1"));
        std::atomic<bool> once = true;
        std::future<void> second;
        std::atomic<bool> isSecondStarted = false;
        stores.standIn.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (request.path.find("/orders/") == std::string_view::npos || !once.exchange(false))
                return false;
            second = std::async(std::launch::async, [&, respond, answer = stores.standIn.answer(request)] {
                stores.teach(googleSubscription("t", "ON_HOLD", "GPA.1"));
                stores.push(changed("t", 5));
                respond(answer);
            });
            isSecondStarted = true;
            return true;
        });
        QCOMPARE(stores.push(changed("t")), 200);
        QTRY_VERIFY(isSecondStarted);
        QTRY_VERIFY(stores.isSettled());
        VERIFY_JSON(stores.google(Kind::Subscription, "t"), "{'status': 'on_hold'}");
    }

    void goneTokensChargebacksReviewsAndProducts() {
        Stores stores;
        stores.teach({{"purchaseToken", "gone"}, {"gone", true}});
        stores.teach(googleProduct(
            "a", googleOrder("GPA.a", "a",
                             {{"total", yen(1200)},
                              {"state", "REFUNDED"},
                              {"orderHistory",
                               json::object{{"refundEvent", refundEvent(1200, {{"refundReason", "CHARGEBACK"}})}}}})));
        stores.teach(googleProduct(
            "b", googleOrder("GPA.b", "b"),
            {{"acknowledgementState", "ACKNOWLEDGEMENT_STATE_PENDING"}, {"testPurchaseContext", json::object()}}));
        stores.teach(googleProduct("c", googleOrder("GPA.c", "c")));
        const auto bought =
            googlePush({{"oneTimeProductNotification", json::object{{"notificationType", 1}, {"purchaseToken", "b"}}}});
        for (const json::object& message :
             {changed("gone", 13), bought, bought,
              googlePush({{"voidedPurchaseNotification", json::object{{"orderId", "GPA.a"}}}}),
              googlePush(
                  {{"pendingRefundReviewNotification", json::object{{"orderId", "GPA.c"}, {"refundReason", 7}}}})})
            QCOMPARE(stores.push(message), 200);
        QTRY_VERIFY(stores.isSettled());
        VERIFY_JSON(stores.google(Kind::Subscription, "gone"), "{'status': 'ended', 'has_access': false}");
        VERIFY_JSON(stores.google(Kind::Payment, "GPA.a"),
                    "{'status': 'charged_back', 'amount': 1200, 'amount_refunded': 0}");
        VERIFY_JSON(stores.google(Kind::Dispute, "GPA.a"), "{'status': 'lost'}");
        VERIFY_JSON(stores.google(Kind::Dispute, "GPA.c"),
                    "{'status': 'inquiry', 'respond_by': " + timeAfter(60 + day) + "}");
        VERIFY_JSON(stores.google(Kind::Payment, "GPA.c"), "{'status': 'captured', 'amount': 499}");
        VERIFY_JSON(stores.google(Kind::Payment, "GPA.b"),
                    "{'live': false, 'acknowledge_by': " + timeAfter(3 * day) + "}");
        QCOMPARE(stores.ledger.count("deliveries WHERE type = 'ONE_TIME_PRODUCT_PURCHASED' AND record_id = 'GPA.b'"),
                 1);
        QCOMPARE(readUnacknowledged(*stores.ledger.database).size(), 1);
        stores.ledger.deliver(
            googleAnswer(day, googleProduct("b", googleOrder("GPA.b", "b"),
                                            {{"acknowledgementState", "ACKNOWLEDGEMENT_STATE_ACKNOWLEDGED"}})),
            Provider::Google);
        QVERIFY(readUnacknowledged(*stores.ledger.database).empty());
        QCOMPARE(problemsIn(*stores.ledger.database), "");
    }

    void anOrderThatComesLateIsAskedForAgain() {
        Stores stores;
        stores.teach(with(googleSubscription("t", "ACTIVE", "GPA.1"), {{"orders", json::array()}}));
        QCOMPARE(stores.push(changed("t")), 200);
        QTRY_COMPARE(stores.ledger.count("records WHERE doubt = 'missing_order'"), 1);
        stores.teach(googleSubscription("t", "ACTIVE", "GPA.1"));
        QTRY_VERIFY_WITH_TIMEOUT(stores.isSettled(), 15000);
        VERIFY_JSON(stores.google(Kind::Payment, "GPA.1"), "{'amount': 499, 'doubt': null}");
        QCOMPARE(stores.ledger.messages(), "subscription.started payment.captured");
    }

    void aWebhookEndsAnImportsSilenceAndAnUnknownModeIsLive() {
        Ledger ledger({.canLookUp = {Provider::Google}});
        registerConsumers(*ledger.database, std::array{ConsumerSettings{.name = "billing"}});
        ledger.import(changed("t"));
        ledger.recorder.record(std::array{
            importOf(changed("t", 2)),
            importOf(googlePush({{"pendingRefundReviewNotification", json::object{{"orderId", "GPA.1"}}}}))});
        QCOMPARE(ledger.count("lookups WHERE announce = 1"), 2);
        QCOMPARE(ledger.count("pending"), 1);
    }

    void whatMakesNoRecordIsStillAcknowledged() {
        Stores stores;
        stores.teach(googleSubscription("t", "ACTIVE", "GPA.1"));
        QCOMPARE(stores.push(googlePush({{"testNotification", json::object()}})), 200);
        QCOMPARE(stores.push(googlePush({{"packageName", "com.other"},
                                         {"subscriptionNotification", json::object{{"purchaseToken", "t"}}}})),
                 200);
        QCOMPARE(stores.push(json::object{{"message", json::object{{"data", "bm8gSlNPTg=="}, {"messageId", "1"}}}}),
                 200);
        QCOMPARE(stores.push(googleOrder("GPA.forged", "t")), 200);
        VERIFY_JSON(
            rowsOf(*stores.ledger.database, deliveryListing()),
            "[{'verdict': 'informational'}, {'verdict': 'informational'}, {'verdict': 'failed'}, {'verdict': 'failed'}]");
        QCOMPARE(stores.ledger.count("records"), 0);
    }

    void withoutGooglesKeysAPushIsPutOffAndOthersGoOn() {
        Stores stores;
        stores.standIn.limitRate(0);
        QCOMPARE(stores.push(changed("t")), 503);
        QCOMPARE(stores.notify(appleNotification("ONE_TIME_CHARGE", 0, applePurchase("1"))), 200);
        QCOMPARE(stores.ledger.count("deliveries"), 1);
    }

    void accessIsAnsweredAcrossProvidersWithTestMoneyApart() {
        Stores stores;
        const auto access = [&] { return parseJson(stores.service.get("/v1/customers/user-1/access").body); };
        VERIFY_JSON(access(), "{'has_access': false, 'reason': 'No subscription is known for this customer.'}");
        QCOMPARE(
            stores.notify(appleNotification("SUBSCRIBED", 0, applePeriod("9", "9", 0, {{"environment", "Sandbox"}}))),
            200);
        QCOMPARE(stores.notify(appleNotification("ONE_TIME_CHARGE", 0, applePurchase("1"))), 200);
        QCOMPARE(stores.service.deliver(eventOf("customer.subscription.updated", 0,
                                                subscription("sub_1", "unpaid", {{"customer", "user-1"}}))),
                 200);
        VERIFY_JSON(
            access(),
            "{'has_access': false, 'purchases': [{'items': [{'product': 'lifetime'}]}], 'test': {'has_access': true, 'subscriptions': [{'provider': 'apple'}]}}");
        QCOMPARE(access().at("reason"), "The Stripe subscription \"prod_basic\" is on hold after a failed payment.");
        stores.teach(googleSubscription("t", "IN_GRACE_PERIOD", "GPA.1"));
        QCOMPARE(stores.push(changed("t")), 200);
        QTRY_VERIFY(stores.isSettled());
        VERIFY_JSON(access(),
                    "{'has_access': true, 'subscriptions': [{'provider': 'google'}, {'provider': 'stripe'}]}");
        QVERIFY(access().at("reason").as_string().starts_with(
            "The Google subscription \"pro\" is in its grace period until "));
    }

    void theDoctorSaysWhatIsWrongAndHowToMendIt() {
        Stores stores;
        const Outcome well = stores.service.run({"doctor"});
        QVERIFY2(well.exitCode == 0 && well.out.count("accepts the credentials") == 3 && !well.out.contains("warning"),
                 qPrintable(well.out));

        const demo::StandIn stranger;
        const QTemporaryDir folder;
        const auto baseOf = [](const demo::StandIn& standIn) {
            return QString::fromStdString(standIn.settings().apple.value().apiBase);
        };
        const QString config = QString::fromStdString(storeConfig(stranger, folder))
                                   .replace(baseOf(stranger), baseOf(stores.standIn))
                                   .replace("sk_test", "sk_wrong");
        writeFile(
            folder.filePath("play.json"),
            QString(readFile(folder.filePath("play.json"))).replace(baseOf(stranger), baseOf(stores.standIn)).toUtf8());
        const Service wrong(
            stores.ledger.database.address(),
            config.toStdString() +
                fmt::format("[[consumers]]\nname = 'gone'\nurl = 'http://127.0.0.1:{}'\nsecret = '{}'\n", freePort(),
                            TestConsumer::secret));
        const Outcome ill = wrong.run({"doctor"});
        QCOMPARE(ill.exitCode, 1);
        for (const char* text : {"Check stripe.api_key", "Check apple.key_id", "Check google.service_account_file",
                                 "consumer gone: 127.0.0.1"})
            QVERIFY2(ill.out.contains(text), qPrintable(ill.out));
    }

    void thePublicGoogleSamplesAreUnderstood() {
        const QString samples = PAYDESK_SOURCE_DIR "/../shared/samples/google/";
        if (!QFile::exists(samples))
            QSKIP("../shared/samples is absent");
        const auto sample = [&](const QString& name) {
            return parseJson(readFile(samples + name + ".json").toStdString());
        };
        for (const char* name : {"rtdnSubscription", "rtdnSubscriptionExpired-captured", "rtdnOneTime", "rtdnVoided",
                                 "rtdnPendingRefundReview"})
            QVERIFY2(parsePayload(Provider::Google, sample(name)).lookup, name);
        for (const auto& [name, status] :
             {std::pair{"subscriptionPurchaseV2", "active"}, std::pair{"subscriptionPurchaseV2Canceled", "active"},
              std::pair{"subscriptionPurchaseV2OnHold", "on_hold"}}) {
            Books books;
            books.take(googleAnswer(0, {{"purchaseToken", "t"}, {"subscription", sample(name)}}), Provider::Google);
            VERIFY_JSON(books.toJson(), fmt::format("{{'subscription': {{'t': {{'status': '{}'}}}}}}", status));
        }
        Ledger ledger;
        QCOMPARE(ledger.import(sample("order")).verdict, Verdict::Applied);
        QCOMPARE(ledger.import(sample("pushEnvelope-dataNotJson")).verdict, Verdict::Failed);
    }
};

QTEST_GUILESS_MAIN(StoresTest)
#include "stores_test.moc"
