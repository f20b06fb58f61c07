#include "core/node/workers.h"
#include "core/outbox/messages.h"
#include "core/recording/lists.h"
#include "tests/support/run_bench.h"
#include "tests/support/test_consumer.h"

using namespace paydesk;
using namespace paydesk::test;

class ReplayingTest : public QObject {
    Q_OBJECT

private slots:
    void aReplayedImportStaysSilent() {
        Bench bench;
        Delivery delivery = importOf(capture("pi_1"));
        delivery.parsed = {.eventId = delivery.parsed.eventId, .hasFailed = true};
        bench.recorder.record(std::array{delivery}, false);
        QCOMPARE(countsOf(bench.apply(bench.preview({}))), said("done", 1));
        QCOMPARE(bench.messages(), "");
    }

    void aRedeliveryTakesOnlyWhatWasNamedAndPreviewed() {
        Bench bench;
        registerConsumers(*bench.database, std::array{ConsumerSettings{.name = "a"}, ConsumerSettings{.name = "b"}});
        bench.deliver(capture("pi_1"));
        bench.deliver(eventOf("refund.created", 5, refund("re_1", "pi_1", 100)));
        const auto markSent = [&](const char* consumer) {
            bench.database->execute(
                "INSERT INTO sent SELECT message, consumer, 0, 0, 0 FROM pending WHERE consumer = ?", {consumer});
            bench.database->execute("DELETE FROM pending WHERE consumer = ?", {consumer});
        };
        markSent("a");
        const std::string first = JsonView(rowsOf(*bench.database, outboxListing()).front())["id"].requiredText();
        const Run run = bench.preview(ofIds(RunKind::Redeliver, {"re_1", first}));
        markSent("b");
        QCOMPARE(countsOf(bench.apply(run)), said("done", 2));
        VERIFY_JSON(rowsOf(*bench.database, queueListing()),
                    "[{'type': 'payment.captured', 'consumer': 'a'}, {'type': 'refund.succeeded', 'consumer': 'a'}]");
    }

    void aReplayRecordsWhatFailedAndNeitherUndoesNorRepeats() {
        Bench bench;
        bench.deliver(capture("pi_1"));
        bench.deliver(eventOf("refund.created", 5, refund("re_1", "pi_1", 10000)));
        bench.import(intent("pi_2", "requires_action"));
        bench.deliver(eventOf("payment_intent.processing", 0, intent("pi_2", "processing")));
        failToRead(bench, with(capture("pi_3"), {{"id", "evt_3"}}));
        bench.deliver(eventOf("charge.succeeded", 0, charge("ch_4", "pi_4", {{"amount", "x"}})));
        bench.recorder.record(std::array{prepareRejection(Provider::Stripe, "Wrong signature.", systemNow())});
        const std::string messages = bench.messages();

        QCOMPARE(countsOf(bench.preview(ofIds(RunKind::Replay, {"pi_1", "evt_3"}))), said("previewed", 1, 2));
        QCOMPARE(
            countsOf(bench.preview({.filter = {.matching = {{"type", "refund.created"}, {"parser_version", "1"}}}})),
            said("previewed", 0, 1));
        const Run run = bench.apply(bench.preview({}));
        QCOMPARE(countsOf(run), said("done", 1, 4, 1, 1));
        QVERIFY(bench.items(run).back().at("note").as_string().starts_with("It failed verification"));
        QCOMPARE(bench.messages(), messages + " payment.captured");
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'refunded', 'version': 2}");
        VERIFY_JSON(bench.payment("pi_2"), "{'status': 'pending'}");
        QCOMPARE(bench.count("deliveries WHERE event_id = 'evt_3' AND verdict = 'applied' AND record_id = 'pi_3'"), 1);
        QCOMPARE(bench.preview({}).forecast.writes, 0);
        QCOMPARE(problemsIn(*bench.database), "");
    }

    void checkFindsWhatAFaultyParserWroteAndARebuildMendsIt() {
        Bench bench;
        misread(bench, capture("pi_1"),
                eventOf("payment_intent.succeeded", 0, intent("pi_1", "succeeded", {{"amount", 1'000'000}})));
        misread(bench, eventOf("refund.created", 5, refund("re_1", "pi_1", 100)),
                eventOf("refund.created", 5, refund("re_ghost", "pi_1", 100)));
        for (const char* id : {"pi_sound", "pi_unreadable", "pi_archived"})
            bench.deliver(capture(id));
        bench.submit({Action::Archive, toString(paymentKey("pi_archived")), 0, "a test"});
        bench.database->execute("UPDATE records SET state = ? WHERE id = 'pi_unreadable'", {Blob{"\xff"}});
        bench.database->execute("UPDATE records SET amount = 7 WHERE id = 'pi_archived'");
        QVERIFY(problemsIn(*bench.database).find("amount is 1000000, not 10000") != std::string::npos);
        const std::string messages = bench.messages();

        const Run run = bench.preview({.kind = RunKind::Rebuild, .filter = {.withArchived = true}, .announce = true});
        QCOMPARE(countsOf(bench.apply(run)), said("done", 3, 1));
        QCOMPARE(problemsIn(*bench.database), "");
        VERIFY_JSON(bench.payment("pi_1"), "{'amount': 10000, 'amount_refunded': 100, 'version': 3}");
        VERIFY_JSON(rowsOf(*bench.database, recordListing(Kind::Refund)), "[{'id': 're_1'}]");
        VERIFY_JSON(bench.payment("pi_archived"), "{'amount': 10000, 'archived': true}");
        QCOMPARE(std::get<Money>(loadEntries(*bench.database, paymentKey("pi_1")).back().changes.at(0).before).minor,
                 1'000'000);
        for (const char* id : {"pi_1", "pi_unreadable"})
            bench.deliver(capture(id, 9));
        QCOMPARE(bench.messages(), messages + " record.corrected");
        QCOMPARE(countsOf(bench.preview({.kind = RunKind::Rebuild, .filter = {.withArchived = true}})),
                 said("previewed", 0, 4));
    }

    void aRedeliverySendsTheSameMessagesAgain() {
        TestConsumer consumer;
        Bench bench;
        bench.deliver(capture("pi_before"));
        const Workers workers({.database = bench.database.address(), .consumers = {consumer.settings("billing")}});
        bench.deliver(capture("pi_1"));
        QTRY_COMPARE(bench.count("sent"), 1);
        const auto finished = [&](const Request& request) {
            const std::int64_t id = bench.submit(request).run;
            return QTest::qWaitFor([&] { return bench.count("runs WHERE status IN ('previewing', 'running')") == 0; })
                       ? id
                       : -1;
        };
        const std::int64_t id = finished(previewRequest({.kind = RunKind::Redeliver}));
        QCOMPARE(consumer.accepted(), 1);
        finished(runRequest(Action::ApplyRun, id, "it lost them"));
        QCOMPARE(countsOf(loadRun(*bench.database, id).value()), said("done", 1, 0, 1));
        QTRY_COMPARE(consumer.accepted(), 2);
        QCOMPARE(consumer.tries()[1].body, consumer.tries()[0].body);
        QVERIFY(loadEntries(*bench.database, paymentKey("pi_1")).back().reason.find("it lost them") !=
                std::string::npos);
    }
};

QTEST_GUILESS_MAIN(ReplayingTest)
#include "replaying_test.moc"
