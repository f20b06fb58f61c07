#include "core/control/roles.h"
#include "core/recording/lists.h"
#include "tests/support/run_bench.h"

using namespace paydesk;
using namespace paydesk::test;

class SteeringTest : public QObject {
    Q_OBJECT

private slots:
    void aRecordThatMovedIsSkippedAndCanBePreviewedAgain() {
        Bench bench;
        for (const char* id : {"pi_1", "pi_2"}) {
            bench.deliver(eventOf("payment_intent.processing", 0, intent(id, "processing")));
            bench.teach(intent(id, "succeeded"));
        }
        const Run run = bench.preview({.kind = RunKind::Resync, .filter = {.status = "pending"}});
        bench.deliver(eventOf("payment_intent.requires_action", 5, intent("pi_1", "requires_action")));
        QCOMPARE(countsOf(bench.apply(run)), said("done", 1, 0, 1));
        VERIFY_JSON(bench.items(run),
                    "[{'record': 'pi_1', 'outcome': 'conflict'}, {'record': 'pi_2', 'outcome': 'changed'}]");
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'requires_action'}");
        VERIFY_JSON(rowsOf(*bench.database, conflictListing()),
                    "[{'outcome': 'skipped', 'expected_version': 1, 'found_version': 2}]");
        QCOMPARE(problemsIn(*bench.database), "");
        QCOMPARE(countsOf(bench.apply(bench.preview({.conflictsOf = run.id}))), said("done", 1));
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'captured'}");
    }

    void aTrialPausesAndARunCanBeResumedOrCancelled() {
        Bench bench;
        for (int index = 0; index < 10; ++index)
            failToRead(bench, capture(fmt::format("pi_{}", index)));
        const Run first = bench.steer(Action::ApplyRun, bench.preview({}), 3);
        QCOMPARE(first.status, RunStatus::Paused);
        QCOMPARE(bench.count("outbox"), 3);
        QVERIFY(!bench.submit(runRequest(Action::ApplyRun, first.id, "twice")).done);
        QCOMPARE(bench.steer(Action::CancelRun, first).counts().remaining, 7);
        QVERIFY(!bench.submit(runRequest(Action::ResumeRun, first.id, "too late")).done);

        const Run second = bench.preview({});
        bench.submit(runRequest(Action::ApplyRun, second.id, "the rest"));
        QCOMPARE(bench.steer(Action::PauseRun, second).counts().remaining, 7);
        QCOMPARE(countsOf(bench.steer(Action::ResumeRun, second)), said("done", 7, 3));
    }

    void aRunThatIsKilledGoesOnAndDoesEachItemOnce() {
        Bench bench;
        for (int index = 0; index < 60; ++index)
            failToRead(bench, capture(fmt::format("pi_{}", index)));
        const Run run = bench.preview({.itemsPerSecond = 20});
        Service node(bench.database.address(), {}, 1);
        node.start();
        bench.submit(runRequest(Action::ApplyRun, run.id, "after the fix"));
        QTRY_VERIFY(bench.count("outbox") > 0);
        node.kill();
        QVERIFY(bench.count("outbox") < 60);
        node.start();
        QTRY_COMPARE_WITH_TIMEOUT(countsOf(loadRun(*bench.database, run.id).value()), said("done", 60), 20000);
        QCOMPARE(bench.count("timeline"), 60);
        QCOMPARE(bench.count("outbox"), 60);
    }

    void theCommandsOnlyPreviewUnlessToldToApply() {
        Bench bench;
        const QTemporaryDir folder;
        const std::string config = storeConfig(bench.standIn, folder);
        Service service(bench.database.address(), config);
        bench.teach(capture("pi_1"));
        const QStringList resync{"resync", "--provider", "stripe", "--id", "pi_1", "--json"};
        VERIFY_JSON(
            service.run(resync).rows(),
            "[{'record': 'pi_1', 'outcome': 'changed'}, {'status': 'previewed', 'matched': 1, 'changed': 1, 'unchanged': 0, 'skipped': 0, 'failed': 0}]");
        QVERIFY(bench.payment("pi_1").is_null());
        for (const QStringList& wrong :
             {resync + QStringList{"--apply"}, QStringList{"replay"}, resync + QStringList{"--status", "pending"},
              resync + QStringList{"--trial", "1"}, QStringList{"rebuild", "--status", "pendng"},
              QStringList{"backfill", "--all"}, QStringList{"rebuild", "--all", "--id", "x"}})
            QCOMPARE(service.run(wrong).exitCode, 2);
        const Outcome refused = Service(bench.database.address()).run({"backfill", "--provider", "stripe", "--all"});
        QVERIFY(refused.exitCode == 1 && refused.out.contains("no API credentials"));

        // On a server an operator's command only files requests, and a node does the work.
        DatabaseAddress login = bench.database.address();
        if (login.isShared()) {
            login = bench.database.createLogin("operator");
            grantRole(*bench.database, Role::Operator, login.user);
        }
        service.start();
        const Service operating(login, login.isShared() ? "" : config);
        VERIFY_JSON(operating.run(resync + QStringList{"--apply", "--reason", "they say they paid"}).rows().back(),
                    "{'status': 'done', 'changed': 1}");
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'captured'}");
        QVERIFY(operating.run({"run", "report", "3", "--csv"}).out.contains("Status: captured"));
        QVERIFY(operating.run({"rebuild", "--all"})
                    .out.endsWith("matched 1, changed 0, unchanged 1, skipped 0, failed 0\n"));
    }

    void aPaymentIsRepairedOnceHoweverManyOfItsRefundsAreChosen() {
        Bench bench;
        bench.deliver(capture("pi_1"));
        bench.teach(capture("pi_1"));
        std::vector<std::string> ids;
        for (int count = 0; count < 60; ++count)
            bench.deliver(
                eventOf("refund.created", 5 + count, refund(ids.emplace_back(fmt::format("re_{}", count)), "pi_1", 1)));
        bench.database->execute("UPDATE records SET amount_captured = 7 WHERE id = 'pi_1'");
        QCOMPARE(bench.preview({.kind = RunKind::Resync, .recordKind = Kind::Refund}).counts().matched, 1);
        const Run run = bench.preview(ofIds(RunKind::Rebuild, ids));
        QCOMPARE(countsOf(run), said("previewed", 1));
        QCOMPARE(run.forecast.money.at(0).captured, 10'000 - 7);

        ids.emplace_back("pi_1");
        QCOMPARE(bench.preview(ofIds(RunKind::Replay, ids)).counts().matched, 61);
        QCOMPARE(bench.preview(ofIds(RunKind::Redeliver, ids)).counts().matched, bench.count("outbox"));
    }

    void anOverlongIdFailsAlone() {
        Bench bench;
        QCOMPARE(countsOf(bench.preview(ofIds(RunKind::Resync, {std::string(900, 'a')}, Provider::Google))),
                 said("previewed", 0, 0, 0, 1));
    }
};

QTEST_GUILESS_MAIN(SteeringTest)
#include "steering_test.moc"
