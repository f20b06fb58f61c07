#include "core/demo/stand_in.h"
#include "tests/ui/console_shop.h"
#include "tests/ui/console_steps.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/request_dialog.h"

#include <QJsonDocument>
#include <QLabel>

#include <algorithm>
#include <optional>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

class ConsoleRunsTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void anUnknownIdIsResyncedAndASlowRunIsPausedAndCancelled() {
        demo::StandIn stripe;
        for (int number = 1; number <= 40; ++number) {
            const QJsonDocument event(intentOfAge(number, "succeeded", 1min));
            stripe.learn({systemNow(), Provider::Stripe, parseJson(event.toJson().toStdString())});
        }
        ScratchDatabase database;
        const Settings settings{.database = database.address(), .timezone = "UTC", .providers = stripe.settings()};
        std::optional<Workers> workers;
        if (settings.database.isShared())
            workers.emplace(settings);
        const auto payments = [&] { return database->scalar("SELECT COUNT(*) FROM records WHERE kind = 'payment'"); };
        Console console(settings);
        const auto status = [&] { return console.get<Pill>("runStatus").text(); };

        console.showPage("runs");
        console.click("newRun");
        console.choose("repairKind", "Resync");
        console.choose("repairProvider", "Stripe");
        console.choose("repairExtent", "These ids…");
        QTest::keyClicks(&console.get("repairIds"), "pi_7, pi_8");
        console.click("preview");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Previewed", patienceMs);
        console.click("applyRun");
        confirmAndWait(console, "They say that they paid");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Done", patienceMs);
        QCOMPARE(payments(), 2);

        // Each page of this first load is refused for a second, which leaves time to steer it.
        stripe.intercept([](const HttpRequest&, const HttpServer::Respond& respond) {
            respond({429, "", {{"Retry-After", "1"}}});
            return true;
        });
        console.click("newRun");
        console.choose("repairProvider", "Stripe");
        console.choose("repairExtent", "All it has: a first load");
        QVERIFY(console.visible("announce") != nullptr);
        console.click("preview");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Previewing", patienceMs);
        console.click("pauseRun");
        confirmAndWait(console, "Stripe is busy");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Paused", patienceMs);
        console.click("cancelRun");
        confirmAndWait(console, "Another day");
        QTRY_COMPARE_WITH_TIMEOUT(database->scalar("SELECT COUNT(*) FROM runs WHERE status = 'canceled'"), 1,
                                  patienceMs);
        QCOMPARE(payments(), 2);
    }

    void aFirstLoadShowsTheMessagesThatItWillSend() {
        demo::StandIn stripe;
        const QJsonDocument event(intentOfAge(1, "succeeded", 1min));
        stripe.learn({systemNow(), Provider::Stripe, parseJson(event.toJson().toStdString())});
        ScratchDatabase database;
        record(database, {intentOfAge(1, "processing", 2min)});
        const Settings settings{.database = database.address(),
                                .timezone = "UTC",
                                .providers = stripe.settings(),
                                .reconcileCallsPerDay = 0};
        std::optional<Workers> workers;
        if (settings.database.isShared())
            workers.emplace(settings);
        Console console(settings);
        console.showPage("runs");
        console.click("newRun");
        console.choose("repairProvider", "Stripe");
        console.choose("repairExtent", "All it has: a first load");
        console.click("preview");
        QTRY_COMPARE_WITH_TIMEOUT(console.get<QLabel>("runMessages").text(), "1 × payment.captured", patienceMs);
    }

    void hoursOfMissedWebhooksArePreviewedAndThenRecovered() {
        demo::StandIn stripe;
        constexpr int missed = 110;
        for (int number = 1; number <= missed; ++number) {
            const QJsonDocument event(intentOfAge(number, "succeeded", number * 3min));
            stripe.learn({systemNow(), Provider::Stripe, parseJson(event.toJson().toStdString())});
        }
        ScratchDatabase database;
        const Settings settings{.database = database.address(),
                                .timezone = "UTC",
                                .providers = stripe.settings(),
                                .reconcileCallsPerDay = 0};
        std::optional<Workers> workers;
        if (settings.database.isShared())
            workers.emplace(settings);
        const auto payments = [&] { return database->scalar("SELECT COUNT(*) FROM records WHERE kind = 'payment'"); };
        Console console(settings);
        const auto status = [&] { return console.get<Pill>("runStatus").text(); };
        const auto counts = [&] { return console.get<QLabel>("runCounts").text(); };

        console.showPage("runs");
        console.click("newRun");
        QVERIFY(!console.get("preview").isEnabled());
        console.choose("repairProvider", "Stripe");
        console.choose("repairExtent", "The last 6 hours");
        console.click("preview");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Previewed", patienceMs);
        QCOMPARE(counts(), "110 matched = 110 to change + 0 unchanged + 0 skipped + 0 failed");
        QVERIFY(console.get<QLabel>("runMoney").text().contains("6,105.00"));
        console.clickRow("items", 0);
        QVERIFY(std::ranges::any_of(console.get("itemChanges").findChildren<QLabel*>(),
                                    [](const QLabel* label) { return label->text().endsWith("payment.captured"); }));
        QCOMPARE(payments(), 0);

        console.click("applyRun");
        QTest::keyClick(&console.get("instead"), Qt::Key_Space);
        QTest::keyClicks(&console.get("answer"), "11");
        QTest::keyClicks(&console.get("reason"), "The endpoint was down");
        QVERIFY(!console.get("confirm").isEnabled());
        QTest::keyClicks(&console.get("answer"), "0");
        console.click("confirm");
        QTRY_VERIFY_WITH_TIMEOUT(console.visible<RequestDialog>() == nullptr, patienceMs);
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Paused", patienceMs);
        QCOMPARE(payments(), 5);
        // The newest payment, which the trial has not reached.
        QJsonObject meanwhile = intentOfAge(1, "processing", 6h);
        meanwhile["id"] = "evt_late";
        record(database, {meanwhile});
        console.click("resumeRun");
        confirmAndWait(console, "The trial looks right");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Done", patienceMs);
        QCOMPARE(counts(), "110 matched = 109 changed + 0 unchanged + 1 skipped + 0 failed");
        QCOMPARE(payments(), missed);
        saveAs(console, "export", database.path("items.csv"));
        QTRY_VERIFY(console.get<Banner>("exportBanner").text().startsWith("Rows exported: 110"));

        console.click("previewConflicts");
        QTRY_COMPARE_WITH_TIMEOUT(status(), "Previewed", patienceMs);
        console.clickRow("items", 0);
        QVERIFY(std::ranges::any_of(console.get("itemChanges").findChildren<QLabel*>(),
                                    [](const QLabel* label) { return label->text() == "Pending → Captured"; }));
        console.click("applyRun");
        confirmAndWait(console, "The endpoint was down");
        QTRY_COMPARE_WITH_TIMEOUT(counts(), "1 matched = 1 changed + 0 unchanged + 0 skipped + 0 failed", patienceMs);

        console.click("openRecord");
        QTRY_COMPARE(console.openId(), "pi_1");
        QVERIFY(textOfRows(console, "timeline").contains("The endpoint was down"));
        QVERIFY(textOfRows(console, "timeline").contains(" · by "));
        console.click("repair");
        console.choose("repairKind", "Rebuild");
        console.click("preview");
        QTRY_COMPARE_WITH_TIMEOUT(counts(), "1 matched = 0 to change + 1 unchanged + 0 skipped + 0 failed", patienceMs);

        console.showPage("deliveries");
        QTest::keyClicks(&console.get("type"), "charge.refunded");
        QTRY_VERIFY(console.visible("listPlaceholder") != nullptr);
        console.click("repair");
        console.click("preview");
        QTRY_VERIFY_WITH_TIMEOUT(console.get<QLabel>("runOrigin").text().contains("type charge.refunded"), patienceMs);
    }

    void aRunThatLosesItsWorkerSaysSo() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("The console is the worker of a file");
        demo::StandIn stripe;
        stripe.intercept([](const HttpRequest&, const HttpServer::Respond& respond) {
            respond({429, "", {{"Retry-After", "1"}}});
            return true;
        });
        ScratchDatabase database;
        const Settings settings{.database = database.address(), .providers = stripe.settings()};
        std::optional<Workers> workers(std::in_place, settings);
        Console console(settings);
        QTest::keyClick(&console, Qt::Key_1, Qt::AltModifier);
        console.click("newRun");
        console.choose("repairProvider", "Stripe");
        console.click("preview");
        QTRY_COMPARE_WITH_TIMEOUT(console.get<Pill>("runStatus").text(), "Previewing", patienceMs);
        workers.reset();
        QTRY_VERIFY_WITH_TIMEOUT(console.get<Banner>("runNews").text().startsWith("No worker has this run"),
                                 patienceMs);
    }
};

QTEST_MAIN(ConsoleRunsTest)
#include "console_runs_test.moc"
