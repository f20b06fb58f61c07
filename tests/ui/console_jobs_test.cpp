#include "core/checkout/refunds.h"
#include "core/recording/lists.h"
#include "core/support/disputes.h"
#include "core/support/no_access.h"
#include "tests/ui/console_steps.h"
#include "ui/checkouts/refund_dialog.h"
#include "ui/widgets/link_table.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/words.h"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTreeView>

#include <algorithm>
#include <memory>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

std::vector<Record> newest(Connection& database, Kind kind, const ListQuery& query, int most) {
    std::vector<Record> records;
    for (const ListRow& row : fetchPage(database, recordListing(kind), query, {}, most))
        records.push_back(findRecord(database, row.record.value()).value());
    return records;
}

Record refundablePayment(Connection& database) {
    const ListQuery query{
        .status = "captured", .provider = Provider::Stripe, .minAmount = FaceValue{10'000}, .descending = false};
    for (const Record& payment : newest(database, Kind::Payment, query, 100)) {
        if (payment.amountRefunded == 0 && payment.currency.value().decimals() == 2)
            return payment;
    }
    throw std::runtime_error("the demo has no payment to refund");
}

} // namespace

/// The support desk's jobs, each from pasting into the search box, on one running demo.
class ConsoleJobsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<ScratchDatabase> own_;
    std::unique_ptr<Console> console_;

    void openCustomer(const QString& mailbox) {
        console_->find(mailbox + "@example.com");
        if (console_->get<QLabel>("pageTitle").text() != "Customers")
            console_->click("customer");
    }

    bool copiesItsSummary() {
        QGuiApplication::clipboard()->clear();
        console_->click("copySummary");
        const QString copied = QGuiApplication::clipboard()->text();
        return !copied.isEmpty() && copied == console_->get<QLabel>("summary").text();
    }

    std::vector<Saga> refundsOf(const Record& payment) {
        auto sagas =
            console_->read([id = payment.key.id](Connection& database) { return sagasOfPayment(database, id); });
        std::erase_if(sagas, [](const Saga& saga) { return saga.kind != SagaKind::Refund; });
        return sagas;
    }

private slots:
    void initTestCase() {
        isolateConsole();
        own_ = std::make_unique<ScratchDatabase>();
        console_ = std::make_unique<Console>(own_->address());
        console_->openDemo();
        QTRY_VERIFY_WITH_TIMEOUT(console_->isLoaded(), 60'000);
    }

    void cleanup() {
        for (QDialog* dialog : console_->findChildren<QDialog*>())
            dialog->reject();
    }

    void cleanupTestCase() {
        console_.reset();
        resetConsole();
    }

    void aDisputeIsFoundTakenNotedAndExported() {
        Console& console = *console_;
        openCustomer("disputed");
        const auto& records = console.get<LinkTable>("customerRecords").rows();
        const auto dispute =
            std::ranges::find_if(records, [](const auto& row) { return std::holds_alternative<CaseId>(row.subject); });
        QVERIFY(dispute != records.end());
        const DisputeCase found = console.read([key = std::get<CaseId>(dispute->subject).record](Connection& database) {
            return loadCase(database, key).value();
        });
        console.find("https://dashboard.stripe.com/payments/" + toQt(found.payment.record.key.id));
        console.click("refund");
        QVERIFY(console.get<Banner>("refundNotice").text().contains("dispute"));
        console.click("cancel");
        QTest::mouseClick(console.get("disputed").findChild<QPushButton*>(), Qt::LeftButton);
        QCOMPARE(console.get<IdButton>("caseId").id(), toQt(found.dispute.value().key.id));
        QVERIFY(console.get<Banner>("caseWarnings").text().contains("refund"));
        QVERIFY(!console.get<Pill>("timeLeft").text().isEmpty());
        QVERIFY(console.textIn("caseFacts").contains(toQt(found.checks.at(0).label)));

        console.click("take");
        QVERIFY(console.get<Pill>("caseHolder").text().startsWith("Taken by"));
        console.get<QTabWidget>("caseTabs").setCurrentIndex(2);
        console.get<QPlainTextEdit>("noteDraft").setPlainText("Rang them on Monday");
        console.click("addNote");
        QTRY_VERIFY(console.textIn("notes").contains("Rang them"));

        for (const bool withNotes : {false, true}) {
            const QString path = own_->path(withNotes ? "noted.pdf" : "plain.pdf");
            QVERIFY(console.exportEvidence("pdf", withNotes, path).startsWith("Saved"));
            const QString pdf = textOfPdf(path);
            QVERIFY(pdf.contains(toQt(found.payment.record.key.id)));
            QVERIFY(pdf.contains("Page 1 of"));
            QCOMPARE(pdf.contains("Rang them"), withNotes);
        }
        console.click("take");
        QTRY_VERIFY(console.visible("caseHolder") == nullptr);
    }

    void chargedTwiceReachesEveryVerdict_data() {
        QTest::addColumn<QString>("verdict");
        QTest::addColumn<int>("exhibits");
        QTest::addColumn<bool>("offersRefund");
        QTest::newRow("twice") << "Charged twice" << 2 << true;
        QTest::newRow("maybe-twice") << "Probably charged twice" << 2 << true;
        QTest::newRow("two-stores") << "Subscribed in two stores" << 2 << true;
        QTest::newRow("plan-change") << "A renewal and a plan change" << 2 << false;
        QTest::newRow("hold") << "A hold and a capture" << 2 << false;
        QTest::newRow("decline") << "A decline and a success" << 2 << false;
        QTest::newRow("reported-twice") << "One capture, reported twice" << 2 << false;
        QTest::newRow("once") << "Charged once" << 1 << false;
        QTest::newRow("not-received") << "Not charged" << 1 << false;
    }

    void chargedTwiceReachesEveryVerdict() {
        QFETCH(QString, verdict);
        QFETCH(int, exhibits);
        QFETCH(bool, offersRefund);
        Console& console = *console_;
        openCustomer(QTest::currentDataTag());
        console.click("customerChargedTwice");
        QTRY_COMPARE(console.get<QLabel>("verdict").text(), verdict);
        QCOMPARE(console.get<QDialog>().findChildren<QPushButton*>("openExhibit").size(), exhibits);
        QVERIFY(console.get<Banner>("refundNews").text().startsWith("No refund is on its way"));
        QCOMPARE(console.visible("refundSecond") != nullptr, offersRefund);
        QVERIFY(copiesItsSummary());
        QVERIFY(console.get<QDialog>().height() <= 720);

        console.click("openExhibit");
        console.click("chargedTwice");
        QTRY_COMPARE(console.get<QLabel>("verdict").text(), verdict);
    }

    void theSecondChargeIsRefundedFromTheVerdict() {
        Console& console = *console_;
        openCustomer("twice");
        console.click("customerChargedTwice");
        console.click("refundSecond");
        QTest::keyClicks(&console.get("reason"), "Charged twice");
        console.click("confirm");
        QTRY_VERIFY_WITH_TIMEOUT(console.get<QLabel>("refundHeading").text().endsWith("is refunded"), 20'000);
        console.get<RefundDialog>().reject();
        QTRY_VERIFY(console.get<Banner>("refundNews").text().startsWith("A refund of"));
        QVERIFY(console.visible("refundSecond") == nullptr);
    }

    void noAccessReachesEveryLink_data() {
        QTest::addColumn<QString>("broken");
        QTest::newRow("not-received") << "received";
        QTest::newRow("not-verified") << "verified";
        QTest::newRow("not-recorded") << "recorded";
        QTest::newRow("refunded") << "entitled";
        QTest::newRow("imported") << "queued";
        QTest::newRow("parked") << "delivered";
        QTest::newRow("once") << "";
    }

    void noAccessReachesEveryLink() {
        QFETCH(QString, broken);
        Console& console = *console_;
        openCustomer(QTest::currentDataTag());
        console.click("customerNoAccess");
        QTRY_VERIFY_WITH_TIMEOUT(console.get<QLabel>("verdict").text().contains(
                                     broken.isEmpty() ? "Every link holds" : broken, Qt::CaseInsensitive),
                                 10'000);
        QString expected = "Yes";
        for (const std::string_view link : namesOf(Link{})) {
            QCOMPARE(console.get<Pill>(toQt(link)).text(), toQt(link) == broken ? "No" : expected);
            if (toQt(link) == broken)
                expected = "Not reached";
        }
        QVERIFY(!console.get<Banner>("sentence").text().isEmpty());
        QVERIFY(copiesItsSummary());
    }

    void aLostConfirmationIsRepairedFromTheChain() {
        Console& console = *console_;
        openCustomer("not-received");
        console.click("customerNoAccess");
        console.click("repairLink");
        QTRY_COMPARE(console.get<QLabel>("pageTitle").text(), "Runs");
        QTRY_VERIFY_WITH_TIMEOUT(console.get("applyRun").isEnabled(), 10'000);
        console.click("applyRun");
        QTest::keyClicks(&console.get("reason"), "The webhook was lost");
        console.click("confirm");
        openCustomer("not-received");
        console.click("customerNoAccess");
        QTRY_COMPARE_WITH_TIMEOUT(console.get<Pill>("queued").text(), "Yes", 20'000);
    }

    void aParkedMessageIsRetriedFromTheChain() {
        Console& console = *console_;
        openCustomer("parked");
        console.click("customerNoAccess");
        QTRY_VERIFY_WITH_TIMEOUT(console.visible("repairLink") != nullptr, 20'000);
        console.click("repairLink");
        QTest::keyClicks(&console.get("reason"), "The address is filled in");
        console.click("confirm");
        QTRY_VERIFY(console.visible("confirm") == nullptr);
        console.click("cancel");
        console.showPage("audit");
        const auto* audit = console.get<QTreeView>("table").model();
        QStringList cells;
        for (int row = 0; row < audit->rowCount(); ++row) {
            for (int column = 0; column < audit->columnCount(); ++column)
                cells << audit->index(row, column).data().toString();
        }
        QVERIFY(cells.contains("The address is filled in"));
    }

    void aDoubleClickRefundsOnce() {
        Console& console = *console_;
        const Record payment = console.read(refundablePayment);
        console.find(toQt(payment.key.id));
        console.click("refund");
        auto& amount = console.get<QLineEdit>("refundAmount");
        QVERIFY(console.get<QLabel>("refundLeft").text().contains(headlineOf(payment)));
        QWidget& confirm = console.get("confirm");
        QVERIFY(!confirm.isEnabled());
        QTest::keyClicks(&console.get("reason"), "Arrived broken");
        amount.setText("999999");
        QVERIFY(!confirm.isEnabled());
        amount.setText("2,50");
        QTest::mouseClick(&confirm, Qt::LeftButton);
        QTest::mouseClick(&confirm, Qt::LeftButton);
        QTRY_VERIFY_WITH_TIMEOUT(console.get<QLabel>("refundHeading").text().endsWith("is refunded"), 20'000);
        QCOMPARE(refundsOf(payment).size(), 1);
        QCOMPARE(refundsOf(payment).front().amount.minor, 250);

        QTest::mouseClick(console.get("refundOutcome").findChild<QPushButton*>(), Qt::LeftButton);
        QCOMPARE(console.get<Pill>("sagaStatus").text(), "Refunded");
    }

    void enterRefundsOnlyOnTheRefundButton() {
        Console& console = *console_;
        const Record payment = console.read(refundablePayment);
        console.find(toQt(payment.key.id));
        const auto fillIn = [&] {
            console.click("refund");
            QTRY_COMPARE(focused(), "reason");
            QTest::keyClicks(&console.get("reason"), "Arrived broken");
            press(Qt::Key_Return);
            press(Qt::Key_Return);
            QCOMPARE(focused(), "reason");
            QVERIFY(console.get("confirm").isEnabled());
        };
        fillIn();
        press(Qt::Key_Tab);
        QCOMPARE(focused(), "cancel");
        press(Qt::Key_Return);
        QVERIFY(console.visible<RefundDialog>() == nullptr);

        fillIn();
        QVERIFY(refundsOf(payment).empty());
        press(Qt::Key_Tab);
        press(Qt::Key_Tab);
        press(Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(console.get<QLabel>("refundHeading").text().endsWith("is refunded"), 20'000);
        QCOMPARE(refundsOf(payment).size(), 1);
        QCOMPARE(focused(), "cancel");
    }

    void aRefundIsRefusedOnceThePaymentHasChanged() {
        Console& console = *console_;
        const Record payment = console.read(refundablePayment);
        console.find(toQt(payment.key.id));
        console.click("refund");
        console.get<QLineEdit>("refundAmount").setText("1");
        QTest::keyClicks(&console.get("reason"), "Late");
        console.read([payment](Connection& database) {
            return fileRequest(database, refundRequest(payment, 300, "A colleague"));
        });
        QTRY_VERIFY_WITH_TIMEOUT(!refundsOf(payment).empty() && refundsOf(payment).front().hasEnded(), 20'000);

        console.click("confirm");
        console.get("lookAgain");
        QVERIFY2(console.get<Banner>("requestNews").text().contains("changed"),
                 qPrintable(console.textIn("requestNews")));
        QVERIFY(!console.get("confirm").isEnabled());
        QCOMPARE(refundsOf(payment).size(), 1);
        console.click("lookAgain");
        const Money left{payment.amount.value() - 300, payment.currency.value()};
        QTRY_VERIFY(console.get<QLabel>("refundLeft").text().contains(toQt(formatMoney(left))));
        QCOMPARE(console.get<QLineEdit>("refundAmount").text(), "1");
    }

    void aStorePaymentSaysWhoCanRefundIt() {
        Console& console = *console_;
        const auto payments = console.read([](Connection& database) {
            return newest(database, Kind::Payment, {.status = "captured", .provider = Provider::Apple}, 1);
        });
        console.find(toQt(payments.at(0).key.id));
        console.click("refund");
        QVERIFY(console.get<Banner>("refundNotice").text().contains(toQt(whoRefunds(Provider::Apple))));
        QVERIFY(console.visible("confirm") == nullptr);
    }

    void aStuckCheckoutIsCountedExplainedAndRetried() {
        Console& console = *console_;
        console.activateWindow();
        console.showPage("overview");
        auto& concerns = console.get<QAbstractItemView>("concerns");
        const auto findStuck = [&] {
            return concerns.model()->match(concerns.model()->index(0, 0), Qt::DisplayRole, "stuck checkout", 1,
                                           Qt::MatchContains);
        };
        QTRY_VERIFY_WITH_TIMEOUT(!findStuck().isEmpty(), 30'000);
        concerns.scrollTo(findStuck().front());
        console.clickRow("concerns", findStuck().front().row());
        QCOMPARE(console.get<QLabel>("pageTitle").text(), "Checkouts");
        console.clickRow("table", 0);
        QTRY_COMPARE(console.get<Pill>("sagaStatus").text(), "Stuck");
        QVERIFY(console.get<Banner>("sagaStanding").text().startsWith("Stuck at"));
        QVERIFY(console.textIn("sagaSteps").contains("Charge"));

        console.click("retrySaga");
        QTest::keyClicks(&console.get("reason"), "The shop is back");
        QTest::keyClick(&console.get("reason"), Qt::Key_Return);
        QVERIFY(console.get("confirm").isEnabled());
        console.click("confirm");
        QTRY_VERIFY_WITH_TIMEOUT(console.get<Pill>("sagaStatus").text() != "Stuck", 10'000);
        console.click("sagaPayment");
        QTRY_VERIFY(console.openId().startsWith("pi_"));
    }
};

QTEST_MAIN(ConsoleJobsTest)
#include "console_jobs_test.moc"
