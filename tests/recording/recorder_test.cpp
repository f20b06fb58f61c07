#include "core/base/clock.h"
#include "core/control/requests.h"
#include "core/demo/fill.h"
#include "core/demo/story.h"
#include "core/listing/text_output.h"
#include "core/outbox/messages.h"
#include "core/recording/lists.h"
#include "tests/support/ledger.h"
#include "tests/support/stripe_events.h"

#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>
#include <random>

using namespace paydesk;
using namespace paydesk::test;

namespace {

std::vector<demo::Story> storiesOf(std::uint64_t seed, int count) {
    demo::Shop shop(seed, 40);
    std::vector<demo::Story> stories;
    // Every other story has days of no length, so that whole lives tie within a few seconds.
    while (std::ssize(stories) < count)
        stories.push_back(
            shop.tell(fromSeconds(start()), lastInstant, stories.size() % 2 == 0 ? Duration(24h) : Duration(1s)));
    return stories;
}

std::vector<Delivery> shuffledWithRepeats(const std::vector<demo::Story>& stories, std::mt19937& random) {
    std::vector<Delivery> deliveries;
    for (const demo::Story& story : stories) {
        for (const demo::Happening& happening : story.happenings) {
            deliveries.insert(deliveries.end(), random() % 4 == 0 ? 2 : 1,
                              webhookOf(happening.payload, happening.provider));
            if (happening.answer)
                deliveries.push_back(
                    prepareDelivery(happening.provider, Source::Resync, *happening.answer, "by a test", systemNow()));
        }
    }
    std::ranges::shuffle(deliveries, random);
    return deliveries;
}

void recordInBatches(Ledger& ledger, std::span<const Delivery> deliveries, std::size_t largest, std::mt19937& random) {
    while (!deliveries.empty()) {
        const std::size_t size = std::min(deliveries.size(), 1 + random() % largest);
        ledger.recorder.record(deliveries.first(size));
        deliveries = deliveries.subspan(size);
    }
}

json::object recordsIn(Ledger& ledger, bool withVersions) {
    json::object all;
    for (const Kind kind : {Kind::Payment, Kind::Subscription, Kind::Refund, Kind::Dispute}) {
        for (json::value& row : rowsOf(*ledger.database, recordListing(kind))) {
            if (!withVersions)
                row.as_object().erase("version");
            all[fmt::format("{} {}", nameOf(kind), JsonView(row)["id"].requiredText())] = row;
        }
    }
    return all;
}

} // namespace

class RecorderTest : public QObject {
    Q_OBJECT

private slots:
    void aDisputeInAnotherCurrencyLeavesThePaymentsAlone() {
        const json::object disputed =
            eventOf("charge.dispute.created", 90, dispute("du_1", "pi_1", "needs_response", {{"currency", "eur"}}));
        for (const auto& events : {std::array{capture("pi_1"), disputed}, std::array{disputed, capture("pi_1")}}) {
            Ledger ledger;
            for (const json::object& event : events)
                ledger.deliver(event);
            VERIFY_JSON(ledger.payment("pi_1"), "{'status': 'disputed', 'amount': 10000, 'currency': 'USD'}");
            VERIFY_JSON(rowsOf(*ledger.database, recordListing(Kind::Dispute)), "[{'currency': 'EUR'}]");
        }
    }

    void aLongUnknownStatusIsQuotedInWholeLetters() {
        Ledger ledger;
        ledger.deliver(eventOf("payment_intent.succeeded", 0, intent("pi_1", ('x' + QString(90, u'é')).toStdString())));
        const QString reason = ledger.database->scalar<std::string>("SELECT reason FROM deliveries").value().c_str();
        QVERIFY2(reason.endsWith("é\"."), qPrintable(reason));
    }

    void anyOrderAndRepetitionGivesTheRecordsOfTheStory() {
        const std::uint32_t seed =
            qEnvironmentVariableIsSet("PAYDESK_SEED") ? qEnvironmentVariableIntValue("PAYDESK_SEED") : 20270102;
        qInfo("PAYDESK_SEED=%u", seed);
        std::mt19937 random(seed);
        const auto stories = storiesOf(seed, 300);
        std::optional<json::object> first;
        for (int round = 0; round < 3; ++round) {
            Ledger ledger;
            recordInBatches(ledger, shuffledWithRepeats(stories, random), 300, random);
            const json::object records = recordsIn(ledger, false);
            std::size_t endings = 0;
            for (const demo::Story& story : stories) {
                for (const demo::Ending& ending : story.endings) {
                    const Record record = findRecord(*ledger.database, ending.key).value_or(Record{});
                    QCOMPARE(toString(record.key) + ' ' + std::string(record.status ? nameOf(*record.status) : ""),
                             toString(ending.key) + ' ' + std::string(nameOf(ending.status)));
                    QCOMPARE(record.amountRefunded, ending.amountRefunded);
                    QCOMPARE(record.parent, ending.parent);
                    ++endings;
                }
            }
            QCOMPARE(records.size(), endings);
            QCOMPARE(mismatch(records, first.value_or(records)), "");
            QCOMPARE(problemsIn(*ledger.database), "");
            first = records;
        }
    }

    void whereABatchEndsAltersNothing() {
        std::mt19937 random(7);
        const auto deliveries = shuffledWithRepeats(storiesOf(7, 40), random);
        Ledger single;
        Ledger batched;
        recordInBatches(single, deliveries, 1, random);
        batched.recorder.record(deliveries);
        QCOMPARE(mismatch(recordsIn(batched, true), recordsIn(single, true)), "");
        QCOMPARE(batched.messages(), single.messages());
        const auto verdicts = [](Ledger& ledger) {
            return ledger.database->column<std::string>("SELECT verdict FROM deliveries ORDER BY id");
        };
        QCOMPARE(verdicts(batched), verdicts(single));
    }

    void theTimelineSaysWhatEachDeliveryDid() {
        Ledger ledger;
        const auto captured = capture("pi_1", 10);
        ledger.deliver(eventOf("radar.early_fraud_warning.created", 0,
                               {{"object", "radar.early_fraud_warning"}, {"payment_intent", "pi_1"}}));
        QVERIFY(ledger.payment("pi_1").is_null());
        ledger.deliver(eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method")));
        ledger.deliver(captured);
        ledger.deliver(captured);
        ledger.deliver(eventOf("payment_intent.processing", 5, intent("pi_1", "processing")));
        ledger.deliver(capture("pi_1", 10));

        const auto timeline = loadDetail(*ledger.database, paymentKey("pi_1")).value().timeline;
        std::string story;
        for (const TimelineEntry& entry : timeline)
            story += fmt::format("{}:{} ", nameOf(entry.verdict), entry.version);
        QCOMPARE(story, "informational:0 applied:1 applied:2 duplicate:2 stale:2 unchanged:2 ");
        QCOMPARE(timeline[2].changes.front(),
                 (FieldChange{Kind::Payment, "", "status", std::string("pending"), std::string("captured")}));
        QCOMPARE(timeline[2].messages.at(0).type, "payment.captured");
        const QTimeZone tokyo("Asia/Tokyo");
        const Instant capturedAt = fromSeconds(start() + 10);
        QCOMPARE(formatSentence(timeline[4].reason, tokyo, capturedAt),
                 "Ignored: older than the capture at " + formatTime(capturedAt, tokyo).substr(11) + ".");
    }

    void idsAreComparedExactlyAndTextStaysText() {
        Ledger ledger;
        const std::string text = "Zoë'); DROP TABLE records; -- \\ \"{now}\" ? 🙂";
        for (const std::string& id : {std::string("pi_a"), std::string("pi_A"), std::string("pi_a "), text})
            QCOMPARE(ledger
                         .deliver(with(
                             eventOf("payment_intent.succeeded", 0, intent(id, "succeeded", {{"description", text}})),
                             {{"id", "evt_" + id}}))
                         .verdict,
                     Verdict::Applied);
        QCOMPARE(ledger
                     .deliver(eventOf(
                         "charge.succeeded", 1,
                         charge("ch_1", text, {{"billing_details", json::object{{"name", std::string("a\0b", 3)}}}})))
                     .verdict,
                 Verdict::Applied);
        QCOMPARE(ledger.count("records"), 4);
        QCOMPARE(mismatch(ledger.payment(text), json::object{{"id", text}, {"description", text}, {"version", 2}}), "");
    }

    void oneBadDeliveryDoesNotFailItsBatch() {
        Ledger ledger;
        ledger.deliver(capture("pi_damaged"));
        ledger.database->execute("UPDATE records SET state = ?", {Blob{"\xff"}});
        const std::array batch{webhookOf(capture("pi_1")), webhookOf(capture("pi_damaged")),
                               webhookOf(eventOf("charge.succeeded", 0, charge("ch_1", "pi_3", {{"amount", "x"}}))),
                               prepareUnreadable(Provider::Stripe, "{cut", "no JSON", "by a test", systemNow()),
                               webhookOf(capture("pi_2"))};
        std::string verdicts;
        for (const Receipt& receipt : ledger.recorder.record(batch))
            verdicts += fmt::format("{} {} ", nameOf(receipt.verdict),
                                    loadPayload(*ledger.database, receipt.delivery).has_value());
        QCOMPARE(verdicts, "applied true failed true failed true failed true applied true ");
        QCOMPARE(problemsIn(*ledger.database), "payment/stripe/pi_damaged the stored state is damaged\n");
    }

    void rejectionsTakeBoundedSpace() {
        Ledger ledger;
        for (int round = 0; round < 3; ++round)
            ledger.recorder.record(
                std::vector(500, prepareRejection(Provider::Stripe, "Wrong signature.", systemNow())));
        QCOMPARE(ledger.count("deliveries WHERE verdict = 'rejected' AND payload IS NULL"), 1000);
    }

    void anImportIsSilentForGood() {
        Ledger ledger;
        ledger.import(intent("pi_1", "succeeded"));
        QCOMPARE(ledger.import(intent("pi_1", "succeeded")).verdict, Verdict::Duplicate);
        ledger.deliver(capture("pi_1"));
        ledger.deliver(capture("pi_old", -4 * day));
        QCOMPARE(ledger.messages(), "");
        ledger.import(intent("pi_2", "succeeded"), true);
        QCOMPARE(ledger.messages(), "payment.captured");
    }

    void anArchivedRecordIsUpdatedInSilence() {
        Ledger ledger;
        ledger.deliver(capture("pi_1"));
        const auto act = [&](Action action, const std::string& id) {
            const auto request = fileRequest(*ledger.database, {action, toString(paymentKey(id)), 0, "a test order"});
            carryOutRequests(*ledger.database);
            return outcomeOf(*ledger.database, request).value().done;
        };
        QVERIFY(act(Action::Archive, "pi_1"));
        QVERIFY(!act(Action::Archive, "pi_unknown"));
        ledger.deliver(eventOf("refund.created", 9, refund("re_1", "pi_1", 10000)));
        VERIFY_JSON(ledger.payment("pi_1"), "{'status': 'refunded', 'archived': true, 'version': 3}");
        QVERIFY(rowsOf(*ledger.database, recordListing(Kind::Payment), {}).empty());
        QVERIFY(act(Action::Restore, "pi_1"));
        VERIFY_JSON(rowsOf(*ledger.database, recordListing(Kind::Refund), {}), "[{'id': 're_1', 'archived': false}]");
        QCOMPARE(ledger.messages(), "payment.captured");
        QCOMPARE(ledger.count("audit"), 3);
        QCOMPARE(problemsIn(*ledger.database), "");
    }

    void aCustomersNameReachesTheirRecords() {
        Ledger ledger;
        ledger.deliver(eventOf("customer.subscription.created", 0, subscription("sub_1", "active")));
        ledger.deliver(eventOf("customer.updated", 9,
                               {{"id", "cus_1"}, {"object", "customer"}, {"name", "Ada New"}, {"email", nullptr}}));
        ledger.deliver(
            eventOf("customer.created", 0,
                    {{"id", "cus_1"}, {"object", "customer"}, {"name", "Ada Old"}, {"email", "ada@example.com"}}));
        VERIFY_JSON(ledger.record(Kind::Subscription, "sub_1"),
                    "{'customer_name': 'Ada New', 'customer_email': 'ada@example.com'}");
    }

    void checkFindsDamage_data() {
        QTest::addColumn<QString>("damage");
        QTest::addColumn<QString>("problem");
        QTest::newRow("amount") << "UPDATE records SET amount = 1 WHERE kind = 'payment'" << "amount is 1, not 10000";
        QTest::newRow("refund") << "UPDATE records SET status = 'failed' WHERE kind = 'refund'"
                                << "status is \"failed\", not \"succeeded\"";
        QTest::newRow("lost refund") << "DELETE FROM records WHERE kind = 'refund'" << "has no record";
        QTest::newRow("lost payment") << "DELETE FROM records WHERE kind = 'payment'" << "does not exist";
        QTest::newRow("journal") << "DELETE FROM deliveries WHERE type = 'refund.created'" << "not in the journal";
        QTest::newRow("version") << "UPDATE records SET version = 9" << "does not explain";
        QTest::newRow("announced twice") << "UPDATE outbox SET type = 'payment.captured'" << "announces a capture";
    }

    void checkFindsDamage() {
        QFETCH(QString, damage);
        QFETCH(QString, problem);
        Ledger ledger;
        ledger.deliver(capture("pi_1"));
        ledger.deliver(eventOf("refund.created", 9, refund("re_1", "pi_1", 100)));
        QCOMPARE(problemsIn(*ledger.database), "");
        ledger.database->execute(damage.toStdString());
        QVERIFY(QString::fromStdString(problemsIn(*ledger.database)).contains(problem));
    }

    void pagesCoverEveryMatchOnceInOrder() {
        Ledger ledger;
        QCOMPARE(demo::fill(*ledger.database, 300, 3).payments, 300);
        QVERIFY_THROWS_EXCEPTION(UsageError, demo::fill(*ledger.database, 1, 3));
        const Listing& payments = recordListing(Kind::Payment);
        const auto all = fetchPage(*ledger.database, payments, {}, {}, 1000);
        QCOMPARE(all.size(), 300);
        const Instant middle = fromMicros(all[150].cursor.sortValue);
        for (const SortBy sortBy : {SortBy::Time, SortBy::Amount}) {
            for (const bool descending : {true, false}) {
                const ListQuery query{.status = "captured",
                                      .provider = Provider::Stripe,
                                      .since = middle,
                                      .minAmount = FaceValue::parse("14,50"),
                                      .maxAmount = FaceValue::parse("129"),
                                      .sortBy = sortBy,
                                      .descending = descending};
                std::vector<Cursor> paged;
                for (auto page = fetchPage(*ledger.database, payments, query, {}, 7); !page.empty();
                     page = fetchPage(*ledger.database, payments, query, paged.back(), 7))
                    std::ranges::transform(page, std::back_inserter(paged), &ListRow::cursor);
                std::vector<Cursor> expected;
                for (const ListRow& row : all) {
                    const Record record = findRecord(*ledger.database, row.record.value()).value();
                    const auto face =
                        FaceValue::of({record.amount.value_or(0), record.currency.value_or(Currency{})}).thousandths;
                    if (record.status == Status::Captured && record.key.provider == Provider::Stripe &&
                        record.createdAt >= middle && face >= 14500 && face <= 129000)
                        expected.push_back({sortBy == SortBy::Time ? row.cursor.sortValue : face, row.cursor.number});
                }
                std::ranges::sort(expected,
                                  [&](Cursor one, Cursor other) { return descending ? other < one : one < other; });
                QVERIFY(expected.size() > 20);
                QCOMPARE(paged, expected);
            }
        }
    }
};

QTEST_GUILESS_MAIN(RecorderTest)
#include "recorder_test.moc"
