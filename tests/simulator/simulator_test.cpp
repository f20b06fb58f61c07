#include "core/health/status.h"
#include "tests/simulator/audit.h"
#include "tests/simulator/faults.h"

#include <algorithm>
#include <fmt/ranges.h>

using namespace paydesk;
using namespace paydesk::test;

/// PAYDESK_KILLS sets its length and PAYDESK_SEED its stories and faults. Their timing is the machine's.
class SimulatorTest : public QObject {
    Q_OBJECT

    static bool isAtRest(World& world) {
        try {
            Connection& database = **world.database;
            const ServiceStatus status = readStatus(database);
            return world.isToldOut() && status.deliveriesWaiting == 0 && status.outboxPending == 0 &&
                   database.scalar(
                       "SELECT (SELECT COUNT(*) FROM sagas WHERE status = 'running') + (SELECT COUNT(*) FROM requests WHERE done IS NULL) + "
                       "(SELECT COUNT(*) FROM runs WHERE status IN ('previewing', 'running'))") == 0;
        } catch (const DatabaseError&) {
            return false;
        }
    }

    static bool comesToRest(World& world, Faults& faults) {
        for (const Instant until = systemNow() + 200s; systemNow() < until;) {
            faults.turn();
            world.turn(false);
            if (isAtRest(world) && (world.turn(false), world.isToldOut()))
                return true;
        }
        return false;
    }

public:
    /// A long run takes more than Qt Test's five minutes.
    static void initMain() { qputenv("QTEST_FUNCTION_TIMEOUT", "36000000"); }

private slots:
    void afterAnyFaultsTheRecordsEqualTheStory() {
        const std::uint64_t seed = qEnvironmentVariable("PAYDESK_SEED", "1").toULongLong();
        const int kills = qEnvironmentVariable("PAYDESK_KILLS", "10").toInt();
        World world(seed);
        Faults faults(world, seed);
        while (faults.counts["kill"] < kills) {
            faults.turn();
            world.turn(true);
        }
        faults.cease();
        QVERIFY2(comesToRest(world, faults),
                 qPrintable(world.nodes.front().run({"status"}).out + world.nodes.front().log().right(2000)));
        // What was dropped is an operator's to fetch.
        for (const char* provider : {"stripe", "apple", "google"}) {
            const Outcome outcome = world.nodes.front().run({"backfill", "--provider", provider, "--since",
                                                             QDate::currentDate().addDays(-2).toString(Qt::ISODate),
                                                             "--apply", "--reason", "outage"});
            QVERIFY2(outcome.exitCode == 0, qPrintable(outcome.out.right(1000) + outcome.err));
            QVERIFY(comesToRest(world, faults));
        }
        qInfo("%s", fmt::format(
                        "seed {}: {} records, {} deliveries, {} dropped, {} checkouts, {} runs, {} takeovers; {}", seed,
                        world.endings.size(), world.acknowledged.size(), world.dropped, world.purchases.size(),
                        world.runs, (*world.database)->scalar("SELECT COUNT(*) FROM takeovers").value(), faults.counts)
                        .c_str());
        auto problems = audit(world);
        const std::size_t count = problems.size();
        problems.resize(std::min<std::size_t>(count, 8));
        for (const std::string& problem : problems)
            qWarning("%s", problem.substr(0, 800).c_str());
        QCOMPARE(count, 0U);
    }
};

QTEST_GUILESS_MAIN(SimulatorTest)
#include "simulator_test.moc"
