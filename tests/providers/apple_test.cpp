#include "core/base/clock.h"
#include "core/providers/apple/api.h"
#include "tests/support/every_order.h"
#include "tests/support/ledger.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

using namespace paydesk;
using namespace paydesk::test;

namespace {

const QString samples = PAYDESK_SOURCE_DIR "/../shared/samples/apple/";

std::string sample(const QString& name) {
    const QByteArray bytes = readFile(samples + name);
    return (name.endsWith(".der") ? bytes : bytes.trimmed()).toStdString();
}

/// Empty if it is accepted.
QString refusalOf(const std::function<void()>& open) {
    try {
        open();
        return {};
    } catch (const NotAuthentic& error) {
        return error.what();
    }
}

const json::object first = applePeriod("1", "1", -30 * day);
const json::object current = applePeriod("1", "1", 0);

} // namespace

#define VERIFY_APPLE(...) VERIFY_EVERY_ORDER(__VA_ARGS__, Provider::Apple)

class AppleTest : public QObject {
    Q_OBJECT

private slots:
    void eachRenewalIsAPaymentAndRefundingAnEarlierOneKeepsAccess() {
        VERIFY_APPLE(
            {appleNotification("SUBSCRIBED/INITIAL_BUY", -30 * day, first),
             appleNotification("DID_RENEW", 0, applePeriod("2", "1", 0)),
             appleNotification("REFUND", 60, revoked(first, 60))},
            "{'subscription': {'1': {'status': 'active', 'name': 'pro.monthly', 'customer': 'user-1', 'has_access': true, 'ends_at': " +
                timeAfter(30 * day) +
                "}},"
                "'payment': {'1': {'status': 'refunded', 'amount_refunded': 999}, '2': {'status': 'captured', 'amount': 999, 'subscription': '1',"
                "'items': [{'product': 'pro.monthly'}]}}, 'refund': {'1': {'status': 'succeeded', 'refunded_at': " +
                timeAfter(60) + "}}, 'dispute': {'1': null}, 'messages': {'subscription.refunded': null}}");
    }

    void graceKeepsAccessAndBillingRetryDoesNot() {
        const auto grace = appleNotification("DID_FAIL_TO_RENEW/GRACE_PERIOD", 0, first, 4,
                                             {{"gracePeriodExpiresDate", millisAfter(16 * day)}});
        VERIFY_APPLE({appleNotification("SUBSCRIBED", -30 * day, first), grace},
                     "{'subscription': {'1': {'status': 'grace', 'has_access': true}}}");
        VERIFY_APPLE({grace, appleNotification("GRACE_PERIOD_EXPIRED", 9, first, 3)},
                     "{'subscription': {'1': {'status': 'on_hold', 'has_access': false}}}");
        VERIFY_APPLE({grace, appleNotification("DID_RENEW/BILLING_RECOVERY", 9, applePeriod("2", "1", 9))},
                     "{'subscription': {'1': {'status': 'active'}}}");
    }

    void aRefundStandsThroughALaterEventThatIsNoReversal() {
        VERIFY_APPLE({appleNotification("SUBSCRIBED", 0, current),
                      appleNotification("REFUND", 60, revoked(current, 60), 5),
                      appleNotification("EXPIRED/VOLUNTARY", 90, current, 2)},
                     "{'subscription': {'1': {'status': 'refunded', 'has_access': false, 'ends_at': " + timeAfter(60) +
                         "}}, 'payment': {'1': {'status': 'refunded'}}}");
    }

    void aReversalRestoresThePurchaseEvenInATie() {
        for (const double after : {60.5, 60.2}) {
            VERIFY_APPLE(
                {appleNotification("ONE_TIME_CHARGE", 0, applePurchase("1")),
                 appleNotification("REFUND", 60.2, revoked(applePurchase("1"), 60)),
                 appleNotification("REFUND_REVERSED", after, applePurchase("1"))},
                "{'payment': {'1': {'status': 'captured', 'amount_refunded': 0}}, 'refund': {'1': {'status': 'reversed'}}, 'subscription': {'1': null},"
                "'messages': {'payment.captured': 1}}");
        }
        VERIFY_APPLE({appleNotification("REFUND", 60, revoked(current, 60), 5),
                      appleNotification("REFUND_REVERSED", 70, current)},
                     "{'subscription': {'1': {'status': 'active', 'has_access': true}}}");
    }

    void aProratedRefundInYen() {
        const auto bought = applePurchase("1", {{"price", 1'200'000}, {"currency", "JPY"}});
        VERIFY_APPLE(
            {appleNotification("ONE_TIME_CHARGE", 0, bought),
             appleNotification("REFUND", 60, revoked(bought, 60, {{"revocationPercentage", 25000}}))},
            "{'payment': {'1': {'status': 'captured', 'amount': 1200, 'currency': 'JPY', 'amount_refunded': 300}}}");
    }

    void aRefundWithoutAPriceIsStillInFull() {
        const auto refund = appleNotification("REFUND", 60, revoked(applePurchase("1", {{"price", nullptr}}), 60));
        VERIFY_APPLE({refund}, "{'payment': {'1': {'status': 'refunded', 'amount': null}}}");
        VERIFY_APPLE({appleNotification("ONE_TIME_CHARGE", 0, applePurchase("1")), refund},
                     "{'payment': {'1': {'status': 'refunded', 'amount_refunded': 999}}}");
    }

    void anUpgradeMovesOnAndAnEndedSubscriptionCanStartAgain() {
        VERIFY_APPLE(
            {appleNotification("SUBSCRIBED", 0, current),
             appleNotification("DID_CHANGE_RENEWAL_PREF/UPGRADE", 9, applePeriod("2", "1", 9, {{"productId", "max"}})),
             appleNotification("DID_CHANGE_RENEWAL_STATUS/AUTO_RENEW_DISABLED", 20,
                               applePeriod("2", "1", 9, {{"productId", "max"}}), 1, {{"autoRenewStatus", 0}})},
            "{'subscription': {'1': {'name': 'max', 'status': 'active', 'renews': false}}, 'payment': {'1': {'status': 'captured'}}}");
        VERIFY_APPLE({appleNotification("EXPIRED", 0, first, 2),
                      appleNotification("SUBSCRIBED/RESUBSCRIBE", 9, applePeriod("2", "1", 9))},
                     "{'subscription': {'1': {'status': 'active', 'renews': true}}}");
    }

    void aFamilySharedPeriodIsNoPayment() {
        const auto shared = with(current, {{"inAppOwnershipType", "FAMILY_SHARED"}});
        VERIFY_APPLE({appleNotification("SUBSCRIBED", 0, shared),
                      appleNotification("REVOKE", 9, revoked(shared, 9, {{"revocationType", "FAMILY_REVOKE"}}), 5)},
                     "{'subscription': {'1': {'status': 'ended', 'ends_at': " + timeAfter(9) +
                         "}}, 'payment': {'1': null}, 'refund': {'1': null}}");
    }

    void aConsumptionRequestIsAnInquiryForTwelveHours() {
        const auto request = appleNotification("CONSUMPTION_REQUEST", 10, applePurchase("1"));
        VERIFY_APPLE({request}, "{'dispute': {'1': {'status': 'inquiry', 'respond_by': " + timeAfter(10 + 12 * 3600) +
                                    "}}, 'payment': {'1': {'status': 'captured'}}}");
        VERIFY_APPLE({request, appleNotification("REFUND_DECLINED", 20, applePurchase("1"))},
                     "{'dispute': {'1': {'status': 'closed'}}}");
    }

    void trialsExtensionsAndInformationalTypes() {
        VERIFY_APPLE({appleNotification("OFFER_REDEEMED", 0,
                                        with(current, {{"offerDiscountType", "FREE_TRIAL"}, {"price", 0}}))},
                     "{'subscription': {'1': {'status': 'trialing'}}}");
        VERIFY_APPLE(
            {appleNotification("PRICE_INCREASE/PENDING", 0, current),
             appleNotification("RENEWAL_EXTENDED", 9, with(current, {{"expiresDate", millisAfter(40 * day)}}))},
            "{'subscription': {'1': {'ends_at': " + timeAfter(40 * day) + "}}}");
        VERIFY_APPLE({appleNotification("METADATA_UPDATE", 0, current), appleNotification("SOMETHING_NEW", 0, current)},
                     "{'subscription': {'1': null}, 'payment': {'1': null}}");
    }

    void everyLinkOfTheChainIsChecked() {
        const auto refusal = [](const demo::ChainOptions& options,
                                const std::function<void(json::object&, const demo::AppleSigner&)>& tamper = {}) {
            const demo::AppleSigner signer(options);
            apple::SignedData data({"com.example.brew", 1234567890, {"Production"}, {signer.root()}});
            json::object notification = appleNotification("SUBSCRIBED", 0, current);
            // Once as it is, so that the chain is remembered.
            refusalOf([&] { data.openNotification(signer.signNotification(notification)); });
            if (tamper)
                tamper(notification, signer);
            return refusalOf([&] { data.openNotification(signer.signNotification(notification)); });
        };
        const auto inData = [](const json::object& members) {
            return [=](json::object& notification, const demo::AppleSigner&) {
                notification["data"] = with(notification["data"].as_object(), members);
            };
        };
        QCOMPARE(refusal({}), "");
        QVERIFY(refusal({.marksLeaf = false}).contains("not marked"));
        QVERIFY(refusal({.marksIntermediate = false}).contains("not marked"));
        QVERIFY(refusal({.intermediateIsAuthority = false}).contains("not issued"));
        QVERIFY(refusal({.validUntil = fromSeconds(start() - 100)}).contains("not valid when"));
        QVERIFY(refusal({}, [](json::object& notification, const demo::AppleSigner&) {
                    notification["signedDate"] = 1000;
                }).contains("not valid when"));
        QVERIFY(refusal({}, inData({{"bundleId", "com.other"}})).contains("bundle_id"));
        QVERIFY(refusal({}, inData({{"appAppleId", 1}})).contains("app_apple_id"));
        QVERIFY(refusal({}, inData({{"environment", "Sandbox"}})).contains("Sandbox"));
        QVERIFY(refusal({}, inData({{"transactionInfo", with(current, {{"bundleId", "com.other"}})}}))
                    .contains("bundle_id"));
        QVERIFY(refusal({}, inData({{"renewalInfo", json::object{{"environment", "Xcode"}}}})).contains("environment"));
        QVERIFY(refusal({}, [](json::object& notification, const demo::AppleSigner&) {
                    notification["data"] = demo::AppleSigner().signNested(notification["data"].as_object());
                }).contains("leads neither"));

        const demo::AppleSigner signer;
        apple::SignedData data({"com.example.brew", 1234567890, {"Production"}, {signer.root()}});
        const QStringList good = QString::fromStdString(signer.sign(current)).split('.');
        const QStringList other = QString::fromStdString(signer.sign(first)).split('.');
        QCOMPARE(refusalOf([&] { data.openTransaction(good.join('.').toStdString()); }), "");
        for (const QString& forged : QStringList{good[0] + '.' + other[1] + '.' + good[2],
                                                 good[0] + '.' + good[1] + '.', "a.b", "..", "e30.e30.!"})
            QVERIFY(!refusalOf([&] { data.openTransaction(forged.toStdString()); }).isEmpty());
    }

    void theSignedSamplesAreAcceptedOrRefused() {
        if (!QFile::exists(samples))
            QSKIP("../shared/samples is absent");
        apple::SignedData real({"com.Abilities", 0, {"Sandbox"}});
        const json::value body = parseJson(sample("signed/real-sandbox-TEST-body.json"));
        VERIFY_JSON(real.openNotification(JsonView(body)["signedPayload"].requiredText()),
                    "{'notificationType': 'TEST'}");
        VERIFY_JSON(real.openRenewalInfo(sample("signed/real-sandbox-renewalInfo.jws")), "{'environment': 'Sandbox'}");
        QVERIFY(refusalOf([&] { real.openRenewalInfo(sample("signed/renewalInfo.jws")); }).contains("leads neither"));

        apple::SignedData test({"com.example", 1234, {"Sandbox"}, {sample("certs/testCA.der")}});
        QCOMPARE(refusalOf([&] { test.openNotification(sample("signed/testNotification.jws")); }), "");
        QCOMPARE(refusalOf([&] { test.openTransaction(sample("signed/transactionInfo.jws")); }), "");
        QCOMPARE(refusalOf([&] { test.openRenewalInfo(sample("signed/renewalInfo.jws")); }), "");
        for (const char* name : {"wrongBundleId", "missingX5CHeaderClaim"})
            QVERIFY(!refusalOf([&] { test.openNotification(sample(QString("signed/%1.jws").arg(name))); }).isEmpty());
        QVERIFY(!refusalOf([&] { test.openTransaction(sample("signed/xcode-signed-transaction.jws")); }).isEmpty());
        QVERIFY(!refusalOf([&] { test.openRenewalInfo(sample("signed/xcode-signed-renewal-info.jws")); }).isEmpty());
        for (const auto& [leaf, intermediate] :
             {std::pair{"testLeaf-wrongOID", "testIntermediate"},
              std::pair{"testLeaf-under-wrongOID-intermediate", "testIntermediate-wrongOID"}}) {
            json::array chain;
            for (const char* name : {leaf, intermediate, "testCA"})
                chain.emplace_back(toBase64Url(sample(QString("certs/%1.der").arg(name))));
            const std::string header = toBase64Url(json::serialize(json::object{{"alg", "ES256"}, {"x5c", chain}}));
            QVERIFY(refusalOf([&] { test.openRenewalInfo(header + ".e30.AA"); }).contains("not marked"));
        }
    }

    void theApiPagesVerifiesAndWaitsAsAppleSays() {
        demo::StandIn standIn;
        for (int index = 0; index < 45; ++index) {
            const auto period = applePeriod(std::to_string(100 + index), "100", (index - 44) * 30.0 * day);
            standIn.learn({{},
                           Provider::Apple,
                           appleNotification(index == 3 ? "REFUND" : "DID_RENEW", index,
                                             index == 3 ? revoked(period, 3) : period)});
        }
        apple::Api api(standIn.settings().apple.value());
        VERIFY_JSON(api.transaction("107"), "{'transactionId': '107'}");
        VERIFY_JSON(api.refunds("100"), "[{'transactionId': '103'}]");
        VERIFY_JSON(api.order("105"), "[{'transactionId': '105'}]");
        QVERIFY_THROWS_EXCEPTION(ApiError, api.order("9"));
        std::size_t notifications = 0;
        for (HistoryPage page{.next = ""}; page.next; notifications += page.payloads.size())
            page = api.history({fromSeconds(start() + 2), systemNow(), systemNow()}, *page.next, {});
        QCOMPARE(notifications, 43);

        standIn.limitRate(2);
        Ledger ledger;
        ledger.deliver(wrapAnswer(systemNow(), api.fetch({"100", Provider::Apple, Kind::Subscription}, {})),
                       Provider::Apple);
        QCOMPARE(ledger.count("records WHERE kind = 'payment'"), 45);
        VERIFY_JSON(ledger.record(Kind::Subscription, "100", Provider::Apple),
                    "{'status': 'active', 'renews': true, 'has_access': true}");

        standIn.limitRate(100);
        AppleSettings distrusting = standIn.settings().apple.value();
        distrusting.extraRoots.clear();
        QVERIFY_THROWS_EXCEPTION(NotAuthentic, apple::Api(distrusting).transaction("107"));
    }

    void aSavedNotificationImports() {
        Ledger ledger;
        ledger.import(json::object{
            {"signedPayload", demo::AppleSigner().signNotification(appleNotification("SUBSCRIBED", 0, current))}});
        ledger.import(applePurchase("7"));
        VERIFY_JSON(ledger.record(Kind::Subscription, "1", Provider::Apple), "{'status': 'active'}");
        VERIFY_JSON(ledger.record(Kind::Payment, "7", Provider::Apple), "{'amount': 999}");
        QCOMPARE(problemsIn(*ledger.database), "");
    }
};

QTEST_GUILESS_MAIN(AppleTest)
#include "apple_test.moc"
