#include "tests/ui/console_steps.h"
#include "ui/widgets/request_dialog.h"

#include <QApplication>
#include <QCheckBox>
#include <QMenu>
#include <QScreen>
#include <QThread>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

/// The names of the stops, from the one after the focus once round.
QStringList tabRound(Qt::Key key = Qt::Key_Tab) {
    const QWidget* start = QApplication::focusWidget();
    QStringList stops;
    while (stops.size() < 100 && (stops.isEmpty() || QApplication::focusWidget() != start)) {
        press(key);
        stops << focused();
    }
    return stops;
}

} // namespace

class ConsoleKeyboardTest : public QObject {
    Q_OBJECT

    std::unique_ptr<ScratchDatabase> database_;
    std::unique_ptr<Console> console_;

    void openByEnter(const QString& button) {
        console_->clickRow("table", 0);
        console_->get(button).setFocus();
        press(Qt::Key_Return);
    }

private slots:
    void initTestCase() { isolateConsole(); }

    void init() {
        database_ = std::make_unique<ScratchDatabase>();
        recordPayments(*database_, 1, 2);
        console_ = std::make_unique<Console>(database_->address());
    }

    void cleanup() {
        console_.reset();
        resetConsole();
        database_.reset();
    }

    void enterOnCancelCancels() {
        openByEnter("archive");
        QTRY_COMPARE(focused(), "reason");
        QTest::keyClicks(&console_->get("reason"), "A test payment");
        press(Qt::Key_Tab);
        QCOMPARE(focused(), "cancel");
        press(Qt::Key_Return);
        QVERIFY(console_->visible<RequestDialog>() == nullptr);
    }

    void enterTicksABoxAndNeverUnticksIt() {
        auto& box = console_->get<QCheckBox>();
        box.setFocus();
        press(Qt::Key_Return);
        QVERIFY(box.isChecked());
        press(Qt::Key_Return);
        QVERIFY(box.isChecked());
    }

    void enterConfirmsAReasonAndTheAuditShowsItInFull() {
        openByEnter("archive");
        QTRY_COMPARE(focused(), "reason");
        QTest::keyClicks(&console_->get("reason"), "A test payment");
        press(Qt::Key_Return);
        QTRY_COMPARE_WITH_TIMEOUT(console_->ids(), QStringList{"pi_1"}, patienceMs);
        console_->showPage("audit");
        console_->clickRow("table", 0);
        QVERIFY(console_->get<Banner>("auditStory").text().startsWith("Reason: A test payment\nOutcome: "));
    }

    void aConfirmedRequestOutlivesASecondEnterAndItsDialog() {
        openByEnter("archive");
        QTRY_COMPARE(focused(), "reason");
        QTest::keyClicks(&console_->get("reason"), "A test payment");
        const Job slow = console_->workspace()->detailLane().read(
            [](Connection&) {
                QThread::msleep(500);
                return 0;
            },
            [](int) {}, [](const Failure&) {});
        press(Qt::Key_Return);
        press(Qt::Key_Return);
        QVERIFY(console_->visible<RequestDialog>() != nullptr);
        press(Qt::Key_Escape);
        QTRY_COMPARE_WITH_TIMEOUT(console_->ids(), QStringList{"pi_1"}, patienceMs);
    }

    void aFieldThatIsAddedLaterKeepsItsPlaceInADialog() {
        openByEnter("assign");
        QTRY_COMPARE(focused(), "details");
        QCOMPARE(tabRound(), (QStringList{"reason", "cancel", "", "details"}));
        QCOMPARE(tabRound(Qt::Key_Backtab), (QStringList{"", "cancel", "reason", "details"}));
        press(Qt::Key_Return);
        QCOMPARE(focused(), "reason");
    }

    void tabReadsAPageFromTheTop() {
        console_->showPage("conflicts");
        console_->get("search").setFocus();
        QCOMPARE(tabRound().mid(0, 3), (QStringList{"range", "conflictChart", "status"}));
    }

    void aListIsOutlinedOnlyWhileTabHasLedIntoIt() {
        QVERIFY(console_->visible("focusRing") == nullptr);
        console_->get("repair").setFocus();
        press(Qt::Key_Tab);
        QCOMPARE(console_->get("focusRing").parentWidget(), &console_->get("table"));
        press(Qt::Key_Backtab);
        QVERIFY(console_->visible("focusRing") == nullptr);
        console_->clickRow("table", 0);
        QVERIFY(console_->visible("focusRing") == nullptr);
    }

    void aDialogThatGrowsStaysOnScreen() {
        openByEnter("archive");
        auto& dialog = console_->get<RequestDialog>();
        const int bottom = dialog.screen()->availableGeometry().bottom();
        const int height = dialog.height();
        dialog.move(0, bottom - height - 10);
        console_->get("reason").setMinimumHeight(200);
        QTRY_VERIFY(dialog.height() > height);
        QTRY_VERIFY(dialog.geometry().bottom() <= bottom);
    }

    void theColumnsOfAPaymentFitBelowTheirButton() {
        QVERIFY(console_->get("table").findChild<QMenu*>("columnMenu")->sizeHint().height() < 630);
    }
};

QTEST_MAIN(ConsoleKeyboardTest)
#include "console_keyboard_test.moc"
