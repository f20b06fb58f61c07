#include "core/database/leases.h"
#include "core/recording/conflicts.h"
#include "core/recording/recorder.h"
#include "tests/ui/console_shop.h"
#include "tests/ui/console_steps.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/notices.h"

#include <QComboBox>
#include <QJsonDocument>
#include <QLabel>
#include <QListWidget>
#include <QTabWidget>

#include <array>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

class ConsoleHealthTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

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
};

QTEST_MAIN(ConsoleHealthTest)
#include "console_health_test.moc"
