#include "core/base/errors.h"
#include "core/demo/story.h"
#include "core/support/search.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>
#include <set>

using namespace paydesk;
using namespace paydesk::test;

namespace {

std::string found(Ledger& ledger, std::string_view text) {
    std::vector<std::string> ids;
    for (const SearchHit& hit : search(*ledger.database, text, QTimeZone::utc(), 1000))
        ids.push_back(hit.record ? hit.record->key.id : hit.delivery->eventId.value());
    std::ranges::sort(ids);
    return fmt::format("{}", fmt::join(ids, " "));
}

QString today(const char* format, int daysLater = 0) {
    return QLocale::c().toString(QDateTime::fromSecsSinceEpoch(start(), Qt::UTC).addDays(daysLater), format);
}

} // namespace

class SearchTest : public QObject {
    Q_OBJECT
    Ledger shop;

private slots:
    void initTestCase() {
        const json::object order{
            {"amount", 1250}, {"amount_captured", 1250}, {"metadata", json::object{{"order_id", "ORD-77031"}}}};
        shop.deliver(with(
            eventOf("charge.succeeded", 0,
                    charge("ch_3AbC9x", "pi_3AbC9xYz", with(paidBy("Zoë Łącka-Müller", "Zoe.L@Example.com"), order))),
            {{"id", "evt_1QrS"}}));
        shop.deliver(eventOf("charge.succeeded", 0,
                             charge("ch_other", "pi_3aBc9Q",
                                    with(paidBy("Anna Maria O'Neil", "anna@example.com"), {{"amount", 123450}}))));
        shop.deliver(
            eventOf("charge.failed", 0,
                    charge("ch_declined", "pi_3aBc9Q",
                           with(paidBy("Anna Maria O'Neil", "anna@example.com", "0002"), {{"status", "failed"}}))));
        shop.deliver(eventOf("refund.created", 5, refund("re_8Kp", "pi_3AbC9xYz", 100)));
        shop.deliver(eventOf("charge.dispute.created", 5, dispute("du_5Tt", "pi_3AbC9xYz", "needs_response")));
        shop.deliver(eventOf("invoice.paid", 0, invoice("in_4Vv", "sub_1", {{"number", "O6OJ-0001"}})));
        shop.deliver(eventOf("invoice_payment.paid", 0, invoicePayment("in_4Vv", "pi_renewal")));
        shop.deliver(
            eventOf("customer.created", 0,
                    {{"object", "customer"}, {"id", "cus_1"}, {"name", "李 小龙"}, {"email", "li@example.com"}}));
        shop.deliver(with(eventOf("payout.paid", 0, {{"object", "payout"}, {"id", "po_1"}}), {{"id", "evt_payout"}}));
        shop.deliver(googleAnswer(0, googleSubscription("kmnopToken.AO-J1Ox", "ACTIVE", "GPA.3301-1234-5678")),
                     Provider::Google);
    }

    void whatACustomerGivesFindsTheirRecord_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("ids");
        const auto rows = [](const QStringList& texts, const char* ids) {
            for (const QString& text : texts)
                QTest::newRow(qPrintable(text)) << text << ids;
        };
        rows({"pi_3AbC9xYz",
              "PI_3ABC9XYZ",
              " pi_3AbC 9xYz\n",
              "“pi_3abc9x”.",
              "pi_3AbC9xYz_secret_abc",
              "ch_3abc",
              "evt_1qrs",
              "\u200bpi_3AbC9xYz",
              "https://dashboard.stripe.com/acct_1X9aaa/test/payments/pi_3AbC9xYz?tab=events",
              "Hello, my order is ORD-77031, thanks",
              "#ord 77031",
              "zoe.l@example.com",
              "Zoë <ZOE.L@example.com>",
              "mailto:zoe.l@example.com",
              "zoe lacka",
              "  MULLER  zoe",
              "Lacka-Muller",
              "Zoe\u0308",
              "4242 12.50",
              "12,50 4242",
              "visa •••• 4242 $12.50",
              "**4242, 12,50 €",
              "12,50",
              "12.5",
              "muller 12.50",
              "4242 -12,50",
              "EUR12.50",
              "Ms Zoë Łącka",
              "pi_3AbC9xYz!",
              "4242 12.50 " + today("d MMM yyyy")},
             "pi_3AbC9xYz");
        rows({"anna oneil", "o’neil", "4242 1,234.50", "1.234,50", "4242 1 234,50", "0002", "ch_declined"},
             "pi_3aBc9Q");
        rows({"pi_3abc9", "4242", "4242 " + today("yyyy-MM-dd"), today("dd.MM.yyyy") + " 4242",
              "card ending 4242 on " + today("M/d/yyyy")},
             "pi_3AbC9xYz pi_3aBc9Q");
        rows({"RE_8kp"}, "re_8Kp");
        rows({"du_5"}, "du_5Tt");
        rows({"in_4vv", "Invoice no. o6oj-0001", "李 100,00"}, "pi_renewal");
        rows({"li@example.com", "小龙", "cus_1"}, "cus_1 pi_renewal");
        rows({"evt_payout"}, "evt_payout");
        rows({"gpa.3301-12"}, "GPA.3301-1234-5678");
        rows({"kmnoptoken"}, "kmnopToken.AO-J1Ox");
        rows({"4242 99.00", "4242 " + today("yyyy-MM-dd", 9), "muller 13.00", "%", "pi%", "_", "' OR 1=1 --", " ",
              "nobody"},
             "");
    }

    void whatACustomerGivesFindsTheirRecord() {
        QFETCH(QString, text);
        QFETCH(QString, ids);
        QCOMPARE(found(shop, text.toStdString()), ids.toStdString());
    }

    void bytesThatAreNoTextFindNothingAndLongTextIsRefused() {
        QCOMPARE(found(shop, std::string("q\0\xFF\xC3z", 5)), std::string());
        QVERIFY_THROWS_EXCEPTION(InputError, found(shop, std::string(longestSearchText + 1, 'a')));
    }

    void aChangedAddressFindsOnlyByTheNewOne() {
        Ledger ledger;
        ledger.deliver(eventOf("charge.succeeded", 0, charge("ch_1", "pi_1", paidBy("Ada Old", "old@example.com"))));
        ledger.deliver(eventOf("charge.updated", 1, charge("ch_1", "pi_1", paidBy("Ada New", "new@example.com"))));
        QCOMPARE(found(ledger, "old"), std::string());
        QCOMPARE(found(ledger, "new@example.com"), std::string("pi_1"));
    }

    void anyBeginningInAnyCaseFindsExactlyItsIds() {
        Ledger ledger;
        demo::Dice dice(11);
        const auto letters = [&](int count) {
            std::string text = "pi_";
            while (count-- > 0)
                text += dice.pick(std::string_view("aAbB0_"));
            return text;
        };
        std::set<std::string> ids;
        std::vector<Delivery> deliveries;
        while (ids.size() < 200)
            deliveries.push_back(webhookOf(capture(*ids.insert(letters(static_cast<int>(dice.between(1, 5)))).first)));
        ledger.recorder.record(deliveries);
        for (int round = 0; round < 40; ++round) {
            const std::string typed = letters(static_cast<int>(dice.between(1, 4)));
            std::vector<std::string> expected;
            std::ranges::copy_if(ids, std::back_inserter(expected), [&](const std::string& id) {
                return QString(id.c_str()).startsWith(typed.c_str(), Qt::CaseInsensitive);
            });
            QCOMPARE(found(ledger, typed), fmt::format("{}", fmt::join(expected, " ")));
        }
    }

    void theCommandPrintsRows() {
        const Service service(shop.database.address());
        VERIFY_JSON(service.run({"search", "--json", "4242", "12,50"}).rows(),
                    "[{'kind':'payment','provider':'stripe','id':'pi_3AbC9xYz','amount':1250}]");
    }
};

QTEST_GUILESS_MAIN(SearchTest)
#include "search_test.moc"
