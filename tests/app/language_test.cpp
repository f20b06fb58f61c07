#include "tests/support/marked_language.h"
#include "tests/support/scratch_database.h"
#include "tests/support/service.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <QTest>

using namespace paydesk;
using namespace paydesk::test;

namespace {

struct Desk {
    ScratchDatabase database{ScratchDatabase::Schema::None};
    Service paydesk{database.address()};

    Outcome inEnglish(const QStringList& arguments) const {
        qputenv("LANGUAGE", "en");
        const auto back = qScopeGuard([] { qputenv("LANGUAGE", "eo"); });
        return paydesk.run(arguments);
    }
    QString idOfFirst(const QString& list) const {
        return paydesk.run({"list", list, "--provider", "stripe", "--json"}).rows().at(0).at("id").as_string().c_str();
    }
};

/// What stands outside every pair of marks.
QString unmarked(QString text) {
    static const QRegularExpression innermost("⟦[^⟦⟧]*⟧");
    while (text.contains(innermost))
        text.remove(innermost);
    return text;
}

QStringList keysIn(const json::value& value) {
    QStringList keys;
    if (value.is_object()) {
        for (const auto& [key, member] : value.get_object())
            keys << QString::fromStdString(key) << keysIn(member);
    } else if (value.is_array()) {
        for (const json::value& element : value.get_array())
            keys << keysIn(element);
    }
    return keys;
}

} // namespace

class LanguageTest : public QObject {
    Q_OBJECT

    QTemporaryDir data_;
    std::optional<Desk> shop_;

private slots:
    void initTestCase() {
        speakMarked(data_.path(), "there is no run {}; see paydesk list runs");
        QCOMPARE(shop_.emplace().paydesk.run({"demo", "--payments", "300"}).exitCode, 0);
    }

    void cleanupTestCase() { shop_.reset(); }

    void helpIsTranslatedButForWhatIsTyped() {
        static const QRegularExpression command(R"(^  ([a-z][a-z-]*))", QRegularExpression::MultilineOption);
        static const QRegularExpression typed(R"(^  (--)?[a-z][a-z-]*( [A-Z.]+| time\|amount)*)",
                                              QRegularExpression::MultilineOption);
        int commands = 0;
        for (const auto& match : command.globalMatch(shop_->inEnglish({"--help"}).out)) {
            const QString help = shop_->paydesk.run({match.captured(1), "--help"}).out;
            QVERIFY2(help.contains("⟦") && unmarked(help).remove(typed).trimmed().isEmpty(), qPrintable(help));
            ++commands;
        }
        QVERIFY(commands > 30);
    }

    void errorsAreTranslated() {
        writeFile(shop_->database.path("bad.toml"), "lease_seconds = 0");
        for (const QStringList& arguments :
             QList<QStringList>{{"dance"},
                                {"list", "dreams"},
                                {"show", "stripe", "pi_none"},
                                {"replay"},
                                {"pause", "x"},
                                {"status", "--config", shop_->database.path("bad.toml")}}) {
            QProcess process;
            process.start(Service::program(), arguments.contains("--config")
                                                  ? arguments
                                                  : QStringList{"--config", shop_->paydesk.configFile()} + arguments);
            QVERIFY(process.waitForFinished());
            const QString error = process.readAllStandardError();
            QVERIFY2(error.contains("⟦") && unmarked(error) == "paydesk: \n", qPrintable(error));
        }
    }

    void verdictsAndReasonsAreTranslated() {
        const QString payment = shop_->idOfFirst("payments");
        json::array texts;
        const json::value twice = shop_->paydesk.run({"charged-twice", "stripe", payment, "--json"}).rows().at(0);
        const json::value access = shop_->paydesk.run({"no-access", "stripe", payment, "--json"}).rows().at(0);
        for (const json::value& text :
             {twice.at("explanation"), twice.at("refund"), access.at("cause"), access.at("summary")})
            texts.push_back(text);
        for (const char* verdict : {"stale", "duplicate", "informational"})
            texts.push_back(
                shop_->paydesk.run({"list", "deliveries", "--status", verdict, "--json"}).rows().at(0).at("reason"));
        for (const json::value& text : texts)
            QVERIFY2(!text.as_string().empty() && unmarked(text.as_string().c_str()).trimmed().isEmpty(),
                     text.as_string().c_str());
    }

    void whatProgramsReadIsTheSameInEveryLanguage() {
        for (const char* list : {"payments", "subscriptions", "refunds", "disputes", "outbox"}) {
            for (const char* form : {"--json", "--csv"}) {
                const QString rows = shop_->paydesk.run({"list", list, form}).out;
                QVERIFY2(rows.count('\n') > 1 && !rows.contains("⟦"), list);
            }
        }
        QCOMPARE(shop_->inEnglish({"check"}).exitCode, 0);

        const QString file = shop_->database.path("evidence.json");
        const QStringList arguments{"evidence", "stripe", shop_->idOfFirst("disputes"), "--out", file};
        QCOMPARE(shop_->paydesk.run(arguments).exitCode, 0);
        const QByteArray marked = readFile(file);
        QCOMPARE(shop_->inEnglish(arguments).exitCode, 0);
        QVERIFY(marked.contains("⟦") && !readFile(file).contains("⟦"));
        QCOMPARE(keysIn(parseJson(marked.toStdString())), keysIn(parseJson(readFile(file).toStdString())));
    }

    void noListOfColumnsIsOfferedForTranslation() {
        static const QRegularExpression columns(R"(<source>[a-z_.]+(, [a-z_.]+)+</source>)");
        QCOMPARE(columns.match(readFile(data_.filePath("paydesk/translations/paydesk_eo.ts"))).captured(), "");
    }

    void aStoppedRunFailsInEveryLanguage() {
        const Outcome stopped = shop_->paydesk.run({"backfill", "--provider", "apple", "--all"});
        QVERIFY2(stopped.out.contains("⟦Stopped"), qPrintable(stopped.out + stopped.err));
        QCOMPARE(stopped.exitCode, 1);
    }

    void aFaultyTranslationGivesWayToEnglish() {
        QCOMPARE(shop_->paydesk.run({"run", "report", "99"}).err,
                 "paydesk: there is no run 99; see paydesk list runs\n");
    }
};

QTEST_GUILESS_MAIN(LanguageTest)
#include "language_test.moc"
