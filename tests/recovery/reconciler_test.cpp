#include "core/health/metrics.h"
#include "core/recovery/reconciler.h"
#include "tests/support/run_bench.h"

using namespace paydesk;
using namespace paydesk::test;

class ReconcilerTest : public QObject {
    Q_OBJECT

private slots:
    void theReconcilerFindsWhatWasMissedWithinItsBudget() {
        Bench bench;
        const auto reconcile = [&](Duration later, std::int64_t budget = 1000) {
            Reconciler(*bench.database, {Provider::Stripe}, &bench.leases, budget).reconcile(systemNow() + later);
            for (const std::int64_t id : bench.database->column("SELECT id FROM runs WHERE status = 'previewing'"))
                bench.work(id);
            return bench.count("runs WHERE kind = 'resync'");
        };
        for (const char* id : {"pi_paid", "pi_open"})
            bench.deliver(eventOf("payment_intent.processing", 0, intent(id, "processing")));
        bench.deliver(
            eventOf("customer.subscription.created", 0,
                    subscription("sub_1", "active", {{"items", listOf({item("si_1", "a", 900, -31 * day)})}})));
        for (const json::object& object :
             {intent("pi_paid", "succeeded"), intent("pi_open", "processing"), subscription("sub_1", "active")})
            bench.teach(object);
        QCOMPARE(reconcile(5min, 4), 0);
        QCOMPARE(reconcile(5min), 1);
        VERIFY_JSON(bench.payment("pi_paid"), "{'status': 'captured'}");
        VERIFY_JSON(bench.record(Kind::Subscription, "sub_1"), "{'has_access': true}");
        QCOMPARE(reconcile(30min), 1);
        QCOMPARE(bench.count("runs WHERE kind = 'backfill'"), 0);

        // As if the database had been made two hours ago.
        bench.database->execute("UPDATE counters SET value = value - ? WHERE name = 'backfilled_stripe'",
                                {Duration(2h)});
        bench.teach(capture("pi_missed"));
        bench.teach(capture("pi_before_the_database", -2 * 3600));
        reconcile({});
        reconcile({});
        QCOMPARE(bench.count("runs WHERE kind = 'backfill' AND actor = 'reconciler'"), 1);
        QVERIFY(bench.database->scalar<Instant>("SELECT value FROM counters WHERE name = 'backfilled_stripe'") >
                systemNow() - 15min);
        VERIFY_JSON(bench.payment("pi_missed"), "{'status': 'captured'}");
        QVERIFY(bench.payment("pi_before_the_database").is_null());
        QVERIFY(prometheusMetrics(*bench.database).find("paydesk_reconciler_recovered{by=\"backfill\"} 1\n") !=
                std::string::npos);
        QCOMPARE(readRecovered(*bench.database).byResync, 2);

        QCOMPARE(reconcile(130min), 2);
        QCOMPARE(reconcile(300min), 2);
        QCOMPARE(reconcile(380min), 3);
    }

    void theReconcilerSeesThatAPurchaseWasAcknowledged() {
        Bench bench;
        const auto purchase = [](const char* state) {
            return googleAnswer(0, googleProduct("p", googleOrder("GPA.1", "p"), {{"acknowledgementState", state}}));
        };
        bench.deliver(purchase("ACKNOWLEDGEMENT_STATE_PENDING"), Provider::Google);
        bench.teach(purchase("ACKNOWLEDGEMENT_STATE_ACKNOWLEDGED"), Provider::Google);
        QCOMPARE(bench.count("records WHERE acknowledge_by IS NOT NULL"), 1);
        Reconciler(*bench.database, {Provider::Google}, &bench.leases, 100).reconcile(systemNow());
        bench.work(bench.database->scalar("SELECT id FROM runs").value());
        QCOMPARE(bench.count("records WHERE acknowledge_by IS NOT NULL"), 0);
    }
};

QTEST_GUILESS_MAIN(ReconcilerTest)
#include "reconciler_test.moc"
