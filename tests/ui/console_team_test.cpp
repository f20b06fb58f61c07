#include "core/database/schema.h"
#include "core/node/workers.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"
#include "tests/ui/console_fixture.h"
#include "ui/widgets/notices.h"

#include <QAbstractItemView>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTcpServer>
#include <QTcpSocket>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

/// A cable to the test's database that can be cut. It carries data on the GUI thread, so a console that waited for
/// SQL there would hang.
class Cable : public QObject {
public:
    explicit Cable(DatabaseAddress database) : address_(std::move(database)) {
        server_.listen(QHostAddress::LocalHost);
        const auto farPort = static_cast<quint16>(std::exchange(address_.port, server_.serverPort()));
        connect(&server_, &QTcpServer::newConnection, this, [this, farPort] {
            while (QTcpSocket* near = server_.nextPendingConnection())
                join(near, farPort);
        });
    }

    const DatabaseAddress& address() const { return address_; }
    void mend() { isCut_ = false; }
    void cut() {
        isCut_ = true;
        for (QTcpSocket* socket : server_.findChildren<QTcpSocket*>())
            socket->abort();
    }

private:
    void join(QTcpSocket* near, quint16 farPort) const {
        if (isCut_) {
            near->abort();
            return;
        }
        auto* far = new QTcpSocket(near);
        far->connectToHost(QHostAddress::LocalHost, farPort);
        connect(near, &QTcpSocket::readyRead, far, [near, far] { far->write(near->readAll()); });
        connect(far, &QTcpSocket::readyRead, near, [near, far] { near->write(far->readAll()); });
    }

    DatabaseAddress address_;
    QTcpServer server_;
    bool isCut_ = false;
};

DatabaseAddress loginWith(ScratchDatabase& database, Role role) {
    DatabaseAddress address = database.createLogin(std::string(nameOf(role)));
    grantRole(*database, role, address.user);
    return address;
}

} // namespace

class ConsoleTeamTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void signedWebhooksAppearInTheOpenWindowWithinASecond() {
        ScratchDatabase database;
        Service service(database.address());
        service.start();
        Console console(database.address());
        QVERIFY(console.visible("welcome") != nullptr);
        QCOMPARE(service.deliver(capture("pi_first")), 200);
        QTRY_COMPARE(console.ids(), QStringList{"pi_first"});

        const auto second = capture("pi_second");
        QCOMPARE(service.deliver(second), 200);
        QVERIFY(QTest::qWaitFor([&] { return console.ids().contains("pi_second"); }, 1000));
        console.clickRow("table", 0);
        QTRY_COMPARE(console.openId(), "pi_second");

        QCOMPARE(service.deliver(second), 200);
        const QAbstractItemModel* timeline = console.get<QAbstractItemView>("timeline").model();
        QVERIFY(QTest::qWaitFor([&] { return timeline->rowCount() == 2; }, 1000));
        QVERIFY(timeline->index(0, 0).data().toString().contains("Duplicate"));
    }

    void onlyAnOwnFileIsMigrated() {
        ScratchDatabase database(ScratchDatabase::Schema::None);
        Console console(database.address());
        if (database.address().isShared()) {
            QVERIFY(console.get<Placeholder>("opening").title().endsWith("cannot be opened"));
            QVERIFY_THROWS_EXCEPTION(DatabaseError, requireCurrentSchema(*database));
            migrate(*database);
        }
        QVERIFY(console.get("startImport").isEnabled());
    }

    void anOutageShowsABannerKeepsTheRowsAndEndsByItself() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("A file has no connection to lose");
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Cable cable(database.address());
        Console console(cable.address());
        console.clickRow("table", 0);
        QTRY_COMPARE(console.openId(), "pi_1");

        cable.cut();
        QVERIFY(console.get<Banner>("outage").text().contains("keeps trying"));
        QCOMPARE(console.ids(), QStringList{"pi_1"});
        QVERIFY(!console.get("archive").isEnabled());
        recordPayments(database, 2, 2);
        cable.mend();
        QTRY_COMPARE(console.ids(), (QStringList{"pi_2", "pi_1"}));
        QVERIFY(console.visible("outage") == nullptr);
        QCOMPARE(console.get<Pill>("freshness").text(), "Up to date");
        QVERIFY(console.get("archive").isEnabled());
    }

    void supportSignsInAndMayOnlyReadAndWriteNotes() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("A file has no logins");
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        DatabaseAddress address = loginWith(database, Role::Support);
        const std::string password = std::exchange(address.password, {});
        Console console(address);
        QTest::keyClicks(&console.get("password"), "mistyped");
        console.click("confirm");
        QTRY_VERIFY(console.textIn("opening").contains("refused this sign-in"));
        QCOMPARE(console.focusWidget(), &console.get("nextStep"));
        QTest::keyClick(console.focusWidget(), Qt::Key_Return);
        QTest::keyClicks(&console.get("password"), QString::fromStdString(password));
        console.click("confirm");
        console.clickRow("table", 0);
        QVERIFY(!console.get("archive").isEnabled());
        QVERIFY(console.get("archive").toolTip().contains("operator role"));
        QVERIFY(!console.get("assign").isEnabled());
        console.click("refund");
        QVERIFY(console.get<QLabel>("refundHint").text().contains("operator role"));
        QVERIFY(!console.get("confirm").isEnabled());
        console.click("cancel");
        console.get<QTabWidget>().setCurrentIndex(3);
        console.get<QPlainTextEdit>("noteDraft").setPlainText("Asked an operator");
        console.click("addNote");
        QTRY_VERIFY(console.textIn("notes").contains(QString::fromStdString(address.user)));
        QCOMPARE(console.search("pi_unheard").filter("Resync"), QStringList{});
        QVERIFY(!console.get("import").isEnabled());
    }

    void anOperatorIsToldWhenNoWorkerTakesTheRequest() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("On a file the console is its own worker");
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Console console(loginWith(database, Role::Operator));
        QVERIFY(!console.get("import").isEnabled());
        console.clickRow("table", 0);
        console.click("archive");
        QTest::keyClicks(&console.get("reason"), "Entered twice");
        console.click("confirm");
        QTRY_VERIFY_WITH_TIMEOUT(console.get<Banner>("requestNews").text().startsWith("No worker"), 10'000);

        const Workers workers({.database = database.address()});
        QTRY_VERIFY(console.ids().isEmpty());
    }
};

QTEST_MAIN(ConsoleTeamTest)
#include "console_team_test.moc"
