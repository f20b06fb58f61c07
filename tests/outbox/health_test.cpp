#include "core/demo/showroom.h"
#include "core/health/consumer_health.h"
#include "core/health/lag.h"
#include "core/health/overview.h"
#include "core/health/status.h"
#include "core/node/workers.h"
#include "core/outbox/dispatches.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"
#include "tests/support/test_consumer.h"

#include <QRegularExpression>
#include <algorithm>
#include <fmt/format.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

Delivery arrivedAgo(const json::value& payload, Duration ago) {
    Delivery delivery = webhookOf(payload);
    delivery.receivedAt -= ago;
    return delivery;
}

QString promtool(const QStringList& arguments, const std::string& input = {}) {
    QProcess tool;
    tool.setProcessChannelMode(QProcess::MergedChannels);
    tool.start("promtool", arguments);
    tool.write(QByteArray::fromStdString(input));
    tool.closeWriteChannel();
    return tool.waitForFinished() && tool.exitCode() == 0 ? QString() : "promtool failed: " + tool.readAll();
}

} // namespace

class HealthTest : public QObject {
    Q_OBJECT

private slots:
    void theAgeClimbsWhileNothingIsDeliveredAndASpikeHasItsMessages() {
        TestConsumer consumer;
        consumer.answerWith(503);
        Ledger ledger;
        const Instant from = systemNow() - 5s;
        const Workers workers(
            {.database = ledger.database.address(), .consumers = {consumer.settings("billing")}, .sampleInterval = 1s});
        const auto lag = [&] { return readLag(*ledger.database, "billing", from, from + 2min); };
        ledger.deliver(eventOf("charge.succeeded", 0,
                               charge("ch_1", "pi_1", {{"billing_details", json::object{{"name", "Ada"}}}})));
        QTRY_VERIFY_WITH_TIMEOUT(!lag().empty() && lag().back().oldest > 2s, 10000);
        const LagPoint spike = lag().back();
        QVERIFY(spike.oldest > lag().at(lag().size() - 2).oldest);
        QCOMPARE(spike.backlog, 1);
        QVERIFY(!spike.p50);
        QVERIFY(readStatus(*ledger.database).outboxOldestSeconds >= 2);

        consumer.answerWith(200);
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::any_of(lag(), [](const LagPoint& point) { return point.p99 > 2s; }),
                                 15000);
        ledger.deliver(capture("pi_2"));
        QTRY_COMPARE(ledger.count("sent"), 2);
        VERIFY_JSON(rowsOf(*ledger.database, spikeListing("billing", spike.from, systemNow(), spike.oldest)),
                    "[{'record': 'pi_1', 'customer': 'Ada', 'state': 'delivered'}]");
        const auto month = readLag(*ledger.database, "billing", systemNow() - std::chrono::days(30), systemNow());
        QVERIFY(std::ranges::max(month, {}, &LagPoint::oldest).oldest >= spike.oldest);
    }

    void timeWhenNothingRanIsAGap() {
        Ledger ledger;
        const Instant now = std::chrono::floor<std::chrono::minutes>(systemNow());
        for (const Duration ago : {600s, 595s, 300s, 295s})
            ledger.database->execute("INSERT INTO lag_samples VALUES ('billing', 0, ?, 5000000, 10, 5, 0, 0, 1, 2, 3)",
                                     {now - ago});
        std::string gaps;
        for (const LagPoint& point : readLag(*ledger.database, "billing", now - 15min, now))
            gaps += fmt::format("{}{}", point.followsGap ? " | " : " ", point.addedPerSecond);
        QCOMPARE(gaps, " 2 2 | 2 2");
    }

    void theSentenceFollowsTheRates() {
        Ledger ledger;
        registerConsumers(*ledger.database, std::array{ConsumerSettings{.name = "billing"}});
        acquireLease(*ledger.database, relayResource("billing"), "a test", 1h);
        for (int index = 0; index < 60; ++index)
            ledger.recorder.record(std::array{arrivedAgo(capture(fmt::format("pi_{}", index)), 3min)});
        ledger.database->execute("INSERT INTO lag_samples VALUES ('billing', 0, ?, 5000000, 10, 5, 0, 0, 1, 2, 3)",
                                 {systemNow() - 10s});
        QCOMPARE(readConsumers(*ledger.database).at(0).sentence,
                 "Falling behind: 2.0 a second come in and 1.0 go out. 60 messages waiting, the oldest for 3 min.");
        ledger.database->execute("UPDATE lag_samples SET delivered = 20");
        QCOMPARE(readConsumers(*ledger.database).at(0).sentence,
                 "Draining, done in about 30 s. 60 messages waiting, the oldest for 3 min.");
    }

    void retentionKeepsWhatIsUndeliveredAndTheJournal() {
        Ledger ledger;
        registerConsumers(*ledger.database, std::array{ConsumerSettings{.name = "billing"}});
        std::vector<Delivery> deliveries;
        for (int index = 0; index < 450; ++index)
            deliveries.insert(deliveries.end(), 2, webhookOf(capture(fmt::format("pi_{}", index))));
        ledger.recorder.record(deliveries);
        ledger.import(intent("pi_undated", "processing"));
        ledger.database->execute("DELETE FROM pending WHERE seq > 250");
        ledger.database->execute(
            "INSERT INTO lag_samples VALUES ('billing', 0, ?, 1, 0, 0, 0, 0, 0, 0, 0), ('billing', 1, ?, 1, 0, 0, 0, 0, 0, 0, 0)",
            {systemNow(), systemNow()});
        const auto countsAfter = [&](int days) {
            Pruner pruner(*ledger.database, {});
            for (int step = 0; step < 100 && pruner.pruneSome(systemNow() + std::chrono::days(days)); ++step) {
            }
            return fmt::format("{} {} {} {}", ledger.count("outbox"), ledger.count("deliveries"), ledger.count("inbox"),
                               ledger.count("lag_samples"));
        };
        QCOMPARE(countsAfter(1), "450 901 451 2");
        QCOMPARE(countsAfter(31), "250 451 451 1");
        QCOMPARE(countsAfter(181), "250 451 1 0");

        QCOMPARE(ledger.recorder.record(std::array{deliveries.back()}).front().verdict, Verdict::Unchanged);
        QCOMPARE(ledger.import(intent("pi_undated", "processing")).verdict, Verdict::Duplicate);
        QCOMPARE(ledger.count("outbox"), 250);
        QCOMPARE(problemsIn(*ledger.database), "");
    }

    void theOverviewNoticesSilenceRejectionsAndOldOpenPayments() {
        Ledger ledger;
        const auto open = [](const char* id, std::int64_t after) {
            return eventOf("payment_intent.processing", after,
                           intent(id, "processing", {{"created", start() + after}}));
        };
        ledger.recorder.record(std::array{arrivedAgo(open("pi_old", -2 * day), 41min),
                                          arrivedAgo(open("pi_new", 0), 40min), arrivedAgo(capture("pi_1", 90), 39min),
                                          prepareRejection(Provider::Stripe, "Wrong.", systemNow())});
        const ProviderHealth stripe = readProviders(*ledger.database).at(0);
        QVERIFY(stripe.isSilent);
        QCOMPARE(std::pair(stripe.acceptedLastHour, stripe.rejectedLastHour), std::pair(3L, 1L));
        QCOMPARE(readOverdue(*ledger.database).at(0).count, 1);
        QCOMPARE(readSettlingTime(*ledger.database), (SettlingTime{1, 90s, 90s, 90s}));
        ledger.deliver(capture("pi_2"));
        QVERIFY(!readProviders(*ledger.database).at(0).isSilent);
    }

    void slowWorkWarnsOfShortLeases() {
        Ledger ledger;
        LeaseKeeper keeper(ledger.database.address(), 600ms);
        {
            const auto lease = keeper.acquire(*ledger.database, "work", "test");
            QTest::qWait(450);
        }
        QTRY_VERIFY(readHandlingTime(*ledger.database).nearsLeaseLength());
    }

    void metricsPassPromtoolAndHaveWhatTheAlertsUse() {
        TestConsumer consumer;
        consumer.answerWith(503);
        Ledger ledger;
        Service service(ledger.database.address(), consumer.config("billing"));
        service.start();
        QCOMPARE(service.deliver(capture("pi_1")), 200);
        ledger.database->execute("INSERT INTO handling (ended_at, duration, lease_length) VALUES (?, 1, 2)",
                                 {systemNow()});
        const std::string metrics = service.get("/metrics").body;
        QCOMPARE(promtool({"check", "metrics"}, metrics), "");
        QVERIFY(QString::fromStdString(metrics).contains("paydesk_outbox_pending{consumer=\"billing\"} 1\n"));
        const QString rules = PAYDESK_SOURCE_DIR "/packaging/alerts.yml";
        QCOMPARE(promtool({"check", "rules", rules}), "");
        for (const auto& name : QRegularExpression("paydesk_\\w+").globalMatch(readFile(rules)))
            QVERIFY2(QString::fromStdString(metrics).contains("TYPE " + name.captured() + ' '),
                     qPrintable(name.captured()));
    }

    void theDemoHasEveryKindOfTroubleForReal() {
        if (testEngine() != Engine::Sqlite)
            QSKIP("the demo has a database of its own");
        const demo::Showroom showroom(200);
        Connection database(showroom.database());
        QTRY_VERIFY_WITH_TIMEOUT(readStatus(database).staleLeases > 0, 30000);
        QTRY_COMPARE_WITH_TIMEOUT(readConsumers(database).at(0).state, ConsumerState::Failing, 20000);
        QTRY_VERIFY_WITH_TIMEOUT(readStatus(database).deadLetters > 0, 20000);
        QVERIFY(database.scalar("SELECT COUNT(*) FROM conflicts") > 0);
        QCOMPARE(database.scalar("SELECT COUNT(DISTINCT provider) FROM records WHERE status = 'captured'"), 3);
        // Those of the customer whose payment is not recorded.
        QCOMPARE(readStatus(database).deliveriesFailed, 2);
        QCOMPARE(problemsIn(database), "");
    }
};

QTEST_GUILESS_MAIN(HealthTest)
#include "health_test.moc"
