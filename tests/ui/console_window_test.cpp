#include "tests/ui/console_steps.h"
#include "ui/import/import_dialog.h"
#include "ui/window/pages.h"

#include <QDirIterator>
#include <QFileDialog>
#include <QLineEdit>
#include <QProcess>
#include <QSettings>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

struct Ran {
    int status = 0;
    QString errors;
};

/// Runs the real program with `home` as its home and its place for temporary files.
Ran runConsole(const QTemporaryDir& home, const QStringList& arguments) {
    auto environment = QProcessEnvironment::systemEnvironment();
    for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TMPDIR"})
        environment.insert(variable, home.path());
    environment.insert("QT_QPA_PLATFORM", "offscreen");
    QProcess process;
    process.setProcessEnvironment(environment);
    process.start(PAYDESK_BIN_DIR "/paydesk-console", arguments);
    const bool ended = process.waitForFinished(60'000) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardError()};
}

QStringList filesBelow(const QString& folder) {
    QStringList files;
    for (QDirIterator each(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); each.hasNext();)
        files << QDir(folder).relativeFilePath(each.next());
    return files;
}

QByteArray settingsFile() {
    QSettings settings;
    settings.sync();
    QFile file(settings.fileName());
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

class ConsoleWindowTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void aFirstStartImportsAndNamesUnreadableLines() {
        ScratchDatabase database(ScratchDatabase::Schema::None);
        const QString path = writeEvents(database, {paid(1), paid(2)});
        QFile file(path);
        QVERIFY(file.open(QIODevice::Append));
        file.write("{broken\n");
        file.close();

        Console console(database.address());
        console.click("startImport");
        auto& chooser = console.get<QFileDialog>();
        chooser.findChild<QLineEdit*>()->setText(path);
        static_cast<QDialog&>(chooser).accept();
        QVERIFY(console.get<Banner>("importResult").text().contains("1 could not be read"));
        QVERIFY(console.get<QPlainTextEdit>().toPlainText().startsWith("events.jsonl, line 3"));
        console.click("stop");
        QTRY_COMPARE(console.ids(), (QStringList{"pi_2", "pi_1"}));
    }

    void aFileOfTheWrongSortIsNotCalledRecorded() {
        ScratchDatabase database;
        QFile file(database.path("table.json"));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write("id,amount\n1,2\n");
        file.close();

        Console console(database.address());
        saveAs(console, "startImport", file.fileName());
        QVERIFY(console.get<Banner>("importResult").text().startsWith("No record came of this"));
        QCOMPARE(console.get<QLabel>("importCounts").text(), "Entries: 1 · Unreadable: 1");
        QCOMPARE(console.get<ImportDialog>().focusWidget(), &console.get("stop"));
    }

    void theDemoFillsEveryPageAndLeavesTheOwnDatabaseEmpty() {
        ScratchDatabase database;
        Console console(database.address());
        console.click("startDemo");
        QCOMPARE(console.get<Pill>("money").text(), "Demo: made-up money");
        for (const std::string_view page :
             {"subscriptions", "refunds", "disputes", "checkouts", "payments", "deliveries"}) {
            console.showPage(page);
            QVERIFY(!console.ids().isEmpty());
            console.clickRow("table", 0);
            QVERIFY(console.get("closeDetail").isEnabled());
        }
        const QString newest = console.ids().first();
        QTRY_VERIFY_WITH_TIMEOUT(console.ids().first() != newest, 20'000);
        QVERIFY(!console.get("import").isEnabled());
        QCOMPARE(takePulse(*database), Pulse{});

        console.openConfigured();
        QVERIFY(console.get("startDemo").isEnabled());
    }

    void aLinkOpensItsRecordOrSaysThatThereIsNone() {
        ScratchDatabase database;
        recordPayments(database, 1, 3);
        Console console(database.address());
        console.showPage("deliveries");
        console.follow({Provider::Stripe, "pi_2"});
        QTRY_COMPARE(console.openId(), "pi_2");
        QCOMPARE(console.get<QLabel>("pageTitle").text(), "Payments");
        console.click("back");
        QCOMPARE(console.get<QLabel>("pageTitle").text(), "Deliveries");
        console.follow({Provider::Stripe, "pi_9"});
        QVERIFY(console.get<Banner>("linkNews").text().contains("pi_9"));
    }

    void aConnectionIsTestedSavedAndOpened() {
        ScratchDatabase own;
        ScratchDatabase other;
        recordPayments(other, 7, 7);
        Console console(own.address());
        console.click("startConnection");
        QTest::keyClicks(&console.get("name"), "Archive & co");
        console.get<QLineEdit>("address").setText(other.path("mistyped.db"));
        console.click("test");
        QTRY_VERIFY(console.get<Banner>("connectionNews").text().startsWith("There is no file"));
        QVERIFY(!QFile::exists(other.path("mistyped.db")));

        console.get<QLineEdit>("address").setText(QString::fromStdString(other.address().display()));
        console.click("test");
        QTRY_VERIFY(console.get<Banner>("connectionNews").text().startsWith("Connected as"));
        console.choose("color", "Red");
        console.click("connect");
        QTRY_COMPARE(console.ids(), QStringList{"pi_7"});
        QCOMPARE(console.grab().toImage().pixelColor(console.width() / 2, 1), loadProfiles().at(0).color);
        console.close();
        QCOMPARE(lastProfile().value_or(Profile{}).name, "Archive & co");
    }

    void aPasswordNeverReachesTheSettingsEvenWithoutAKeychain() {
        ScratchDatabase database;
        Console console(database.address());
        console.click("startConnection");
        console.get<QLineEdit>("address").setText("postgresql://ann:hunter2@127.0.0.1/shop");
        console.get<QAbstractButton>("keepPassword").click();
        console.click("save");
        QTRY_VERIFY(console.get<Banner>("connectionNews").text().startsWith("The keychain did not take"));
        QCOMPARE(console.get<QLineEdit>("password").text(), "hunter2");
        QVERIFY(settingsFile().contains("postgresql://ann@127.0.0.1:5432/shop"));
        QVERIFY(!settingsFile().contains("hunter2"));
        console.click("remove");
        QVERIFY(loadProfiles().empty());
    }

    void aDemoScreenshotLeavesNothingElseBehind() {
        const QTemporaryDir home;
        const Ran ran = runConsole(home, {"--demo", "--theme", "dark", "--screenshot", home.filePath("shot.png")});
        QVERIFY2(ran.status == 0, qPrintable(ran.errors));
        QCOMPARE(filesBelow(home.path()), QStringList{"shot.png"});
        const QImage shot(home.filePath("shot.png"));
        QCOMPARE(shot.size(), QSize(1280, 720));
        QVERIFY(shot.pixelColor(4, 500).lightness() < 60);
    }

    void wrongUsageEndsWithStatusTwo() {
        const QTemporaryDir home;
        for (const QStringList& arguments : {QStringList{"--page", "nowhere"},
                                             {"--theme", "pink"},
                                             {"--what"},
                                             {"paydesk://paypal/1"},
                                             {"--config", home.filePath("missing.toml")}}) {
            const Ran ran = runConsole(home, arguments);
            QCOMPARE(ran.status, 2);
            QVERIFY(ran.errors.contains("paydesk-console: "));
        }
    }
};

QTEST_MAIN(ConsoleWindowTest)
#include "console_window_test.moc"
