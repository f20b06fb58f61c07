#include "core/base/clock.h"
#include "core/database/leases.h"
#include "core/demo/stand_in.h"
#include "core/net/http_server.h"
#include "core/node/workers.h"
#include "core/recording/conflicts.h"
#include "core/recording/importer.h"
#include "core/recording/recorder.h"
#include "tests/ui/console_fixture.h"
#include "ui/charts/time_chart.h"
#include "ui/health/findings.h"
#include "ui/widgets/request_dialog.h"

#include <QFileDialog>
#include <QJsonDocument>
#include <QMenu>
#include <QTreeView>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

constexpr int patienceMs = 10'000;

QJsonObject intentOfAge(int number, const QString& status, Duration age) {
    const std::int64_t second = toSeconds(systemNow() - age);
    const QJsonObject changes{
        {"status", status}, {"amount_received", status == "succeeded" ? number * 100 : 0}, {"created", qint64{second}}};
    return eventOf(QString("evt_%1").arg(number), "payment_intent." + status, second,
                   paid(number, changes)["data"].toObject()["object"].toObject());
}

/// A database whose messages go to "billing", which answers as it is told to.
struct Shop {
    ScratchDatabase database;
    std::atomic<int> answer = 200;
    std::atomic<int> accepted = 0;
    HttpServer billing{"127.0.0.1", 0, [this](const HttpRequest&, const HttpServer::Respond& respond) {
                           const int status = answer;
                           accepted += status == 200 ? 1 : 0;
                           respond(status == 200 ? HttpResponse{} : errorResponse(status, "<b>no address</b>"));
                       }};
    Settings settings{.database = database.address(), .timezone = "UTC", .sampleInterval = 1s};
    std::optional<Workers> workers;

    explicit Shop(const std::string& consumer = "billing") {
        recordPayments(database, 100, 100);
        settings.consumers = {{.name = consumer,
                               .url = "http://127.0.0.1:" + std::to_string(billing.port()),
                               .key = "key",
                               .types = {"payment.captured"},
                               .attempts = 2,
                               .firstRetry = 50ms}};
        registerConsumers(*database, settings.consumers);
        // The console runs the workers of an SQLite file itself.
        if (settings.database.isShared())
            workers.emplace(settings);
    }

    void sell(int number) {
        importFiles(*database, {writeEvents(database, {intentOfAge(number, "succeeded", 0s)}).toStdString()},
                    {.announce = true});
    }

    /// History that no test has the time to wait for.
    void sample(const std::string& consumer, Instant from, Instant to) {
        database->transaction([&] {
            for (Instant at = from; at < to; at += 5s)
                database->execute(
                    "INSERT INTO lag_samples VALUES (?, 0, ?, 5000000, 10, 5, 8000000, 7, 1000, 2000, 3000)",
                    {consumer, at});
        });
    }
};

QStringList column(Console& console, const QString& title, const QString& table = "table") {
    const QAbstractItemModel* model = console.get<QTreeView>(table).model();
    QStringList cells;
    for (int section = 0; section < model->columnCount(); ++section) {
        for (int row = 0; model->headerData(section, Qt::Horizontal) == title && row < model->rowCount(); ++row)
            cells << model->index(row, section).data().toString();
    }
    return cells;
}

QString textOfRows(Console& console, const QString& view) {
    const QAbstractItemModel* model = console.get<QAbstractItemView>(view).model();
    QStringList rows;
    for (int row = 0; row < model->rowCount(); ++row)
        rows << model->index(row, 0).data().toString();
    return rows.join('\n');
}

void confirm(Console& console, const QString& reason) {
    QVERIFY(!console.get("confirm").isEnabled());
    QTest::keyClicks(&console.get("reason"), reason);
    console.click("confirm");
}

void confirmAndWait(Console& console, const QString& reason) {
    confirm(console, reason);
    QTRY_VERIFY_WITH_TIMEOUT(console.visible<RequestDialog>() == nullptr, patienceMs);
}

void saveAs(Console& console, const QString& button, const QString& path) {
    console.click(button);
    auto& chooser = console.get<QFileDialog>();
    chooser.findChild<QLineEdit*>()->setText(path);
    static_cast<QDialog&>(chooser).accept();
}

void followConcern(Console& console, const QString& title) {
    QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "concerns").contains(title), patienceMs);
    const auto& findings = console.get<FindingList>("concerns").findings();
    console.clickRow("concerns",
                     static_cast<int>(std::ranges::find(findings, title, &Finding::title) - findings.begin()));
}

std::optional<ChartPoint> spikeOf(const TimeChart& chart) {
    const auto& points = chart.content().points;
    const auto found =
        std::ranges::find_if(points, [](const ChartPoint& point) { return point.values.front() >= 1.5; });
    return found == points.end() ? std::nullopt : std::optional(*found);
}

/// Lines and their fill are the only things in colour.
bool hasInkAt(const TimeChart& chart, Instant instant) {
    const QImage picture = chart.canvas()->grab().toImage();
    for (int y = 0; y < picture.height() - 24; ++y) {
        if (const QColor pixel = picture.pixelColor(chart.xOf(instant), y); pixel.blue() - pixel.green() > 40)
            return true;
    }
    return false;
}

} // namespace

class ConsoleHealthTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void aPauseMakesASpikeThatLeadsToItsPayment() {
        Shop shop;
        Console console(shop.settings);
        console.showPage("outbox");
        console.choose("range", "Last 2 minutes");
        console.click("pause");
        confirmAndWait(console, "deploying");
        QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "consumers").startsWith("billing: Paused"), patienceMs);
        auto& chart = console.get<TimeChart>("oldestChart");
        // The relay learns of a pause at its next poll.
        QTRY_VERIFY_WITH_TIMEOUT(!chart.content().marks.empty() && chart.span().to > chart.content().marks[0].at + 2s,
                                 patienceMs);
        shop.sell(1);
        QTRY_VERIFY_WITH_TIMEOUT(spikeOf(chart), patienceMs);
        QCOMPARE(column(console, "Record"), QStringList{"pi_1"});
        QCOMPARE(shop.accepted, 0);
        QVERIFY(chart.content().marks.at(0).tip.endsWith("deploying"));

        console.click("pause");
        confirmAndWait(console, "deployed");
        QTRY_COMPARE_WITH_TIMEOUT(column(console, "Record"), QStringList{}, patienceMs);
        QTest::mouseClick(chart.canvas(), Qt::LeftButton, {}, {chart.xOf(spikeOf(chart)->span.middle()), 30});
        QTRY_COMPARE(column(console, "State"), QStringList{"Delivered"});
        console.clickRow("table", 0);
        QTRY_COMPARE(console.openId(), "pi_1");
        QVERIFY(textOfRows(console, "timeline").contains("billing has it since"));
    }

    void timeWhenNothingRanIsDrawnAsAGap() {
        Shop shop;
        const Instant now = systemNow();
        shop.sample("billing", now - 14min, now - 10min);
        shop.sample("billing", now - 6min, now - 2min);
        Console console(shop.settings);
        console.showPage("outbox");
        auto& chart = console.get<TimeChart>("oldestChart");
        QTRY_VERIFY(hasInkAt(chart, now - 12min) && hasInkAt(chart, now - 4min));
        QVERIFY(!hasInkAt(chart, now - 8min));
        QCOMPARE(std::ranges::count(chart.content().gaps, Span{now - 10min, now - 6min}), 1);
    }

    void theChartsZoomAndPanTogetherAndReturnToLive() {
        Shop shop;
        Console console(shop.settings);
        console.showPage("outbox");
        auto& chart = console.get<TimeChart>("oldestChart");
        const auto& other = console.get<TimeChart>("rateChart");
        QTest::keyClick(&chart, Qt::Key_Plus);
        QVERIFY(other.span().length() == 450s);
        const Instant end = other.span().to;
        QTest::mousePress(chart.canvas(), Qt::LeftButton, {}, {100, 30});
        QTest::mouseMove(chart.canvas(), {300, 30});
        QTest::mouseRelease(chart.canvas(), Qt::LeftButton, {}, {300, 30});
        QVERIFY(other.span().to < end - 1min);
        console.click("live");
        QTRY_VERIFY(other.span().length() == 15min && other.span().to > end);
    }

    void theChartsAreSavedAsPngAndAsCsvWithoutFormulas() {
        Shop shop("=billing");
        shop.sample("=billing", systemNow() - 10min, systemNow() - 5min);
        Console console(shop.settings);
        console.showPage("outbox");
        saveAs(console, "exportPng", shop.database.path("lag.png"));
        const QImage picture(shop.database.path("lag.png"));
        QVERIFY(picture.width() > 800 && picture.height() > 200 && !picture.allGray());

        saveAs(console, "exportCsv", shop.database.path("lag.csv"));
        QFile file(shop.database.path("lag.csv"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QVERIFY(file.readLine().startsWith("consumer,from,to,follows_gap,oldest_seconds,backlog,p50_seconds"));
        const QByteArray first = file.readLine();
        QVERIFY2(first.startsWith("'=billing,") && first.endsWith(",false,8,7,0.001,0.002,0.003,2,1\r\n"), first);
    }

    void deadLettersAreRetriedSinglyAndSkippedInBulk() {
        Shop shop;
        Console console(shop.settings);
        // A sale gets through after each, or the relay would take the consumer for down.
        for (const int number : {1, 2, 3}) {
            shop.answer = 422;
            shop.sell(number);
            QTRY_COMPARE_WITH_TIMEOUT(readStatus(*shop.database).deadLetters, number, patienceMs);
            shop.answer = 200;
            shop.sell(10 + number);
            QTRY_COMPARE_WITH_TIMEOUT(shop.accepted, number, patienceMs);
        }
        followConcern(console, "3 dead letters for billing");
        QTRY_COMPARE(column(console, "State"), (QStringList{"Dead", "Dead", "Dead"}));
        QCOMPARE(console.get<QComboBox>("status").currentText(), "Dead");
        console.clickRow("table", 1);
        QTRY_VERIFY(textOfRows(console, "timeline").contains("billing did not take it"));

        console.click("retry");
        confirmAndWait(console, "address added");
        QTRY_COMPARE_WITH_TIMEOUT(column(console, "Record"), (QStringList{"pi_1", "pi_3"}), patienceMs);
        QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "timeline").contains("billing has it"), patienceMs);
        QVERIFY(console.visible("retry") == nullptr);

        console.click("allDead");
        auto& menu = console.get<QMenu>();
        QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(menu.actions().last()).center());
        confirmAndWait(console, "sent by hand");
        QTRY_COMPARE_WITH_TIMEOUT(readStatus(*shop.database).outboxPending, 0, patienceMs);
        QCOMPARE(shop.accepted, 3 + 1);
    }

    void aReleaseIsRefusedOnceTheLeaseHasChangedHands() {
        Shop shop;
        QVERIFY(acquireLease(*shop.database, "chore", "first", 1ms));
        Console console(shop.settings);
        followConcern(console, "1 stale lease");
        QTRY_COMPARE(column(console, "Holder"), QStringList{"first"});
        QVERIFY(textOfRows(console, "holders").startsWith("first: Stale"));
        console.clickRow("table", 0);
        console.click("release");
        QVERIFY(acquireLease(*shop.database, "chore", "second", 1h));
        confirm(console, "its worker died");
        QTRY_VERIFY_WITH_TIMEOUT(console.get<Banner>("requestNews").text().contains("changed hands"), patienceMs);
        QCOMPARE(liveLeases(*shop.database, {"chore"}).size(), 1U);
        console.click("cancel");

        console.choose("status", "Any state");
        QTRY_VERIFY(column(console, "Holder").contains("second"));
        console.clickRow("table", static_cast<int>(column(console, "Holder").indexOf("second")));
        console.click("release");
        confirmAndWait(console, "it hangs");
        QVERIFY(liveLeases(*shop.database, {"chore"}).empty());
        console.get<QTabWidget>("leaseTabs").setCurrentIndex(1);
        QTRY_COMPARE(column(console, "From", "takeovers"), QStringList{"first"});
    }

    void slowHandlingIsWarnedOf() {
        Shop shop;
        shop.database->execute("INSERT INTO handling (ended_at, duration, lease_length) VALUES ({now}, ?, ?)",
                               {Duration(25s), Duration(30s)});
        Console console(shop.settings);
        followConcern(console, "Work nears the lease length");
        QVERIFY(console.get<Banner>("slowHandling").text().contains("takes 25 s, and a lease lasts 30 s"));
    }

    void onlyExhaustedConflictsAreAlarming() {
        Shop shop;
        const RecordKey key{"pi_100", Provider::Stripe, Kind::Payment};
        storeConflicts(*shop.database,
                       std::array{Conflict{key, 1, 2, "resync", "webhook", ConflictOutcome::Redecided}});
        Console console(shop.settings);
        QTRY_COMPARE_WITH_TIMEOUT(console.get<Placeholder>("allWell").title(), "Nothing needs attention", patienceMs);
        console.showPage("conflicts");
        QCOMPARE(console.get<Pill>("conflictState").text(), "Normal");

        storeConflicts(*shop.database,
                       std::array{Conflict{key, 3, 4, "import", "webhook", ConflictOutcome::Exhausted}});
        console.showPage("overview");
        followConcern(console, "1 exhausted conflict");
        QTRY_COMPARE(column(console, "Loser"), QStringList{"import"});
        QTRY_COMPARE_WITH_TIMEOUT(console.get<Pill>("conflictState").text(), "1 exhausted", patienceMs);
        QVERIFY(
            console.get<QListWidget>("pages").findItems("Conflicts", {}).at(0)->toolTip().startsWith("1 exhausted"));
        console.clickRow("table", 0);
        QVERIFY(console.get<Banner>("conflictStory").text().startsWith("“import” saw version 3, but “webhook”"));
        QTRY_COMPARE(console.openId(), "pi_100");
    }

    void overduePaymentsLeadToExactlyThose() {
        ScratchDatabase database;
        record(database, {intentOfAge(1, "processing", 25h), intentOfAge(2, "processing", 23h), paid(3)});
        Console console(Settings{.database = database.address()});
        followConcern(console, "1 payment open too long");
        QTRY_COMPARE(console.ids(), QStringList{"pi_1"});
        console.click("clearFilters");
        QTRY_COMPARE(console.ids().size(), 3);
        console.click("back");
        QCOMPARE(console.get<QLabel>("pageTitle").text(), "Overview");
    }

    void rejectedSignaturesAndSilenceDoNotLookHealthy() {
        ScratchDatabase database;
        const QByteArray old = QJsonDocument(paid(1)).toJson();
        Recorder(*database, {})
            .record(std::array{prepareDelivery(Provider::Stripe, Source::Webhook, parseJson(old.toStdString()),
                                               "by the test", systemNow() - 3h),
                               prepareRejection(Provider::Apple, "the signature does not match", systemNow())});
        Console console(Settings{.database = database.address()});
        QVERIFY(textOfRows(console, "stripeState").startsWith("Stripe: Silent"));
        QVERIFY(textOfRows(console, "appleState").startsWith("Apple: Rejected"));
        followConcern(console, "Webhooks from Apple");
        QTRY_COMPARE(column(console, "Verdict"), QStringList{"Rejected"});
    }

    void anUnacknowledgedPurchaseLeadsToItsRecord() {
        ScratchDatabase database;
        recordPayments(database, 1, 2);
        database->execute("UPDATE records SET acknowledge_by = ? WHERE id = 'pi_1'", {systemNow() + 5h});
        Console console(Settings{.database = database.address()});
        followConcern(console, "Google purchase: pi_1");
        QTRY_COMPARE(console.openId(), "pi_1");
    }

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

    void supportSeesEverythingAndMayChangeNothing() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("A file has no logins");
        Shop shop;
        const DatabaseAddress support = shop.database.createLogin("support");
        grantRole(*shop.database, Role::Support, support.user);
        Console console(Settings{.database = support});
        QVERIFY(console.visible("overviewBanner") == nullptr);
        console.showPage("outbox");
        QVERIFY(console.visible("chartBanner") == nullptr);
        QVERIFY(!console.get("pause").isEnabled());
        console.showPage("leases");
        console.clickRow("table", 0);
        QVERIFY(console.get("release").toolTip().contains("takes the operator role"));
        console.showPage("runs");
        QVERIFY(console.visible("listBanner") == nullptr);
        QVERIFY(!console.get("newRun").isEnabled());
    }

    void withoutAConsumerTheOutboxSaysWhatToDo() {
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Console console(database.address());
        console.showPage("outbox");
        QVERIFY(console.get<Placeholder>("outboxPlaceholder").text().contains("[[consumers]]"));
    }
};

QTEST_MAIN(ConsoleHealthTest)
#include "console_health_test.moc"
