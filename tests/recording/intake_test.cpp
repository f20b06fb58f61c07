#include "core/recording/detail.h"
#include "core/recording/intake.h"
#include "tests/support/ledger.h"
#include "tests/support/stripe_events.h"

#include <algorithm>

using namespace paydesk;
using namespace paydesk::test;

class IntakeTest : public QObject {
    Q_OBJECT

private slots:
    void aLockedRecordHoldsUpItsOwnDeliveriesAndNoOthers() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("SQLite has one lock for everything");
        Ledger ledger;
        ledger.deliver(eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method")));
        std::atomic<int> done = 0;
        Intake intake(ledger.database.address(), {});
        const auto submit = [&](const json::object& event) {
            QVERIFY(
                intake.submit(webhookOf(event), [&](const Receipt* receipt) { done += receipt != nullptr ? 1 : 0; }));
        };
        Connection holder(ledger.database.address());
        holder.execute("BEGIN");
        holder.execute("SELECT num FROM records WHERE id = 'pi_1' FOR UPDATE");
        submit(eventOf("payment_intent.processing", 1, intent("pi_1", "processing")));
        QTest::qWait(200);
        submit(capture("pi_1", 2));
        submit(capture("pi_2"));
        QTRY_COMPARE_WITH_TIMEOUT(done.load(), 1, 3000);
        VERIFY_JSON(ledger.payment("pi_2"), "{'status': 'captured'}");

        holder.execute("ROLLBACK");
        QTRY_COMPARE(done.load(), 3);
        const auto entries = loadEntries(*ledger.database, paymentKey("pi_1"));
        QCOMPARE(entries.at(1).delivery->type.value(), "payment_intent.processing");
        QCOMPARE(entries.at(2).delivery->type.value(), "payment_intent.succeeded");
    }

    void aThreadWithoutAConnectionLeavesTheWorkToTheOther() {
        if (testEngine() != Engine::Postgresql)
            QSKIP("it limits a role's connections as PostgreSQL does");
        Ledger ledger;
        const DatabaseAddress login = ledger.database.createLogin("narrow");
        ledger.database->execute("GRANT ALL ON ALL TABLES IN SCHEMA public TO " + login.user);
        ledger.database->execute("ALTER ROLE " + login.user + " CONNECTION LIMIT 1");
        std::atomic<int> stored = 0;
        Intake intake(login, {});
        QTest::qWait(2500);
        for (int number = 0; number < 100; ++number) {
            QVERIFY(intake.submit(webhookOf(capture("pi_" + std::to_string(number))),
                                  [&](const Receipt* receipt) { stored += receipt != nullptr ? 1 : 0; }));
            QVERIFY(intake.isHealthy());
            QTest::qWait(2);
        }
        QTRY_COMPARE(stored.load(), 100);
    }

    void aBurstIsRecordedInOrderWithoutConflictsEvenAsItStops() {
        Ledger ledger;
        constexpr int payments = 200;
        constexpr int refundsEach = 5;
        std::atomic<int> done = 0;
        {
            Intake intake(ledger.database.address(), {});
            for (int number = 0; number < payments * refundsEach; ++number) {
                const json::object event =
                    eventOf("refund.created", number,
                            refund("re_" + std::to_string(number), "pi_" + std::to_string(number / refundsEach), 1));
                QVERIFY(intake.submit(webhookOf(event),
                                      [&](const Receipt* receipt) { done += receipt != nullptr ? 1 : 0; }));
            }
        }
        QCOMPARE(done.load(), payments * refundsEach);
        QCOMPARE(ledger.count("conflicts"), 0);
        for (int number = 0; number < payments; ++number) {
            const auto entries = loadEntries(*ledger.database, paymentKey("pi_" + std::to_string(number)));
            QCOMPARE(entries.size(), refundsEach);
            QVERIFY(std::ranges::is_sorted(entries, {},
                                           [](const TimelineEntry& entry) { return entry.delivery->occurredAt; }));
        }
        QCOMPARE(problemsIn(*ledger.database), "");
    }
};

QTEST_GUILESS_MAIN(IntakeTest)
#include "intake_test.moc"
