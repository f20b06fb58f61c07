#include "core/base/clock.h"
#include "core/outbox/consumers.h"
#include "core/recording/policy.h"
#include "core/support/access.h"
#include "core/support/charged_twice.h"
#include "core/support/customers.h"
#include "core/support/evidence.h"
#include "core/support/no_access.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

const std::string account = "7e3fb20b-4cdb-47cc-936d-99d65f608138";

void pay(Ledger& ledger, const std::string& id, std::int64_t after, const json::object& more = {}) {
    const json::object members =
        with(with(paidBy("Ada Quinn", "ada@example.com"), {{"customer", "cus_1"}, {"created", start() + after}}), more);
    ledger.deliver(eventOf(members.contains("status") ? "charge.failed" : "charge.succeeded", after,
                           charge("ch" + id, id, members)));
}

json::object metadata(std::string_view key, std::string_view value) {
    return {{"metadata", json::object{{key, value}}}};
}

void joinProviders(Ledger& ledger) {
    setAccountKey(*ledger.database, "user");
    const std::string capitals = QString(account.c_str()).toUpper().toStdString();
    ledger.deliver(
        eventOf("customer.created", 0, with({{"object", "customer"}, {"id", "cus_1"}}, metadata("user", capitals))));
    ledger.deliver(eventOf("customer.subscription.created", 0, subscription("sub_1", "active")));
    ledger.deliver(appleNotification("SUBSCRIBED", 10, applePeriod("100", "100", 10, {{"appAccountToken", account}})),
                   Provider::Apple);
}

std::string idsOf(const std::vector<Record>& records) {
    std::vector<std::string> ids;
    for (const Record& record : records)
        ids.push_back(fmt::format("{}:{}", nameOf(record.key.kind).front(), record.key.id));
    std::ranges::sort(ids);
    return fmt::format("{}", fmt::join(ids, " "));
}

TwiceFinding twice(Ledger& ledger, const std::string& id) {
    return explainChargedTwice(*ledger.database, paymentKey(id), QTimeZone::utc()).front();
}

std::string brokenLink(Ledger& ledger, const RecordKey& key) {
    const AccessChain chain = explainNoAccess(*ledger.database, key, QTimeZone::utc());
    return fmt::format("{}: {}", chain.broken ? nameOf(*chain.broken) : "none",
                       chain.repair ? chain.repair->label : "");
}

} // namespace

class DeskTest : public QObject {
    Q_OBJECT

private slots:
    void aCustomerIsJoinedAcrossProvidersByTheMerchantsId() {
        Ledger ledger;
        joinProviders(ledger);
        pay(ledger, "pi_1", 20);
        pay(ledger, "pi_guest", 30, with(metadata("user", account), {{"customer", nullptr}}));
        pay(ledger, "pi_someone_else", 40, metadata("user", "u_2"));
        ledger.deliver(eventOf("refund.created", 50, with(refund("re_1", "pi_1", 300), {{"created", start() + 50}})));
        const Customer customer = loadCustomer(*ledger.database, "cus_1").value();
        QCOMPARE(customer.id, account);
        QCOMPARE(idsOf(customer.records), std::string("p:100 p:pi_1 p:pi_guest r:re_1 s:100 s:sub_1"));
        QCOMPARE(customer.timeline.back().text, std::string("Refunded"));
        QCOMPARE(customer.spending.at(0).captured.minor, 20999);
        QCOMPARE(accessOf(*ledger.database, account, systemNow()).at("subscriptions").as_array().size(), 2U);
        QCOMPARE(accessOf(*ledger.database, "cus_1", systemNow()).at("subscriptions").as_array().size(), 1U);
        QVERIFY(!loadCustomer(*ledger.database, "u_3"));
        QCOMPARE(problemsIn(*ledger.database), std::string());
    }

    void aKeyThatIsSetLaterTakesARebuild() {
        Ledger ledger;
        pay(ledger, "pi_1", 0, metadata("user", "u_1"));
        const Service service(ledger.database.address(), "customer_metadata_key = 'user'\n");
        QCOMPARE(service.run({"rebuild", "--all", "--apply", "--reason", "new key"}).exitCode, 0);
        VERIFY_JSON(ledger.payment("pi_1"), "{'account':'u_1'}");
    }

    void anAssignedOwnerIsAuditedAnnouncedAndKept() {
        Ledger ledger;
        ledger.deliver(appleNotification("SUBSCRIBED", 0, applePeriod("100", "100", 0, {{"appAccountToken", nullptr}})),
                       Provider::Apple);
        const RecordKey key{"100", Provider::Apple, Kind::Subscription};
        VERIFY_JSON(rowsOf(*ledger.database, unownedListing(Kind::Subscription)), "[{'id':'100'}]");
        QCOMPARE(brokenLink(ledger, key), std::string("entitled: Assign it to a customer"));
        QVERIFY(!ledger.submit(assignRequest(key, " ", "receipt")).done);
        QVERIFY(ledger.submit(assignRequest(key, "u_9", "receipt")).done);
        ledger.deliver(
            appleNotification("DID_RENEW", 60, applePeriod("101", "100", 60, {{"appAccountToken", nullptr}})),
            Provider::Apple);
        QCOMPARE(idsOf(recordsOfCustomer(*ledger.database, "u_9", true)), std::string("p:100 p:101 s:100"));
        QCOMPARE(rowsOf(*ledger.database, unownedListing(Kind::Subscription)).size(), 0U);
        QCOMPARE(ledger.count("audit WHERE action = 'assign' AND outcome = 'Assigned.'"), 1);
        QCOMPARE(ledger.count("outbox WHERE type = 'subscription.changed' AND data LIKE '%u_9%'"), 1);
        QCOMPARE(problemsIn(*ledger.database), std::string());
    }

    void theQueueIsByDeadlineWithInquiriesApart() {
        Ledger ledger;
        const auto open = [&](const std::string& id, const char* status, int days, const char* currency) {
            ledger.deliver(eventOf("charge.dispute.created", 0,
                                   dispute(id, "pi" + id, status,
                                           {{"currency", currency},
                                            {"evidence_details", json::object{{"due_by", start() + days * day}}}})));
        };
        open("du_late", "needs_response", 9, "usd");
        open("du_answered", "under_review", 1, "usd");
        open("du_soon", "needs_response", 2, "eur");
        open("du_asked", "warning_needs_response", 3, "usd");
        open("du_won", "won", 1, "usd");
        setCaseTaken(*ledger.database, {"du_late", Provider::Stripe, Kind::Dispute}, true);
        setCaseTaken(*ledger.database, {"du_late", Provider::Stripe, Kind::Dispute}, false);
        setCaseTaken(*ledger.database, {"du_soon", Provider::Stripe, Kind::Dispute}, true);
        const json::array rows = rowsOf(*ledger.database, disputeQueue(Queue::Chargebacks));
        VERIFY_JSON(
            rows,
            "[{'id':'du_soon','time_left':'1 d 22 h','reason':'Says they did not make this payment'},{'id':'du_late','taken_by':null},{'id':'du_answered','time_left':null}]");
        QVERIFY(rows.front().at("taken_by").is_string());
        VERIFY_JSON(rowsOf(*ledger.database, disputeQueue(Queue::Inquiries)), "[{'id':'du_asked'}]");
        std::string stakes;
        for (const Stake& stake : readStakes(*ledger.database))
            stakes += formatMoney(stake.amount) + "; ";
        QCOMPARE(stakes, std::string("200.00 USD; 100.00 EUR; 100.00 USD; "));
    }

    void evidenceHoldsTheCaseAndNothingElse() {
        Ledger ledger;
        pay(ledger, "pi_before", -day, {{"description", "Kettle"}});
        pay(ledger, "pi_stranger", -day, {{"customer", "cus_2"}, {"description", "Grinder"}});
        pay(ledger, "pi_1", 0, {{"description", "<script>x</script>"}});
        ledger.deliver(capture("pi_1"));
        ledger.deliver(eventOf("invoice.paid", 0, invoice("in_1", "sub_1")));
        ledger.deliver(eventOf("invoice_payment.paid", 0, invoicePayment("in_1", "pi_1")));
        ledger.deliver(
            eventOf("customer.subscription.updated", 90,
                    subscription("sub_1", "active", {{"cancel_at_period_end", true}, {"canceled_at", start() + 80}})));
        ledger.deliver(eventOf("charge.dispute.created", 200,
                               dispute("du_1", "pi_1", "needs_response", {{"created", start() + 200}})));
        ledger.deliver(
            eventOf("refund.created", 100, with(refund("re_1", "pi_1", 2500), {{"created", start() + 100}})));
        const RecordKey key{"du_1", Provider::Stripe, Kind::Dispute};
        addNote(*ledger.database, key, "Sounds like a liar");

        const DisputeCase found = loadCase(*ledger.database, key).value();
        QCOMPARE(found.canceledAt, fromSeconds(start() + 80));
        QVERIFY(found.warnings.at(0).starts_with("25.00 USD of this payment has been refunded"));
        VERIFY_JSON(
            evidenceJson(found, WithNotes::No, systemNow()),
            "{'card_checks':{'security_code':'Matched','postal_code':'Did not match'},'earlier':[{'amount':'100.00 USD'}],"
            "'history':[{},{'amount':'100.00 USD'},{},{'what':'Refunded'},{'amount':'100.00 USD'}]}");
        const Service service(ledger.database.address());
        const QString file = ledger.database.path("evidence.html");
        QCOMPARE(service.run({"evidence", "stripe", "du_1", "--out", file}).exitCode, 0);
        const QByteArray html = readFile(file);
        QVERIFY(html.contains("&lt;script&gt;") && html.contains("Kettle") && html.contains("confirmed the payment"));
        for (const char* absent : {"<script", "Grinder", "liar", "secret"})
            QVERIFY2(!html.contains(absent), absent);
        QCOMPARE(service.run({"evidence", "stripe", "pi_1", "--out", file, "--with-notes"}).exitCode, 0);
        QVERIFY(readFile(file).contains("liar"));
        QCOMPARE(service.run({"evidence", "stripe", "du_1", "--out", "x.pdf"}).exitCode, 2);
    }

    void evidenceStaysWithinStripesLimit() {
        Ledger ledger;
        std::vector<Delivery> deliveries;
        for (int index = 0; index < 130; ++index)
            deliveries.push_back(
                webhookOf(eventOf("payment_intent.succeeded", 0,
                                  intent(fmt::format("pi_{}", index), "succeeded",
                                         {{"customer", "cus_1"}, {"description", std::string(60'000, '"')}}))));
        ledger.recorder.record(deliveries);
        for (int index = 0; index < 60; ++index)
            addNote(*ledger.database, paymentKey("pi_0"), std::string(longestNote, '"'));
        QVERIFY(
            evidenceHtml(loadCase(*ledger.database, paymentKey("pi_0")).value(), WithNotes::Yes, systemNow()).size() <
            largestEvidenceBytes);
    }

    void eachLookOfADoubleChargeHasItsVerdict() {
        const auto verdictAfter = [](const std::function<void(Ledger&)>& more) {
            Ledger ledger;
            pay(ledger, "pi_1", 0, metadata("order_id", "A-1"));
            more(ledger);
            return std::string(nameOf(twice(ledger, "pi_1").verdict));
        };
        QCOMPARE(verdictAfter([](Ledger&) {}), "one_charge");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", -2 * day, metadata("order_id", "A-1")); }),
                 "two_captures");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", 60, {{"customer", nullptr}}); }),
                 "suspected_two_captures");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", -2 * day); }), "one_charge");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", 60, {{"currency", "eur"}}); }), "one_charge");
        QCOMPARE(verdictAfter([](Ledger& shop) {
                     pay(shop, "pi_2", 60, with(paidBy("Bo Chen", "bo@example.com"), {{"customer", "cus_2"}}));
                 }),
                 "one_charge");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", -60, {{"captured", false}}); }), "hold_and_capture");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_1", -1, {{"captured", false}}); }), "hold_and_capture");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", -60, {{"status", "failed"}}); }),
                 "decline_and_success");
        QCOMPARE(verdictAfter([](Ledger& shop) {
                     const json::object again = capture("pi_1");
                     shop.deliver(again);
                     shop.deliver(again);
                 }),
                 "delivered_twice");
        QCOMPARE(verdictAfter([](Ledger& shop) {
                     pay(shop, "pi_2", 60);
                     for (const auto& [id, reason] :
                          {std::pair{"1", "subscription_cycle"}, std::pair{"2", "subscription_update"}}) {
                         shop.deliver(eventOf("invoice.paid", 0,
                                              invoice(std::string("in_") + id, "sub_1", {{"billing_reason", reason}})));
                         shop.deliver(eventOf("invoice_payment.paid", 0,
                                              invoicePayment(std::string("in_") + id, std::string("pi_") + id)));
                     }
                 }),
                 "renewal_and_proration");
        QCOMPARE(verdictAfter([](Ledger& shop) { pay(shop, "pi_2", -60 * day, metadata("order_id", "A-1")); }),
                 "one_charge");
        QCOMPARE(verdictAfter([](Ledger& shop) {
                     pay(shop, "pi_2", 60, with(paidBy("A. Da", "a.da@example.com", "1111"), {{"customer", nullptr}}));
                 }),
                 "one_charge");
        Ledger ledger;
        joinProviders(ledger);
        ledger.deliver(eventOf("customer.subscription.created", 0, subscription("sub_2", "active")));
        QCOMPARE(explainChargedTwice(*ledger.database, account, QTimeZone::utc()).back().verdict,
                 TwiceVerdict::TwoSubscriptions);
        const TwiceFinding stores = explainChargedTwice(*ledger.database, account, QTimeZone::utc()).front();
        QCOMPARE(stores.verdict, TwiceVerdict::TwoStores);
        QVERIFY(stores.refund.find("Only Apple") != std::string::npos);
    }

    void twoAmountsForOneOrderAreNotDenied() {
        Ledger ledger;
        pay(ledger, "pi_1", 0, metadata("order_id", "A-1"));
        pay(ledger, "pi_2", 60, with(metadata("order_id", "A-1"), {{"amount", 5500}, {"amount_captured", 5500}}));
        QCOMPARE(twice(ledger, "pi_1").verdict, TwiceVerdict::TwoForOneOrder);
        QVERIFY(!twice(ledger, "pi_1").refundable);
    }

    void whatWasTakenIsComparedAndNotWhatWasHeld() {
        const auto verdictOn = [](int held, int first, int second) {
            Ledger ledger;
            pay(ledger, "pi_1", 0, with(metadata("order_id", "A-1"), {{"amount_captured", first}}));
            pay(ledger, "pi_2", 60, with(metadata("order_id", "A-1"), {{"amount", held}, {"amount_captured", second}}));
            return twice(ledger, "pi_1").verdict;
        };
        QCOMPARE(verdictOn(5000, 5000, 5000), TwiceVerdict::TwoCaptures);
        QCOMPARE(verdictOn(10000, 6000, 4000), TwiceVerdict::TwoForOneOrder);
    }

    void aDisputeOfARefundedPaymentIsStillCalledOpen() {
        Ledger ledger;
        pay(ledger, "pi_1", 0, {{"amount_refunded", 10000}});
        ledger.deliver(eventOf("charge.dispute.created", 90, dispute("du_1", "pi_1", "needs_response")));
        QVERIFY(twice(ledger, "pi_1").summary.find("while a dispute is open") != std::string::npos);
    }

    void noRefundIsOfferedForWhatTheBankHasTakenBack() {
        for (const auto& [status, words] :
             {std::pair{"needs_response", "taken back 100.00 USD"}, std::pair{"lost", "returned 100.00 USD"},
              std::pair{"won", "No refund is on its way"}}) {
            Ledger ledger;
            pay(ledger, "pi_1", 0);
            pay(ledger, "pi_2", 60);
            ledger.deliver(eventOf("charge.dispute.updated", 90, dispute("du_1", "pi_1", status)));
            const TwiceFinding finding = twice(ledger, "pi_2");
            QVERIFY2(finding.refund.find(words) != std::string::npos, finding.refund.c_str());
            QCOMPARE(finding.refundable.has_value(), status == std::string("won"));
        }
    }

    void refundsKnownOnlyByTheirTotalAreAllTold() {
        Ledger ledger;
        pay(ledger, "pi_1", 0, {{"amount_refunded", 500}});
        pay(ledger, "pi_2", 60, {{"amount_refunded", 10000}});
        ledger.deliver(eventOf("refund.created", 30, refund("re_1", "pi_1", 200)));
        const std::string summary = twice(ledger, "pi_1").summary;
        for (const char* words :
             {"A refund of 2.00 USD was sent", " 3.00 USD has been refunded", " 100.00 USD has been refunded"})
            QVERIFY2(summary.find(words) != std::string::npos, summary.c_str());
    }

    void aVerdictTellsOfTheRefundAndKeepsIdsFromTheCustomer() {
        Ledger ledger;
        pay(ledger, "pi_1", 0);
        pay(ledger, "pi_2", 60);
        QVERIFY(twice(ledger, "pi_1").refundable == paymentKey("pi_2"));
        ledger.deliver(eventOf("refund.created", 90, refund("re_1", "pi_2", 10000, "pending")));
        const TwiceFinding finding = twice(ledger, "pi_1");
        QVERIFY(!finding.refundable);
        QVERIFY(finding.summary.find("A refund of 100.00 USD has been on its way") != std::string::npos);
        QVERIFY(finding.summary.find("pi_") == std::string::npos &&
                finding.summary.find("operator") == std::string::npos);
    }

    void theChainNamesItsFirstBrokenLink() {
        Ledger ledger;
        const RecordKey key = paymentKey("pi_1");
        QCOMPARE(brokenLink(ledger, key), "received: Ask Stripe");
        ledger.deliver(
            eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method", {{"customer", "cus_1"}})));
        QCOMPARE(brokenLink(ledger, key), "received: Ask Stripe");
        ledger.recorder.record(
            std::array{prepareRejection(Provider::Stripe, "Wrong signature.", fromSeconds(start() + 30))});
        QCOMPARE(brokenLink(ledger, key), "verified: Ask Stripe");
        ledger.deliver(eventOf("payment_intent.succeeded", 1, intent("pi_1", "settled")));
        QCOMPARE(brokenLink(ledger, key), "recorded: Replay the delivery");
        ledger.deliver(capture("pi_1", 2));
        QCOMPARE(brokenLink(ledger, key), "queued: ");
        registerConsumers(*ledger.database, std::array{ConsumerSettings{.name = "shop"}});
        QCOMPARE(brokenLink(ledger, key), "queued: Send it now");
        ledger.deliver(eventOf("refund.created", 3, refund("re_1", "pi_1", 10000)));
        QCOMPARE(brokenLink(ledger, key), "entitled: ");

        pay(ledger, "pi_2", 0);
        QCOMPARE(brokenLink(ledger, paymentKey("pi_2")), "delivered: ");
        setPaused(*ledger.database, "shop", true);
        QCOMPARE(brokenLink(ledger, paymentKey("pi_2")), "delivered: Resume the consumer");
        ledger.database->execute("UPDATE pending SET state = 'dead', last_error = 'HTTP 500'");
        const AccessChain chain = explainNoAccess(*ledger.database, paymentKey("pi_2"), QTimeZone::utc());
        QVERIFY(chain.sentence.find("HTTP 500") != std::string::npos &&
                chain.summary.find("HTTP") == std::string::npos);
        Request retry = chain.repair->request.value();
        retry.reason = "mended";
        QVERIFY(ledger.submit(retry).done);
        QCOMPARE(ledger.count("pending WHERE state = 'retrying'"), 1);
    }
};

QTEST_GUILESS_MAIN(DeskTest)
#include "desk_test.moc"
