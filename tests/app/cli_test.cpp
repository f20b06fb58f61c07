#include "app/config/config.h"
#include "core/recording/entry_reader.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <QJsonDocument>
#include <QStringEncoder>

using namespace paydesk;
using namespace paydesk::test;

namespace {

QByteArray line(const json::value& value) {
    return QByteArray::fromStdString(json::serialize(value));
}

QByteArray pretty(const QByteArray& compact) {
    return QJsonDocument::fromJson(compact).toJson();
}

QByteArray paid(const char* id) {
    return line(intent(id, "succeeded", {{"description", "Zoë {\"data\": [ 🙂"}}));
}

struct Desk {
    ScratchDatabase database{ScratchDatabase::Schema::None};
    Service paydesk{database.address()};

    Outcome import(const QByteArray& contents) {
        writeFile(database.path("in.json"), contents);
        return paydesk.run({"import", "--json", database.path("in.json")});
    }
    json::array payments() { return paydesk.run({"list", "payments", "--json", "--ascending"}).rows(); }
};

} // namespace

class CliTest : public QObject {
    Q_OBJECT

private slots:
    void applesHistoryIsReadTransactionByTransaction() {
        const auto signedText = [](const json::object& transaction) {
            const auto encoded = [](const QByteArray& part) {
                return part.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
            };
            return (encoded(R"({"alg":"ES256"})") + '.' + encoded(line(transaction)) + ".AAAA").toStdString();
        };
        const QByteArray history =
            line(json::object{{"revision", "1_2"},
                              {"signedTransactions", json::array{signedText(applePurchase("11")), "eyBroken", "",
                                                                 signedText(revoked(applePurchase("12"), 60))}},
                              {"hasMore", false}});
        for (const QByteArray& contents : {history, pretty(history)}) {
            Desk desk;
            const Outcome outcome = desk.import(contents);
            VERIFY_JSON(outcome.rows(), "[{'entries': 4, 'unreadable': 2, 'applied': 2}]");
            QVERIFY2(outcome.err.contains("a JWS has three parts"), qPrintable(outcome.err));
            VERIFY_JSON(desk.payments(), "[{'id': '11', 'status': 'captured'}, {'id': '12', 'status': 'refunded'}]");
        }
    }

    void aDemoDatabaseSaysWhatItIs() {
        Desk desk;
        QVERIFY(!desk.paydesk.run({"doctor"}).out.contains("made-up"));
        QCOMPARE(desk.paydesk.run({"demo", "--payments", "5"}).exitCode, 0);
        QVERIFY(desk.paydesk.run({"doctor"}).out.contains("made-up"));
        desk.paydesk.start();
        QVERIFY(desk.paydesk.log().contains("made-up"));
    }

    void everyWayOfSavingReadsTheSame_data() {
        QTest::addColumn<QByteArray>("contents");
        const QByteArray lines = paid("pi_1") + '\n' + paid("pi_2") + '\n';
        const QByteArray array = '[' + paid("pi_1") + ',' + paid("pi_2") + ']';
        const QByteArray list = R"({"object": "list", "data": )" + array + R"(, "has_more": false, "url": "/v1/x"})";
        QTest::newRow("lines") << lines;
        QTest::newRow("blank lines, no last newline") << "\n \n" + paid("pi_1") + "\n\n\t\n" + paid("pi_2");
        QTest::newRow("Notepad") << "\xEF\xBB\xBF" + QByteArray(lines).replace("\n", "\r\n");
        QTest::newRow("PowerShell") << QByteArray(
            QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(QString(lines)));
        QTest::newRow("joined") << "\xEF\xBB\xBF" + pretty(paid("pi_1")) + "\xEF\xBB\xBF" + pretty(paid("pi_2"));
        QTest::newRow("array") << array;
        QTest::newRow("pretty array") << pretty(array);
        QTest::newRow("list") << list;
        QTest::newRow("pretty list") << pretty(list);
        QTest::newRow("pages") << line(listOf({parseJson(paid("pi_1").toStdString())}, true)) + '\n' +
                                      line(listOf({parseJson(paid("pi_2").toStdString())}));
    }

    void everyWayOfSavingReadsTheSame() {
        QFETCH(QByteArray, contents);
        Desk desk;
        const Outcome outcome = desk.import(contents);
        QCOMPARE(outcome.err, "");
        VERIFY_JSON(outcome.rows(), "[{'entries': 2, 'applied': 2}]");
        const json::array payments = desk.payments();
        QCOMPARE(payments.at(1).at("description"), "Zoë {\"data\": [ 🙂");
        VERIFY_JSON(desk.paydesk.run({"import", "--json", "-"}, paid("pi_2") + paid("pi_1")).rows(),
                    contents.contains("    ") ? "[{'applied': 0}]" : "[{'duplicate': 2}]");
        QCOMPARE(desk.payments(), payments);
    }

    void unreadableEntriesAreNamedAndTheRestRecorded() {
        Desk desk;
        const Outcome outcome = desk.import(
            paid("pi_1") + '\n' + paid("pi_cut").left(30) + '\n' + paid("pi_2") + "\nhello\n{\"a\": nope}\n" +
            line(intent("pi_bad", "succeeded", {{"amount", "ten"}})) + "\n{\"a\":\n" + paid("pi_3") +
            "\n{\"a\":" + QByteArray(200, '[') + QByteArray(200, ']') + "}\n{\"object\": \"coupon\"}\n" + paid("pi_4"));
        QCOMPARE(outcome.exitCode, 1);
        VERIFY_JSON(desk.payments(), "[{'id': 'pi_1'}, {'id': 'pi_2'}, {'id': 'pi_3'}, {'id': 'pi_4'}]");
        QCOMPARE(outcome.err.count('\n'), 6);
        for (const char* place : {"in.json:2: ", "in.json:4: ", "in.json:5: ", "in.json:6: Not understood: \"amount\"",
                                  "in.json:7: ", "in.json:9: the JSON is nested"})
            QVERIFY2(outcome.err.contains(place), place);
        QVERIFY(desk.paydesk.run({"import", "absent.json"}).err.contains("absent.json: No such file"));
    }

    void aBrokenElementDoesNotTakeItsArrayWithIt() {
        Desk desk;
        QByteArray text = pretty('[' + paid("pi_1") + ',' + paid("pi_2") + ',' + paid("pi_3") + ']');
        const Outcome outcome = desk.import(text.replace("\"pi_2\",", "\"pi_2,"));
        QCOMPARE(outcome.err.count('\n'), 1);
        VERIFY_JSON(desk.payments(), "[{'id': 'pi_1'}, {'id': 'pi_3'}]");
        QVERIFY(desk.import('[' + paid("pi_4") + ',').err.contains("cut short"));
    }

    void aCorrectedEntryImportsAndAnUnknownOneIsPointedOut() {
        Desk desk;
        const QByteArray good = line(capture("pi_1"));
        QCOMPARE(desk.import(QByteArray(good).replace("10000", "\"10000\"")).exitCode, 1);
        const Outcome outcome = desk.import(good + "\n{\"transactions\": []}");
        QCOMPARE(outcome.exitCode, 0);
        QVERIFY(outcome.err.contains("in.json:2: note: It is not recognised"));
        QCOMPARE(desk.payments().size(), 1);
    }

    void anEntryPastTheLimitIsSkipped() {
        Desk desk;
        QVERIFY(desk.import("{\"a\": \"" + QByteArray(largestEntryBytes, 'x') + "\"}\n" + paid("pi_1"))
                    .err.contains("in.json:1: the entry is larger than 4 MiB"));
        QCOMPARE(desk.payments().size(), 1);
    }

    void customersTextStaysText() {
        Desk desk;
        desk.import(
            line(charge("ch_1", "pi_1", {{"billing_details", json::object{{"name", "=cmd|'x',\"y\"\x1b[2J"}}}})));
        QVERIFY(desk.paydesk.run({"list", "payments", "--csv"}).out.contains(",\"'=cmd|'x',\"\"y\"\""));
        for (const QStringList& command : {QStringList{"list", "payments"}, QStringList{"show", "stripe", "pi_1"}}) {
            const QString out = desk.paydesk.run(command).out;
            QVERIFY(out.contains("100.00 USD") && out.contains("=cmd") && !out.contains('\x1b'));
        }
    }

    void showHasTheTimelineWithChangesAndPayloads() {
        Desk desk;
        desk.import(line(capture("pi_1")) + line(eventOf("refund.created", 5, refund("re_1", "pi_1", 100))));
        QCOMPARE(desk.paydesk.run({"note", "stripe", "pi_1", "Called back."}).exitCode, 0);
        const json::value shown = desk.paydesk.run({"show", "stripe", "pi_1", "--json"}).rows().at(0);
        VERIFY_JSON(
            shown,
            "{'amount_refunded': 100, 'linked': [{'id': 're_1'}], 'notes': [{'text': 'Called back.'}], 'timeline': ["
            "{'source': 'import', 'payload': {'data': {'object': {'client_secret': '[removed]'}}}}, {'verdict': 'applied'}]}");
        VERIFY_JSON(shown.at("timeline").at(1).at("changes").at(0),
                    "{'field': 'amount_refunded', 'before': 0, 'after': 100}");
        QCOMPARE(desk.paydesk.run({"show", "stripe", "pi_2"}).exitCode, 1);
    }

    void wrongUsageExitsWith2() {
        Desk desk;
        for (const char* command :
             {"", "dance", "list", "list cats", "list payments --status won", "list payments --limit x",
              "list outbox --sort amount", "list payments --since soon", "list payments --min-amount 1,234",
              "show paypal 1", "status --csv", "grant boss x"})
            QVERIFY2(desk.paydesk.run(QString(command).split(' ', Qt::SkipEmptyParts)).exitCode == 2, command);
        QVERIFY(desk.paydesk.run({"list", "--help"}).out.contains("--min-amount"));
    }

    void aWrongConfigurationNamesKeyAndLine_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("error");
        QTest::newRow("unknown") << QByteArray("\ndatabse = 'x'") << "line 2: databse is no setting";
        QTest::newRow("type") << QByteArray("lease_seconds = '3'") << "line 1: lease_seconds must be a whole number";
        QTest::newRow("listen") << QByteArray("listen = '8470'") << "line 1: listen must be";
        QTest::newRow("zone") << QByteArray("timezone = 'Mars/Base'") << "line 1: timezone must be";
        QTest::newRow("missing") << QByteArray("[stripe]") << "stripe.webhook_secrets is missing";
        QTest::newRow("unset") << QByteArray("api_token = 'env:PAYDESK_UNSET'")
                               << "line 1: api_token is \"env:PAYDESK_UNSET\", which is empty";
        QTest::newRow("plain http") << QByteArray(
                                           "[stripe]\nwebhook_secrets = ['a']\napi_base = 'http://stripe.example'")
                                    << "line 3: stripe.api_base must be an https";
        QTest::newRow("syntax") << QByteArray("\n\nlisten = ") << "line 3";
    }

    void aWrongConfigurationNamesKeyAndLine() {
        QFETCH(QByteArray, text);
        QFETCH(QString, error);
        Desk desk;
        writeFile(desk.paydesk.configFile(), text);
        const Outcome outcome = desk.paydesk.run({"status"});
        QCOMPARE(outcome.exitCode, 2);
        QVERIFY2(outcome.err.contains(error), qPrintable(outcome.err));
    }

    void secretsAndPathsAreFoundFromTheFile() {
        const QTemporaryDir folder;
        writeFile(folder.filePath("secret"), "\xEF\xBB\xBFwhsec_file\r\n");
        writeFile(folder.filePath("c.toml"),
                  "\xEF\xBB\xBF"
                  "database = 'sub/x.db'\r\n[stripe]\r\nwebhook_secrets = ['file:secret', 'env:PAYDESK_SET']\r\n");
        qputenv("PAYDESK_SET", "whsec_env");
        const Settings settings = loadSettings(folder.filePath("c.toml").toStdString());
        QCOMPARE(settings.database.name, folder.filePath("sub/x.db").toStdString());
        QCOMPARE(settings.providers.stripe->webhookSecrets, (std::vector<std::string>{"whsec_file", "whsec_env"}));
    }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
