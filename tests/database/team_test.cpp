#include "core/control/audit.h"
#include "core/control/requests.h"
#include "core/control/roles.h"
#include "core/database/transfer.h"
#include "core/demo/fill.h"
#include "core/recording/lists.h"
#include "core/support/notes.h"
#include "tests/support/ledger.h"
#include "tests/support/private_server.h"
#include "tests/support/stripe_events.h"

#include <QDir>
#include <fmt/format.h>
#include <future>
#include <pwd.h>
#include <thread>
#include <unistd.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

std::optional<Trouble> troubleOf(const std::function<void()>& work) {
    try {
        work();
        return std::nullopt;
    } catch (const DatabaseError& error) {
        return error.trouble();
    }
}

bool connects(DatabaseAddress address, const std::string& host, std::map<std::string, std::string> options) {
    address.host = host;
    address.options = std::move(options);
    return !troubleOf([&] { Connection(address).now(); });
}

QString serverKind() {
    return testEngine() == Engine::Postgresql ? "postgresql" : "mariadb";
}

} // namespace

#define SKIP_ON_SQLITE()                                                                                               \
    if (testEngine() == Engine::Sqlite)                                                                                \
    QSKIP("needs a server")

class TeamTest : public QObject {
    Q_OBJECT

private slots:
    void anErrorDoesNotRepeatTheValue() {
        ScratchDatabase database;
        try {
            database->execute("INSERT INTO counters (name, value) VALUES (?, 1), (?, 2)", {"a token", "a token"});
            QFAIL("the second row went in");
        } catch (const DatabaseError& error) {
            QVERIFY2(!QString(error.what()).contains("token"), error.what());
        }
    }

    void nodesThatStartTogetherMigrateOnce() {
        ScratchDatabase database(ScratchDatabase::Schema::None);
        const Service service(database.address());
        std::vector<std::future<Outcome>> nodes;
        while (nodes.size() < 4)
            nodes.push_back(std::async(std::launch::async, [&] { return service.run({"status"}); }));
        for (auto& node : nodes)
            QCOMPARE(node.get().err, "");
        QCOMPARE(database->scalar("SELECT COUNT(*) FROM migrations"), QDir(":/migrations").count());
    }

    void anInterruptedMigrationIsFinished() {
        if (testEngine() != Engine::Mysql)
            QSKIP("the others migrate in one transaction");
        ScratchDatabase database;
        database->execute("DELETE FROM migrations");
        database->execute("DROP TABLE notes");
        migrate(*database);
        QCOMPARE(database->scalar("SELECT COUNT(*) FROM notes"), 0);
    }

    void aNewerSchemaIsRefused() {
        ScratchDatabase database;
        Service running(database.address());
        running.start();
        database->execute("INSERT INTO migrations VALUES (99, 0)");
        const Outcome outcome = running.run({"list", "payments"});
        QCOMPARE(outcome.exitCode, 1);
        QVERIFY(outcome.err.contains("schema version 99") && outcome.err.contains("upgrade Paydesk"));
        QTRY_COMPARE(running.get("/healthz").status, 503);
        QCOMPARE(running.deliver(capture("pi_1")), 503);
    }

    void aConsoleNeverMigratesASharedDatabase() {
        SKIP_ON_SQLITE();
        ScratchDatabase database(ScratchDatabase::Schema::None);
        QCOMPARE(troubleOf([&] { prepareForConsole(*database); }), Trouble::Schema);
        QCOMPARE(troubleOf([&] { database->execute("SELECT * FROM migrations"); }), Trouble::Schema);
    }

    void aNodeOutlastsARestartOfTheDatabase() {
        SKIP_ON_SQLITE();
        PrivateServer server(serverKind());
        ScratchDatabase database(ScratchDatabase::Schema::Current, testEngine(), server.port());
        Service node(database.address());
        node.start();
        QCOMPARE(node.deliver(capture("pi_1")), 200);
        server.stop();
        QCOMPARE(node.deliver(capture("pi_2")), 503);
        QCOMPARE(node.get("/healthz").status, 503);
        QCOMPARE(node.get("/v1/payments/stripe/pi_1").status, 503);
        server.start();
        QTRY_COMPARE(node.get("/healthz").status, 200);
        QCOMPARE(node.deliver(capture("pi_2")), 200);
        QCOMPARE(node.run({"list", "payments", "--json"}).rows().size(), 2);
        QCOMPARE(node.run({"check"}).exitCode, 0);
    }

    void theDatabaseEnforcesRoles() {
        SKIP_ON_SQLITE();
        Ledger ledger;
        ledger.deliver(capture("pi_1"));
        Connection support(ledger.database.createLogin("support"));
        Connection operating(ledger.database.createLogin("operator"));
        const Service service(ledger.database.address());
        QCOMPARE(service.run({"grant", "operator", QString::fromStdString(support.address().user)}).exitCode, 0);
        QCOMPARE(service.run({"grant", "support", QString::fromStdString(support.address().user)}).exitCode, 0);
        QCOMPARE(service.run({"grant", "operator", QString::fromStdString(operating.address().user)}).exitCode, 0);
        QCOMPARE(service.run({"grant", "support", "nobody_at_all"}).exitCode, 1);
        QCOMPARE(currentLogin(support).role, Role::Support);
        QCOMPARE(currentLogin(operating).role, Role::Operator);
        QCOMPARE(currentLogin(*ledger.database).role, Role::Service);

        const Request archiving{Action::Archive, toString(paymentKey("pi_1")), 0, "a test order"};
        for (Connection* restricted : {&support, &operating}) {
            prepareForConsole(*restricted);
            QVERIFY(loadDetail(*restricted, paymentKey("pi_1")));
            addNote(*restricted, paymentKey("pi_1"), "Called back.");
            QCOMPARE(notesOn(*restricted, paymentKey("pi_1")).back().author, restricted->address().user);
            for (
                const char* sql :
                {"UPDATE records SET amount = 1", "DELETE FROM deliveries", "DELETE FROM leases",
                 "UPDATE notes SET body = ''", "UPDATE requests SET done = 1",
                 "INSERT INTO audit (acted_at, actor, action, target, reason, outcome) VALUES (0, 'a', 'b', 'c', 'd', 'e')",
                 "INSERT INTO requests (actor, action, target, token, reason) VALUES ('someone', 'archive', 'x', 0, 'y')",
                 "INSERT INTO notes (actor, target, written_at, body) VALUES ('someone', 'x', 0, 'y')"})
                QVERIFY2(troubleOf([&] { restricted->execute(sql); }) == Trouble::Denied, sql);
        }
        QCOMPARE(troubleOf([&] { fileRequest(support, archiving); }), Trouble::Denied);

        Service node(ledger.database.address());
        node.start();
        QCOMPARE(Service(operating.address()).run({"archive", "stripe", "pi_1", "--reason", "a test order"}).exitCode,
                 0);
        VERIFY_JSON(ledger.payment("pi_1"), "{'archived': true}");
        VERIFY_JSON(rowsOf(support, auditListing()).back(),
                    "{'action': 'archive', 'reason': 'a test order', 'actor': '" + operating.address().user + "'}");
    }

    void theAuditTrailIsAppendOnlyEvenForTheService() {
        ScratchDatabase database;
        appendAudit(*database, {"a", "b", "c", "d", "e"});
        QVERIFY(troubleOf([&] { database->execute("UPDATE audit SET actor = 'x'"); }));
        QVERIFY(troubleOf([&] { database->execute("DELETE FROM audit"); }));
        VERIFY_JSON(rowsOf(*database, auditListing()), "[{'actor': 'a'}]");
    }

    void aWrongPasswordIsToldFromAnOutage() {
        SKIP_ON_SQLITE();
        ScratchDatabase database;
        DatabaseAddress address = database.createLogin("guest");
        address.password = "wrong";
        QCOMPARE(troubleOf([&] { Connection(address).now(); }), Trouble::Denied);
        address.port = freePort();
        QCOMPARE(troubleOf([&] { Connection(address).now(); }), Trouble::Unavailable);
    }

    void aRemoteServerMustProveItself() {
        QCOMPARE(DatabaseAddress::parse("postgresql://u@db.example/x").withSafeDefaults().options.at("sslmode"),
                 "verify-full");
        QCOMPARE(DatabaseAddress::parse("postgresql://u@db.example/x?sslmode=require")
                     .withSafeDefaults()
                     .options.at("sslmode"),
                 "require");
        QVERIFY(DatabaseAddress::parse("postgresql://u@[::1]/x").withSafeDefaults().options.empty());
        QVERIFY_THROWS_EXCEPTION(UsageError, DatabaseAddress::parse("mysql://u@db.example/x"));
        QCOMPARE(DatabaseAddress::parse("mysql://u:p%40ss@db.example/x?ssl_ca=ca.pem", "/etc").display(),
                 "mysql://u@db.example:3306/x?ssl_ca=/etc/ca.pem");
    }

    void tlsIsVerified() {
        SKIP_ON_SQLITE();
        const bool isPostgresql = testEngine() == Engine::Postgresql;
        const QTemporaryDir folder;
        QFile::setPermissions(folder.path(), QFile::Permissions(0x7755));
        makeCertificate(folder, "server", "localhost");
        makeCertificate(folder, "stranger", "localhost");
        const QString certificate = folder.filePath("server.crt");
        const QString key = folder.filePath("server.key");
        if (isPostgresql && geteuid() == 0)
            QCOMPARE(chown(qPrintable(key), getpwnam("postgres")->pw_uid, -1), 0);
        const PrivateServer server(
            serverKind(), isPostgresql
                              ? QStringList{"-c ssl=on", "-c ssl_cert_file=" + certificate, "-c ssl_key_file=" + key}
                              : QStringList{"--ssl-cert=" + certificate, "--ssl-key=" + key});
        const auto trusting = [&](const QString& file) -> std::map<std::string, std::string> {
            if (isPostgresql)
                return {{"sslmode", "verify-full"}, {"sslrootcert", file.toStdString()}};
            return {{"ssl_ca", file.toStdString()}};
        };
        const DatabaseAddress address = serverAddress(testEngine(), server.port());
        QVERIFY(connects(address, "localhost", trusting(certificate)));
        QVERIFY(!connects(address, "localhost", trusting(folder.filePath("stranger.crt"))));
        QVERIFY(!connects(serverAddress(testEngine()), "localhost", trusting(certificate)));
        // Qt's MySQL driver checks the chain but has no way to ask for the name: docs/team.md says what follows.
        QCOMPARE(connects(address, "127.0.0.1", trusting(certificate)), !isPostgresql);
    }

    void aBackupOfARunningDatabaseIsWhole() {
        if (testEngine() != Engine::Sqlite)
            QSKIP("backup is for SQLite");
        ScratchDatabase database;
        Service node(database.address());
        node.start();
        QCOMPARE(node.deliver(capture("pi_first")), 200);
        std::jthread traffic([&](const std::stop_token& stop) {
            for (int index = 0; index < 5000 && !stop.stop_requested(); ++index)
                node.deliver(capture(fmt::format("pi_{}", index)));
        });
        const QString file = database.path("copy.db");
        QCOMPARE(node.run({"backup", file}).err, "");
        QCOMPARE(node.run({"backup", file}).exitCode, 2);
        QCOMPARE(QFile::permissions(file) & 0x77, 0);
        Connection copy(DatabaseAddress::parse(file.toStdString()));
        QVERIFY(findRecord(copy, paymentKey("pi_first")));
        QCOMPARE(problemsIn(copy), "");
    }

    void aCopyMovesEverythingToAServer() {
        SKIP_ON_SQLITE();
        Ledger laptop({}, Engine::Sqlite);
        demo::fill(*laptop.database, 200, 5);
        const auto captured = capture("pi_1");
        laptop.deliver(captured);
        addNote(*laptop.database, paymentKey("pi_1"), "Zoë called.");
        ScratchDatabase server(ScratchDatabase::Schema::None);
        const Service service(laptop.database.address());
        const QStringList command{"copy", "--json", "--to", QString::fromStdString(server.address().display())};
        VERIFY_JSON(service.run(command).rows(),
                    fmt::format("[{{'deliveries': {}, 'notes': 1}}]", laptop.count("deliveries")));
        QVERIFY(service.run(command).err.contains("not empty"));

        QCOMPARE(rowsOf(*server, recordListing(Kind::Payment)), rowsOf(*laptop.database, recordListing(Kind::Payment)));
        QCOMPARE(databaseCreatedAt(*server), databaseCreatedAt(*laptop.database));
        const auto receipts = Recorder(*server, {}).record(std::array{webhookOf(captured), webhookOf(capture("pi_2"))});
        QCOMPARE(receipts[0].verdict, Verdict::Duplicate);
        QCOMPARE(receipts[1].verdict, Verdict::Applied);
        addNote(*server, paymentKey("pi_1"), "Again.");
        QCOMPARE(notesOn(*server, paymentKey("pi_1")).front().text, "Zoë called.");
        QCOMPARE(problemsIn(*server), "");
    }
};

QTEST_GUILESS_MAIN(TeamTest)
#include "team_test.moc"
