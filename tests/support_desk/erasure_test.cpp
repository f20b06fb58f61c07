#include "core/demo/stand_in.h"
#include "core/support/notes.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"

#include <fmt/format.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

const json::object zoe = with(paidBy("Zoe Lindqvist", "Zoe.L@example.com"), {{"customer", "cus_1"}});

/// Every way in which Stripe tells of her.
std::vector<json::value> eventsAbout(std::int64_t after) {
    const json::object person{{"object", "customer"},
                              {"id", "cus_1"},
                              {"name", "Zoe Lindqvist"},
                              {"email", "zoe.l@example.com"},
                              {"phone", "+46701234567"}};
    const json::object told{{"description", "For Zoe Lindqvist"},
                            {"metadata", json::object{{"buyer", "Lindqvist"}, {"order_id", "A-1"}}},
                            {"shipping", json::object{{"name", "Zoe Lindqvist"}}},
                            {"customer", "cus_1"}};
    return {eventOf("customer.updated", after, person, {{"email", "lindqvist@example.org"}}),
            eventOf("charge.succeeded", after, charge("ch_1", "pi_1", zoe)),
            eventOf("payment_intent.succeeded", after, intent("pi_1", "succeeded", told)),
            eventOf("refund.created", after, refund("re_1", "pi_1", 700)),
            eventOf("charge.dispute.created", after,
                    dispute("du_1", "pi_1", "needs_response",
                            {{"evidence", json::object{{"customer_name", "Zoe Lindqvist"}}}})),
            eventOf("customer.subscription.updated", after,
                    subscription("sub_1", "active", {{"description", "Club for Lindqvist"}})),
            eventOf("invoice.paid", after,
                    invoice("in_1", "sub_1",
                            {{"customer_name", "Zoe Lindqvist"}, {"customer_email", "zoe.l@example.com"}})),
            eventOf("invoice_payment.paid", after, invoicePayment("in_1", "pi_renewal")),
            eventOf("charge.succeeded", after, charge("ch_guest", "pi_guest", with(zoe, {{"customer", nullptr}}))),
            eventOf("payment_method.attached", after, with(zoe, {{"object", "payment_method"}, {"id", "pm_1"}})),
            eventOf("charge.succeeded", after, charge("ch_odd", "pi_odd", with(zoe, {{"status", "settled"}})))};
}

std::string tracesIn(const std::string& stored) {
    const QByteArray text = QByteArray::fromStdString(stored).toLower();
    for (const char* trace : {"lindqvist", "zoe.l@", "zoelexample", "linden lane", "46701234567"}) {
        if (const qsizetype at = text.indexOf(trace); at >= 0)
            return text.mid(std::max<qsizetype>(at - 80, 0), 160).replace('\0', ' ').toStdString();
    }
    return {};
}

} // namespace

class ErasureTest : public QObject {
    Q_OBJECT

private slots:
    void aPersonIsErasedEverywhereAndNothingBringsThemBack_data() {
        QTest::addColumn<QString>("named");
        QTest::newRow("by id") << "cus_1";
        QTest::newRow("by address") << " ZOE.L@example.com";
    }

    void aPersonIsErasedEverywhereAndNothingBringsThemBack() {
        QFETCH(QString, named);
        Ledger ledger;
        demo::StandIn stripe;
        const Service service(ledger.database.address(),
                              fmt::format("api_key = '{}'\napi_base = '{}'\n", stripe.settings().stripe->apiKey,
                                          stripe.settings().stripe->apiBase));
        for (const json::value& payload : eventsAbout(0))
            ledger.deliver(payload);
        ledger.deliver(eventOf("charge.succeeded", 0,
                               charge("ch_2", "pi_2",
                                      with(paidBy("Bo Chen", "bo@example.com"),
                                           {{"billing_details", json::object{{"name", "Bo Chen"}}}}))));
        addNote(*ledger.database, {"du_1", Provider::Stripe, Kind::Dispute}, "Rang Ms Lindqvist");
        for (const json::value& payload : eventsAbout(10))
            stripe.learn({{}, Provider::Stripe, payload});
        stripe.learn({{}, Provider::Stripe, eventOf("charge.succeeded", 20, charge("ch_new", "pi_new", zoe))});
        const QStringList backfill{"backfill", "--provider", "stripe", "--since",
                                   QDate::currentDate().addDays(-2).toString(Qt::ISODate)};
        service.run(backfill);
        QVERIFY(ledger.count("run_items") > 0);

        VERIFY_JSON(service.run({"erase-customer", named, "--json"}).rows(), "[{'payments':3,'subscriptions':1}]");
        QVERIFY(!tracesIn(ledger.database.everything()).empty());
        const std::string announced = ledger.messages();
        QCOMPARE(service.run({"erase-customer", named, "--apply", "--reason", "asked for it"}).exitCode, 0);
        QCOMPARE(tracesIn(ledger.database.everything()), std::string());
        if (!ledger.database.address().isShared())
            QCOMPARE(tracesIn((readFile(ledger.database.address().name.c_str()) +
                               readFile((ledger.database.address().name + "-wal").c_str()))
                                  .toStdString()),
                     std::string());
        VERIFY_JSON(
            ledger.payment("pi_1"),
            "{'status':'disputed','amount_captured':10000,'amount_refunded':700,'order':'A-1','customer':'cus_1','customer_name':null}");
        VERIFY_JSON(ledger.payment("pi_2"), "{'customer_name':'Bo Chen'}");
        QCOMPARE(ledger.messages(), announced);
        QCOMPARE(problemsIn(*ledger.database), std::string());

        service.run(backfill + QStringList{"--apply", "--reason", "test"});
        VERIFY_JSON(ledger.payment("pi_new"), "{'status':'captured'}");
        for (const json::value& payload : eventsAbout(30))
            ledger.deliver(payload);
        ledger.import(charge("ch_old", "pi_old", with(zoe, {{"customer", nullptr}})));
        // Only one of a new guest payment's events has the address.
        for (const int after : {40, 42}) {
            ledger.deliver(
                eventOf("payment_intent.processing", after,
                        intent("pi_later", "processing", {{"shipping", json::object{{"name", "Zoe Lindqvist"}}}})));
            ledger.deliver(
                eventOf("charge.pending", 41, charge("ch_later", "pi_later", with(zoe, {{"customer", nullptr}}))));
        }
        // A customer who turns out to be her.
        ledger.deliver(
            eventOf("charge.succeeded", 50,
                    charge("ch_3", "pi_3",
                           {{"customer", "cus_3"}, {"billing_details", json::object{{"name", "Zoe Lindqvist"}}}})));
        addNote(*ledger.database, paymentKey("pi_3"), "Ms Lindqvist rang");
        ledger.deliver(
            eventOf("customer.updated", 51, {{"object", "customer"}, {"id", "cus_3"}, {"email", "zoe.l@example.com"}}));
        for (const char* repair : {"resync", "replay", "rebuild"})
            service.run({repair, "--all", "--apply", "--reason", "test"});
        QCOMPARE(ledger.count("runs WHERE status = 'done'"), 4);
        QCOMPARE(tracesIn(ledger.database.everything()), std::string());
        QCOMPARE(problemsIn(*ledger.database), std::string());
    }

    void aReceiptSentToSomeoneElseDoesNotEraseTheBuyer() {
        Ledger ledger;
        ledger.deliver(eventOf("charge.succeeded", 0, charge("ch_1", "pi_1", zoe)));
        ledger.deliver(
            eventOf("payment_intent.succeeded", 9,
                    intent("pi_gift", "succeeded", {{"customer", "cus_1"}, {"receipt_email", "gift@example.com"}})));
        const Outcome outcome = Service(ledger.database.address())
                                    .run({"erase-customer", "gift@example.com", "--apply", "--reason", "asked"});
        QVERIFY(outcome.err.contains("cus_1 has used the address too"));
        ledger.deliver(eventOf("charge.succeeded", 20, charge("ch_2", "pi_2", zoe)));
        VERIFY_JSON((json::array{ledger.payment("pi_1"), ledger.payment("pi_2"), ledger.payment("pi_gift")}),
                    "[{'customer_name':'Zoe Lindqvist'},{'customer_name':'Zoe Lindqvist'},{'customer_email':null}]");
    }

    void anAddressThatIsAnotherCustomersOwnStays() {
        Ledger ledger;
        const json::object dora = with(paidBy("Dora Varga", "dora@example.com"), {{"customer", "cus_2"}});
        ledger.deliver(eventOf("charge.succeeded", 0, charge("ch_1", "pi_1", zoe)));
        ledger.deliver(eventOf("charge.succeeded", 0, charge("ch_2", "pi_2", dora)));
        ledger.deliver(
            eventOf("payment_intent.succeeded", 9,
                    intent("pi_gift", "succeeded", {{"customer", "cus_1"}, {"receipt_email", "dora@example.com"}})));
        QVERIFY(Service(ledger.database.address())
                    .run({"erase-customer", "cus_1", "--apply", "--reason", "asked"})
                    .err.contains("cus_2 has used"));
        ledger.deliver(eventOf("charge.succeeded", 20, charge("ch_3", "pi_3", dora)));
        VERIFY_JSON((json::array{ledger.payment("pi_1"), ledger.payment("pi_2"), ledger.payment("pi_3")}),
                    "[{'customer_name':null},{'customer_name':'Dora Varga'},{'customer_name':'Dora Varga'}]");
    }

    void nobodyIsNoOneToErase() {
        Ledger ledger;
        const Outcome outcome =
            Service(ledger.database.address()).run({"erase-customer", "cus_9", "--apply", "--reason", "typo"});
        QCOMPARE(outcome.exitCode, 1);
        QVERIFY(outcome.err.contains("no customer has that id"));
    }
};

QTEST_GUILESS_MAIN(ErasureTest)
#include "erasure_test.moc"
