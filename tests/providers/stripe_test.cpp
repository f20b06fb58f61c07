#include "core/base/clock.h"
#include "core/providers/stripe/signature.h"
#include "core/recording/importer.h"
#include "core/recording/lists.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"

#include <QDir>
#include <QDirIterator>
#include <fmt/format.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

bool isAuthentic(std::string_view header, std::string_view body = R"({"id":"evt_1"})", std::int64_t now = 1700000000) {
    try {
        stripe::makeVerifier({"whsec_other", "whsec_example"})(
            {[&](std::string_view) { return header; }, body, fromSeconds(now)});
        return true;
    } catch (const NotAuthentic&) {
        return false;
    }
}

const QString samples = PAYDESK_SOURCE_DIR "/../shared/samples/stripe";

/// The right values for each public sample, read off the files: kind, status and amount of what it is about.
const std::map<QString, std::string> sampleValues{
    {"rubymock.charge.captured", "payment captured 100"},
    {"rubymock.charge.dispute.closed", ""},
    {"rubymock.charge.dispute.created", "dispute inquiry 100"},
    {"rubymock.charge.dispute.funds_reinstated", "dispute open 25000"},
    {"rubymock.charge.dispute.funds_withdrawn", "dispute open 25000"},
    {"rubymock.charge.dispute.updated", ""},
    {"rubymock.charge.failed", "payment failed 2000"},
    {"rubymock.charge.refund.updated", "refund succeeded 100"},
    {"rubymock.charge.refunded", "payment refunded 100"},
    {"rubymock.charge.succeeded", "payment captured 2000"},
    {"rubymock.checkout.session.completed", "payment captured 3000"},
    {"rubymock.customer.subscription.created", "subscription active 1500"},
    {"rubymock.customer.subscription.deleted", "subscription ended 1500"},
    {"rubymock.customer.subscription.updated", "subscription active 1500"},
    {"rubymock.invoice.paid", "payment captured 2000"},
    {"rubymock.invoice.payment_action_required", "payment requires_action 2000"},
    {"rubymock.invoice.payment_failed", "payment failed 2000"},
    {"rubymock.invoice.upcoming", ""},
    {"rubymock.payment_intent.amount_capturable_updated", "payment authorized 2000"},
    {"rubymock.payment_intent.canceled", "payment canceled 2000"},
    {"rubymock.payment_intent.created", "payment pending 2000"},
    {"rubymock.payment_intent.payment_failed", "payment failed 2000"},
    {"rubymock.payment_intent.processing", "payment pending 900"},
    {"rubymock.payment_intent.requires_action", "payment requires_action 2000"},
    {"rubymock.payment_intent.succeeded", "payment captured 2000"},
    {"supabase.charge.dispute.created", "dispute inquiry 1000"},
    {"supabase.charge.failed", "payment failed 2500"},
    {"supabase.charge.refunded", "payment refunded 2500"},
    {"supabase.charge.succeeded", "payment captured 3000"},
    {"supabase.checkout.session.completed", "payment captured 999"},
    {"supabase.customer.subscription.created", "subscription active 0"},
    {"supabase.customer.subscription.deleted", "subscription ended 0"},
    {"supabase.customer.subscription.updated", "subscription active 0"},
    {"supabase.invoice.finalized", ""},
    {"supabase.invoice.paid", ""},
    {"supabase.invoice.updated", ""},
    {"supabase.invoice_payment.paid", "payment captured 2000"},
    {"supabase.payment_intent.created", "payment pending 1000"},
    {"supabase.radar.early_fraud_warning.created", ""},
    {"supabase.refund.created", "refund succeeded 1000"},
    {"2020-08-27.charge.succeeded", "payment captured 2500"},
    {"2020-08-27.payment_intent.requires_action", "payment requires_action 2900"},
    {"2020-08-27.payment_intent.succeeded", "payment captured 2900"},
    {"2020-08-27.subscription.active", "subscription active 25000"},
    {"2020-08-27.subscription.incomplete", "subscription pending 2500"},
    {"2022-11-15.charge.succeeded", "payment captured 1000"},
    {"2023-08-16.subscription.active", "subscription active 2500"},
    {"2024-06-20.invoice.paid", "payment captured 1000"},
    {"2024-12-18.acacia.invoice.paid", "payment captured 1000"},
    {"2025-03-31.basil.payment_intent.requires_action", "payment requires_action 2500"},
    {"2025-10-29.clover.charge.succeeded", "payment captured 1000"},
    {"2025-10-29.clover.invoice.paid", ""},
    {"2025-10-29.clover.list.invoice_payment", "payment captured 1000"},
    {"2025-10-29.clover.payment_intent.requires_capture", "payment authorized 2900"},
    {"2025-10-29.clover.payment_intent.succeeded", "payment captured 1000"},
    {"2025-10-29.clover.refund.succeeded", "refund succeeded 1000"},
    {"2025-10-29.clover.subscription.active", "subscription active 1000"},
    {"2025-10-29.clover.subscription.canceled", "subscription ended 1000"},
    {"2025-10-29.clover.subscription.trialing", "subscription trialing 1000"},
    {"2026-03-25.dahlia.charge.succeeded", "payment captured 1000"},
    {"2026-03-25.dahlia.checkout.session.open", ""},
    {"2026-03-25.dahlia.invoice.paid", ""},
    {"2026-03-25.dahlia.list.invoice_payment", "payment captured 1000"},
    {"2026-03-25.dahlia.payment_intent.requires_action", "payment requires_action 2500"},
    {"2026-03-25.dahlia.payment_intent.succeeded", "payment captured 1000"},
    {"2026-03-25.dahlia.subscription.active", "subscription active 1000"},
    {"2026-03-25.dahlia.subscription.incomplete", "subscription pending 2500"},
    {"2026-03-25.dahlia.subscription.trialing", "subscription trialing 2500"},
    {"djstripe.dispute.funds_reinstated", "dispute under_review 1000"},
    {"djstripe.dispute.needs_response", "dispute open 1000"},
    {"djstripe.payment_intent.disputed", "payment captured 1000"},
    {"stripemock.dispute", "dispute inquiry 1000"}};

} // namespace

class StripeTest : public QObject {
    Q_OBJECT

private slots:
    void signaturesFollowThePublishedScheme() {
        const std::string mac = "2f6f24854ba5c8d505c37e6fc0a06fc74456f1a4042208e7acdd4bd0bdbd599e";
        const std::string header = "t=1700000000,v1=" + mac;
        QVERIFY(isAuthentic(header));
        QVERIFY(isAuthentic("t=1700000000,v1=00,v0=11,v1=" + mac));
        QVERIFY(isAuthentic(header, R"({"id":"evt_1"})", 1700000300));
        QVERIFY(!isAuthentic(header, R"({"id":"evt_1"})", 1700000301));
        QVERIFY(!isAuthentic(header, R"({"id":"evt_1"})", 1699999699));
        QVERIFY(!isAuthentic(header, R"({"id":"evt_2"})"));
        for (const std::string& wrong : {std::string(), "v1=" + mac, "t=1700000000,v0=" + mac, "t=1700000001,v1=" + mac,
                                         "t=1e9,v1=" + mac, header.substr(0, 70)})
            QVERIFY2(!isAuthentic(wrong), wrong.c_str());
    }

    void secretsAreRemovedWhereverTheyStand() {
        json::value payload = eventOf(
            "payment_intent.requires_action", 0,
            intent("pi_1", "requires_action",
                   {{"next_action",
                     json::object{{"type", "redirect_to_url"},
                                  {"use_stripe_sdk", json::object{{"stripe_js", "https://x.example/Hidden"}}}}},
                    {"latest_charge", charge("ch_1", "pi_1",
                                             {{"receipt_url", "https://x.example/Hidden"},
                                              {"refunds", json::object{{"url", "/v1/refunds"}}}})},
                    {"metadata",
                     json::object{{"back", "https://shop.example/?payment_intent_client_secret=pi_1_secret_Hidden&a=1"},
                                  {"plan", "top_secret_plan"},
                                  {"coded", "secret%3Dpi_1_secret_Hidden"}}}}),
            {{"client_secret", "Hidden"}, {"url", "https://pay.shop.example/Hidden"}});
        removeSecrets(Provider::Stripe, payload);
        const QString text = QString::fromStdString(json::serialize(payload));
        QVERIFY2(!text.contains("Hidden") && !text.contains("NeverKept"), qPrintable(text));
        QVERIFY(text.contains("redirect_to_url") && text.contains("/v1/refunds") && text.contains("top_secret_plan") &&
                text.contains("&a=1"));
        QVERIFY(withoutSecrets(R"({"client_secret": "Hidden", "a": "pi_1_secret_Hidden", "url": "https:Hidden")")
                    .find("Hidden") == std::string::npos);
    }

    void aWrongValueFailsWithItsName() {
        const auto why = [](const json::object& more) {
            return parsePayload(Provider::Stripe,
                                eventOf("payment_intent.succeeded", 0, intent("pi_1", "succeeded", more)))
                .note;
        };
        QCOMPARE(why({{"amount", "ten"}}), "Not understood: \"amount\" should be a whole number.");
        QCOMPARE(why({{"amount", -1}}), "Not understood: \"amount\" should be zero or more.");
        QCOMPARE(why({{"amount", 1'000'000'000'000}}), "Not understood: \"amount\" should be at most 12 digits long.");
        QCOMPARE(why({{"created", 1'700'000'000'000}}),
                 "Not understood: \"created\" should be a time in seconds since 1970.");
        QCOMPARE(why({{"status", "exploded"}}), "Not understood: unknown status \"exploded\".");
    }

    void everyPublicSampleImportsWithTheRightValues() {
        if (!QFile::exists(samples))
            QSKIP("../shared/samples is absent");
        std::size_t seen = 0;
        for (const QString& folder : {samples + "/events", samples + "/objects"}) {
            for (const QFileInfo& file : QDir(folder).entryInfoList(QDir::Files)) {
                Ledger ledger;
                std::string remarks;
                const auto result =
                    importFiles(*ledger.database, {file.filePath().toStdString()},
                                {.onRemark = [&](const ImportRemark& remark) { remarks += remark.text; }});
                QVERIFY2(result.unreadable == 0, remarks.c_str());
                const bool hasNoId = isOneOf(file.completeBaseName(), "rubymock.charge.dispute.closed",
                                             "rubymock.charge.dispute.updated");
                QCOMPARE(remarks, hasNoId ? "The dispute has no id, so it cannot be recorded." : "");

                const std::string& expected = sampleValues.at(file.completeBaseName());
                const Kind kind = fromName<Kind>(expected.substr(0, expected.find(' '))).value_or(Kind::Payment);
                std::string found;
                for (const json::value& row : rowsOf(*ledger.database, recordListing(kind)))
                    found += fmt::format("{} {} {}", nameOf(kind), JsonView(row)["status"].requiredText(),
                                         json::serialize(row.at("amount")));
                QVERIFY2(found == expected, qPrintable(file.fileName() + ": " + found.c_str()));

                const QString stored = QString::fromStdString(
                    loadPayload(*ledger.database, ledger.database->scalar("SELECT id FROM deliveries").value())
                        .value());
                QVERIFY2(!stored.contains("_secret_") && !stored.contains("stripe.com/i/") &&
                             !stored.contains("pay.stripe.com"),
                         qPrintable(file.fileName()));
                QVERIFY(
                    !(readFile(ledger.database.path("paydesk.db")) + readFile(ledger.database.path("paydesk.db-wal")))
                         .contains("_secret_"));
                QCOMPARE(problemsIn(*ledger.database), "");
                ++seen;
            }
        }
        QCOMPARE(seen, sampleValues.size());
    }
};

QTEST_GUILESS_MAIN(StripeTest)
#include "stripe_test.moc"
