#include "core/base/clock.h"
#include "core/node/workers.h"
#include "core/support/notes.h"
#include "tests/ui/console_fixture.h"
#include "ui/health/findings.h"
#include "ui/widgets/link_table.h"
#include "ui/widgets/notices.h"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QDialog>
#include <QJsonDocument>
#include <QMenu>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTextDocumentFragment>
#include <QUrl>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

constexpr auto hostile = "=1+1 <b>Eve</b> <img src=x>";

QJsonObject customer(const QString& id, const QString& name) {
    return eventOf("evt_" + id, "customer.created", someSecond,
                   {{"id", id},
                    {"object", "customer"},
                    {"name", name},
                    {"email", id + "@example.com"},
                    {"created", qint64{someSecond}},
                    {"livemode", true}});
}

/// dp_NUMBER, of all of pi_NUMBER.
QJsonObject disputed(int number, const QString& status, int hoursLeft) {
    const qint64 due = toSeconds(systemNow() + std::chrono::hours(hoursLeft) + 30min);
    return eventOf(QString("evt_dp_%1").arg(number), "charge.dispute.created", someSecond + 1000,
                   {{"id", QString("dp_%1").arg(number)},
                    {"object", "dispute"},
                    {"status", status},
                    {"payment_intent", QString("pi_%1").arg(number)},
                    {"charge", QString("ch_%1").arg(number)},
                    {"amount", number * 100},
                    {"currency", "usd"},
                    {"reason", "fraudulent"},
                    {"created", qint64{someSecond + 1000}},
                    {"livemode", true},
                    {"evidence_details", QJsonObject{{"due_by", due}}}});
}

void writeNote(Console& console, const QString& text) {
    console.get<QPlainTextEdit>("noteDraft").setPlainText(text);
    console.click("addNote");
    QTRY_VERIFY(console.textIn("notes").contains(text));
}

void chooseInMenu(QMenu& menu, const QString& title) {
    emit menu.aboutToShow();
    const auto actions = menu.actions();
    const auto found = std::ranges::find(actions, title, &QAction::text);
    QVERIFY(found != actions.end());
    (*found)->trigger();
}

QByteArray contentOf(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

/// Stands in for the browser.
class Browser : public QObject {
    Q_OBJECT
public:
    Browser() { QDesktopServices::setUrlHandler("https", this, "open"); }
    ~Browser() override { QDesktopServices::unsetUrlHandler("https"); }
    Q_INVOKABLE void open(const QUrl& url) { opened_ << url.toString(); }
    const QStringList& opened() const { return opened_; }

private:
    QStringList opened_;
};

class ConsoleDeskTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void searchIsWorkedFromTheKeyboardAndAnswersTheLatestText() {
        ScratchDatabase database;
        recordPayments(database, 100, 112);
        Console console(database.address());
        QCOMPARE(console.search("pi_11").size(), 3);
        QWidget& box = console.get("search");
        QTest::keyClick(&box, Qt::Key_Down);
        QTest::keyClick(&box, Qt::Key_Return);
        QTRY_COMPARE(console.openId(), "pi_111");

        console.search("pi_10");
        QTest::keyClick(&box, Qt::Key_Escape);
        QVERIFY(console.visible("searchResults") == nullptr);
        QCOMPARE(console.openId(), "pi_111");

        console.search("pi_10");
        QTest::keyClicks(&box, "4");
        QTest::keyClick(&box, Qt::Key_Return);
        QTRY_COMPARE(console.openId(), "pi_104");

        console.search("pi_10");
        console.clickRow("searchHits", 2);
        QTRY_COMPARE(console.openId(), "pi_107");
    }

    void aSearchWithNoHitOffersANextStep() {
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Console console(database.address());
        QCOMPARE(console.search("nobody at all"), QStringList{});
        QVERIFY(console.get<QLabel>("searchNote").text().startsWith("Nothing was found"));
        QVERIFY(console.search("pi_unheard").value(0).startsWith("Ask Stripe"));
        console.clickRow("searchHits", 0);
        QCOMPARE(console.get<QComboBox>("repairKind").currentText(), "Resync");
        QVERIFY(console.get<QComboBox>("repairScope").currentText().contains("pi_unheard"));
    }

    void copiedLinksLeadBackToTheirRecordOrCustomer() {
        ScratchDatabase database;
        record(database, {customer("cus_ann", "Ann"), paid(1, {{"customer", "cus_ann"}}), paid(2)});
        Console console(database.address());
        console.find("pi_1");
        console.click("copyLink");
        const QString payment = QGuiApplication::clipboard()->text();
        QCOMPARE(payment, "paydesk://stripe/pi_1");
        console.click("customer");
        console.click("copyCustomerLink");
        const QString person = QGuiApplication::clipboard()->text();
        console.find(payment);
        QTRY_COMPARE(console.openId(), "pi_1");
        console.find(person);
        QCOMPARE(console.get<QLabel>("customerName").text(), "Ann");
        console.find("paydesk://customer/nobody");
        QTRY_COMPARE(console.get<Placeholder>("customerPlaceholder").title(), "No customer has this id");

        QCOMPARE(RecordLink::parse("paydesk://apple/1%2F2?kind=refund").value().kind, Kind::Refund);
        QCOMPARE(RecordLink::parse("paydesk://apple/1%2F2?kind=refund").value().id, "1/2");
        QVERIFY(!RecordLink::parse("paydesk://apple/1?kind=nonsense"));
    }

    void aPaymentOpensAtItsProvider() {
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Browser browser;
        Console console(database.address());
        console.find("pi_1");
        console.click("openAtProvider");
        QCOMPARE(browser.opened(), QStringList{"https://dashboard.stripe.com/payments/pi_1"});
    }

    void aPurchaseWithNoOwnerIsAssignedAndJoinsItsCustomer() {
        ScratchDatabase database;
        record(database, {customer("cus_ann", "Ann"), paid(1, {{"customer", "cus_ann"}}), paid(2)});
        Console console(database.address());
        const Workers workers({.database = database.address()});
        console.showPage("customers");
        console.get<QTabWidget>("finder").setCurrentIndex(1);
        QTRY_COMPARE(console.ids(), QStringList{"pi_2"});
        console.clickRow("table", 0);
        console.click("noAccess");
        QTRY_COMPARE(console.get<Pill>("entitled").text(), "No");
        console.click("repairLink");
        QCOMPARE(console.get<QLineEdit>("details").text(), "");
        for (QDialog* dialog : console.findChildren<QDialog*>())
            dialog->reject();
        console.click("assign");
        QTest::keyClicks(&console.get("reason"), "Sent the receipt");
        QVERIFY(!console.get("confirm").isEnabled());
        QTest::keyClicks(&console.get("details"), "cus_ann");
        console.click("confirm");
        QTRY_VERIFY(console.ids().isEmpty());

        console.click("customer");
        QTRY_COMPARE(console.get<LinkTable>("customerRecords").rows().size(), 2);
        QTRY_VERIFY(console.textIn("card").contains("3.00 USD"));
        console.clickRow("customerRecords", 1);
        QTRY_COMPARE(console.openId(), "pi_1");
        console.click("closeDetail");
        QCOMPARE(console.get<QLabel>("customerName").text(), "Ann");
        console.click("closeCustomer");
        QVERIFY(console.get("finder").isVisible());
    }

    void theQueuePutsTheSoonestFirstAndInquiriesApart() {
        ScratchDatabase database;
        recordPayments(database, 1, 4);
        record(database, {disputed(1, "needs_response", 100), disputed(2, "needs_response", 50),
                          disputed(3, "warning_needs_response", 30), disputed(4, "won", 30)});
        Console console(database.address());
        console.showPage("disputes");
        QCOMPARE(console.ids(), (QStringList{"2 d 2 h", "4 d 4 h"}));
        QCOMPARE(console.get<QLabel>("atStake").text(), "At stake: 3.00 USD");
        console.find("dp_3");
        QCOMPARE(console.get<QTabWidget>("disputeTabs").currentIndex(), 1);
        QCOMPARE(console.ids(), QStringList{"1 d 6 h"});
        QCOMPARE(console.get<Pill>("timeLeft").text(), "1 d 6 h left");
        console.find("dp_4");
        QCOMPARE(console.get<IdButton>("caseId").id(), "dp_4");
        QCOMPARE(console.ids().size(), 4);
    }

    void aDraftedNoteStaysWithItsRecord() {
        ScratchDatabase database;
        recordPayments(database, 1, 2);
        Console console(database.address());
        console.find("pi_1");
        console.get<QTabWidget>().setCurrentIndex(3);
        auto& draft = console.get<QPlainTextEdit>("noteDraft");
        draft.setPlainText("About the first");
        console.find("pi_2");
        QCOMPARE(draft.toPlainText(), "");
        writeNote(console, "About the second");
        QCOMPARE(notesOn(*database, {"pi_2", Provider::Stripe, Kind::Payment}).size(), 1);
        console.find("pi_1");
        QCOMPARE(draft.toPlainText(), "About the first");
        QCOMPARE(console.textIn("notes"), "");

        draft.setPlainText(QString(longestNote + 1, 'x'));
        console.click("addNote");
        QVERIFY(console.get<Banner>("noteTrouble").text().startsWith("The note was not saved"));
        QVERIFY(!draft.toPlainText().isEmpty());
    }

    void savedFiltersOutliveTheWindow() {
        ScratchDatabase database;
        recordPayments(database, 1, 3);
        {
            Console console(database.address());
            QTest::keyClicks(&console.get("least"), "3");
            chooseInMenu(*console.get<QToolButton>("savedFilters").menu(), "Save these filters…");
            QTest::keyClicks(&console.get("filterName"), "Large/all");
            console.click("confirm");
            console.click("clearFilters");
        }
        Console console(database.address());
        QCOMPARE(console.ids().size(), 3);
        QMenu& menu = *console.get<QToolButton>("savedFilters").menu();
        chooseInMenu(menu, "Large/all");
        QTRY_COMPARE(console.ids(), QStringList{"pi_3"});
        chooseInMenu(*menu.actions().last()->menu(), "Large/all");
        emit menu.aboutToShow();
        QCOMPARE(menu.actions().last()->text(), "Save these filters…");
    }

    void textFromACustomerStaysText() {
        ScratchDatabase database;
        record(database, {customer("cus_eve", hostile), paid(1, {{"customer", "cus_eve"}, {"description", hostile}}),
                          disputed(1, "needs_response", 50)});
        Console console(database.address());
        const auto isPlain = [&](const QString& tip) {
            return QTextDocumentFragment::fromHtml(tip).toPlainText().contains(hostile);
        };
        const auto checkLabels = [&] {
            int showing = 0;
            for (const QLabel* label : console.findChildren<QLabel*>()) {
                if (!label->isVisible() || !label->text().contains(hostile))
                    continue;
                QCOMPARE(label->textFormat(), Qt::PlainText);
                ++showing;
            }
            QVERIFY(showing > 0);
        };
        QVERIFY(console.search("pi_1").value(0).contains(hostile));
        QVERIFY(isPlain(console.get<FindingList>("searchHits").item(0)->toolTip()));
        console.find("pi_1");
        console.click("chargedTwice");
        console.get("summary");
        checkLabels();
        console.click("cancel");
        console.click("customer");
        const auto* records = console.get<LinkTable>("customerRecords").model();
        QVERIFY(isPlain(records->index(records->rowCount() - 1, 1).data(Qt::ToolTipRole).toString()));
        checkLabels();

        console.find("dp_1");
        console.get<QTabWidget>("caseTabs").setCurrentIndex(2);
        writeNote(console, "<h1>Rude</h1>");
        checkLabels();
        QVERIFY(console.exportEvidence("pdf", true, database.path("case.pdf")).startsWith("Saved"));
        const QString pdf = textOfPdf(database.path("case.pdf"));
        QVERIFY2(pdf.contains(hostile) && pdf.contains("<h1>Rude</h1>"), qPrintable(pdf));
        QVERIFY(console.exportEvidence("html", false, database.path("case.html")).startsWith("Saved"));
        QVERIFY(contentOf(database.path("case.html")).contains("&lt;img src=x&gt;"));
        QVERIFY(!contentOf(database.path("case.html")).contains("Rude"));
        QVERIFY(console.exportEvidence("json", false, database.path("case.json")).startsWith("Saved"));
        QCOMPARE(QJsonDocument::fromJson(contentOf(database.path("case.json")))["payment"]["customer"].toString(),
                 hostile);
    }

    void longEvidenceIsNumberedPageByPage() {
        ScratchDatabase database;
        QList events{customer("cus_ann", "Ann")};
        for (int number = 1; number <= 70; ++number)
            events << paid(number, {{"customer", "cus_ann"}});
        record(database, events << disputed(70, "needs_response", 50));
        Console console(database.address());
        console.find("dp_70");
        QVERIFY(console.exportEvidence("pdf", false, database.path("case.pdf")).startsWith("Saved"));
        const QString pdf = textOfPdf(database.path("case.pdf"));
        const auto pages = pdf.count("Evidence for dp_70");
        QVERIFY(pages > 1);
        QVERIFY(pdf.endsWith(QString("Page %1 of %1").arg(pages)));
        for (int number = 1; number < 70; ++number)
            QVERIFY(pdf.contains(QString(" %1.00 USD").arg(number)));
    }

    void noRowOfEvidenceIsSplitBetweenPages() {
        constexpr int notes = 20;
        ScratchDatabase database;
        record(database, {paid(1), disputed(1, "needs_response", 50)});
        for (int note = 0; note < notes; ++note)
            addNote(*database, {"dp_1", Provider::Stripe, Kind::Dispute},
                    ("Opening\n" + QString("and so on\n").repeated(5 + (note % 7)) + "Closing").toStdString());
        Console console(database.address());
        console.find("dp_1");
        QVERIFY(console.exportEvidence("pdf", true, database.path("case.pdf")).startsWith("Saved"));
        const QString pdf = textOfPdf(database.path("case.pdf"));
        QCOMPARE(pdf.count("Opening"), notes);
        const QStringList pages = pdf.split("Evidence for dp_1");
        QVERIFY(pages.size() > 3);
        for (const QString& page : pages.sliced(1, pages.size() - 2)) {
            QVERIFY(page.contains("Opening"));
            QCOMPARE(page.count("Opening"), page.count("Closing"));
        }
    }
};

QTEST_MAIN(ConsoleDeskTest)
#include "console_desk_test.moc"
