#include "tests/ui/console_fixture.h"
#include "tests/ui/console_steps.h"
#include "ui/detail/payload_model.h"
#include "ui/list/list_table.h"
#include "ui/widgets/notices.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QDateEdit>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QListView>
#include <QScrollBar>
#include <QTextDocumentFragment>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

QJsonObject refundOf(int payment, int cents) {
    return eventOf("evt_refund", "refund.created", someSecond + 500,
                   {{"id", "re_1"},
                    {"object", "refund"},
                    {"status", "succeeded"},
                    {"amount", cents},
                    {"currency", "usd"},
                    {"payment_intent", QString("pi_%1").arg(payment)},
                    {"created", qint64{someSecond + 500}}});
}

QJsonObject declined(int number) {
    return eventOf(
        "evt_declined", "payment_intent.canceled", someSecond + number,
        paid(number, {{"status", "canceled"}, {"amount_received", 0}})["data"].toObject()["object"].toObject());
}

QString topId(const QTreeView& table) {
    return table.indexAt({1, 1}).data().toString();
}

QString entryAt(const QListView& timeline, int row) {
    return timeline.model()->index(row, 0).data().toString();
}

} // namespace

class ConsoleListsTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void aCustomerWithoutANameIsShownByTheirId() {
        ScratchDatabase database;
        record(database, {paid(1), paid(2, {{"customer", "cus_7"}})});
        Console console(database.address());
        QCOMPARE(column(console, "Customer"), (QStringList{"cus_7", ""}));
    }

    void filtersAndOrdersNarrowTheList() {
        ScratchDatabase database;
        record(database, {paid(1, {{"amount", 5000}}), paid(2), paid(3), declined(4)});
        Console console(database.address());
        QCOMPARE(console.ids(), (QStringList{"pi_4", "pi_3", "pi_2", "pi_1"}));
        console.choose("status", "Captured");
        console.choose("order", "Largest first");
        QTRY_COMPARE(console.ids(), (QStringList{"pi_1", "pi_3", "pi_2"}));
        QTest::keyClicks(&console.get("least"), "2,50");
        QTest::keyClicks(&console.get("most"), "10");
        QTRY_COMPARE(console.ids(), QStringList{"pi_3"});

        console.choose("provider", "Apple");
        auto& placeholder = console.get<Placeholder>("listPlaceholder");
        QTRY_COMPARE(placeholder.title(), "Nothing matches these filters");
        console.click("nextStep");
        QTRY_COMPARE(console.ids().size(), 4);
    }

    void aDateRangeHoldsBothOfItsDays() {
        ScratchDatabase database;
        const qint64 midnight = QDate(2025, 10, 1).startOfDay(Qt::UTC).toSecsSinceEpoch();
        record(database, {paid(1, {{"created", midnight - 1}}), paid(2, {{"created", midnight}}),
                          paid(3, {{"created", midnight + 86399}}), paid(4, {{"created", midnight + 86400}})});
        Console console(database.address());
        console.choose("period", "Between…");
        console.get<QDateEdit>("firstDay").setDate({2025, 10, 1});
        console.get<QDateEdit>("lastDay").setDate({2025, 10, 1});
        QTRY_COMPARE(console.ids(), (QStringList{"pi_3", "pi_2"}));
    }

    void anUnreadableAmountIsPointedOutAndNotApplied() {
        ScratchDatabase database;
        recordPayments(database, 1, 2);
        Console console(database.address());
        QTest::keyClicks(&console.get("least"), "1,234");
        QVERIFY(console.get<Banner>("filterComplaint").text().contains("not applied"));
        QCOMPARE(console.ids().size(), 2);
    }

    void emptyAndFailedListsSayWhichTheyAre() {
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Console console(database.address());
        console.showPage("refunds");
        QCOMPARE(console.get<Placeholder>("listPlaceholder").title(), "No refunds");
        database->execute("ALTER TABLE records RENAME TO mislaid");
        console.showPage("subscriptions");
        QCOMPARE(console.get<Placeholder>("listPlaceholder").title(), "The list could not be loaded");
        database->execute("ALTER TABLE mislaid RENAME TO records");
        QTRY_COMPARE_WITH_TIMEOUT(console.get<Placeholder>("listPlaceholder").title(), "No subscriptions yet", 10'000);
    }

    void scrollingMeetsEveryRowOnceAndHoldsFew() {
        constexpr int payments = 1500;
        ScratchDatabase database;
        recordPayments(database, 1, payments);
        Console console(database.address());
        auto& table = console.get<ListTable>("table");
        const auto scrollBy = [&](int rows) {
            table.verticalScrollBar()->setValue(table.verticalScrollBar()->value() + rows);
        };
        const auto walk = [&](int from, int to, int step) {
            for (int number = from; number != to; number -= step) {
                QCOMPARE(topId(table), QString("pi_%1").arg(number));
                QVERIFY(table.model()->rowCount() <= ListModel::rowsBehind + ListModel::rowsAhead);
                const QScrollBar* bar = table.verticalScrollBar();
                QTRY_VERIFY(bar->value() + step >= 0 && bar->value() + step <= bar->maximum());
                scrollBy(step);
                QTest::qWait(1);
            }
        };
        walk(payments, 50, 50);
        QTRY_COMPARE(console.ids().last(), "pi_1");
        walk(50, 900, -50);
        QTest::keyClick(&table, Qt::Key_Home);
        QTRY_COMPARE(topId(table), "pi_1500");
    }

    void aRefreshKeepsSelectionAndScrollPosition() {
        ScratchDatabase database;
        recordPayments(database, 1, 100);
        Console console(database.address());
        auto& table = console.get<ListTable>("table");
        table.verticalScrollBar()->setValue(40);
        console.clickRow("table", 42);
        QTRY_COMPARE(console.openId(), "pi_58");

        recordPayments(database, 101, 110);
        QTRY_COMPARE(console.ids().first(), "pi_110");
        QCOMPARE(topId(table), "pi_60");
        QCOMPARE(table.currentIndex().siblingAtColumn(0).data().toString(), "pi_58");

        // More than the list holds at once.
        recordPayments(database, 111, 800);
        QTRY_COMPARE(console.ids().first(), "pi_260");
        QCOMPARE(topId(table), "pi_60");
        QCOMPARE(console.openId(), "pi_58");
    }

    void aRowThatLeavesTheFilterStaysOpenAndNoNeighbourIsSelected() {
        ScratchDatabase database;
        recordPayments(database, 1, 3);
        Console console(database.address());
        console.choose("status", "Captured");
        console.clickRow("table", 1);
        QTRY_COMPARE(console.openId(), "pi_2");
        record(database, {refundOf(2, 200)});
        QTRY_COMPARE(console.ids(), (QStringList{"pi_3", "pi_1"}));
        QTRY_COMPARE(console.get<Pill>("recordStatus").text(), "Refunded");
        QCOMPARE(console.openId(), "pi_2");
        QVERIFY(!console.get<ListTable>("table").selectionModel()->hasSelection());
    }

    void theKeyboardOpensCopiesAndCloses() {
        ScratchDatabase database;
        recordPayments(database, 1, 2);
        Console console(database.address());
        QCOMPARE(console.focusWidget(), &console.get("table"));
        QTest::keyClick(console.focusWidget(), Qt::Key_Down);
        QTRY_COMPARE(console.openId(), "pi_2");
        QTest::keyClick(console.focusWidget(), Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QGuiApplication::clipboard()->text().startsWith("pi_2\tStripe\tCaptured\t2.00 USD\t"));
        console.click("recordId");
        QCOMPARE(QGuiApplication::clipboard()->text(), "pi_2");
        QTest::keyClick(console.focusWidget(), Qt::Key_Escape);
        QCOMPARE(console.openId(), "");
    }

    void tabGoesFromTheSearchThroughTheFiltersToTheRows() {
        ScratchDatabase database;
        recordPayments(database, 1, 2);
        Console console(database.address());
        console.get("search").setFocus();
        for (const char* name : {"status", "provider", "period", "least", "most", "archived", "order", "savedFilters",
                                 "columns", "export", "repair", "table"}) {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            QCOMPARE(QApplication::focusWidget()->objectName(), name);
        }
    }

    void exportWritesEveryMatchAndNotOnlyTheLoadedOnes() {
        ScratchDatabase database;
        recordPayments(database, 1, 1300);
        Console console(database.address());
        QTest::keyClicks(&console.get("least"), "101");
        const auto exportTo = [&](const QString& path) {
            console.click("export");
            auto& dialog = console.get<QFileDialog>();
            dialog.findChild<QLineEdit*>()->setText(path);
            static_cast<QDialog&>(dialog).accept();
        };
        exportTo(database.path("out.csv"));
        QTRY_VERIFY(console.get<Banner>("exportBanner").text().startsWith("Rows exported"));
        QFile file(database.path("out.csv"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArrayList lines = file.readAll().trimmed().split('\n');
        QCOMPARE(lines.size(), 1201);
        QVERIFY(lines.last().startsWith("pi_101,stripe,captured,10100,USD"));
        QVERIFY(!file.permissions().testFlag(QFile::ReadOther));
    }

    void filtersAndColumnsAreRemembered() {
        ScratchDatabase database;
        record(database, {paid(1), declined(2)});
        {
            Console console(database.address());
            console.choose("status", "Cancelled");
            auto& table = console.get<ListTable>("table");
            table.columnMenu()->actions().at(1)->setChecked(true);
            table.columnMenu()->actions().at(1)->trigger();
            table.setColumnWidth(0, 333);
        }
        Console console(database.address());
        QCOMPARE(console.ids(), QStringList{"pi_2"});
        QVERIFY(console.get<ListTable>("table").isColumnHidden(1));
        QCOMPARE(console.get<ListTable>("table").columnWidth(0), 333);
    }

    void theTimelineExplainsALateEventInEitherOrder() {
        ScratchDatabase database;
        const QJsonObject early = eventOf(
            "evt_early", "payment_intent.processing", someSecond + 2,
            paid(1, {{"status", "processing"}, {"amount_received", 0}})["data"].toObject()["object"].toObject());
        record(database, {paid(1), early});
        Console console(database.address());
        console.clickRow("table", 0);
        auto& timeline = console.get<QListView>("timeline");
        QVERIFY2(entryAt(timeline, 0).startsWith("payment_intent.processing: Stale"), qPrintable(entryAt(timeline, 0)));
        QVERIFY2(entryAt(timeline, 0).contains("08:53:31"), qPrintable(entryAt(timeline, 0)));
        QVERIFY(entryAt(timeline, 1).contains("Status: – → Captured"));
        console.choose("timelineOrder", "In order of happening");
        QVERIFY(entryAt(timeline, 0).startsWith("payment_intent.succeeded: Applied"));

        timeline.setCurrentIndex(timeline.model()->index(1, 0));
        QTest::keyClick(&timeline, Qt::Key_Return);
        QCOMPARE(console.get<QLabel>("deliveryType").text(), "payment_intent.processing");
        console.click("copyPayload");
        QVERIFY(QGuiApplication::clipboard()->text().contains("evt_early"));
        console.click("back");
        QTRY_COMPARE(console.openId(), "pi_1");
    }

    void aPaymentShowsItsBalanceAndLeadsToItsRefund() {
        ScratchDatabase database;
        record(database, {paid(10), refundOf(10, 250)});
        Console console(database.address());
        console.clickRow("table", 0);
        QCOMPARE(console.get<QLabel>("net").text(), "7.50 USD");
        console.get<QTabWidget>().setCurrentIndex(2);
        console.clickRow("links", 0);
        QTRY_COMPARE(console.openId(), "re_1");
        console.click("back");
        QTRY_COMPARE(console.openId(), "pi_10");
        console.click("forward");
        QTRY_COMPARE(console.openId(), "re_1");
    }

    void archivingNeedsAReasonAndCanBeUndone() {
        ScratchDatabase database;
        recordPayments(database, 1, 2);
        Console console(database.address());
        console.clickRow("table", 0);
        console.click("archive");
        QVERIFY(!console.get("confirm").isEnabled());
        QTest::keyClicks(&console.get("reason"), "Entered twice");
        console.click("confirm");
        QTRY_COMPARE(console.ids(), QStringList{"pi_1"});
        QCOMPARE(console.get<Pill>("recordArchived").text(), "Archived");
        QVERIFY(entryAt(console.get<QListView>("timeline"), 0).contains("Entered twice"));

        QTRY_VERIFY(console.visible("confirm") == nullptr);
        console.click("archive");
        QTest::keyClicks(&console.get("reason"), "It was not");
        console.click("confirm");
        QTRY_COMPARE(console.ids(), (QStringList{"pi_2", "pi_1"}));

        QTRY_VERIFY(console.visible("confirm") == nullptr);
        console.showPage("audit");
        console.clickRow("table", 1);
        QTRY_COMPARE(console.openId(), "pi_2");
    }

    void textFromCustomersIsNeverMarkup() {
        const QString name = "=<b>Eve</b> & <img src=x>";
        ScratchDatabase database;
        record(database, {paid(1, {{"customer", "cus_1"}, {"description", name}}),
                          eventOf("evt_c", "customer.created", someSecond,
                                  {{"id", "cus_1"}, {"object", "customer"}, {"name", name}})});
        Console console(database.address());
        console.clickRow("table", 0);
        QVERIFY(console.get<QLabel>("recordSubtitle").text().contains(name));
        for (const QLabel* label : console.findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);

        auto& table = console.get<ListTable>("table");
        int column = 0;
        while (table.model()->headerData(column, Qt::Horizontal) != "Customer")
            ++column;
        const QString tip = table.model()->index(0, column).data(Qt::ToolTipRole).toString();
        QCOMPARE(QTextDocumentFragment::fromHtml(tip).toPlainText(), name);
        QTest::keyClick(&table, Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QGuiApplication::clipboard()->text().contains("\t'" + name));
    }

    void aPayloadKeepsItsOrderAndItsDigits() {
        PayloadModel model;
        const QAbstractItemModelTester tester(&model);
        model.present(PayloadTree::of(R"({"z": 9007199254740993, "a": [null, {"b": 1.5}]})"));
        QCOMPARE(model.index(0, 1).data().toString(), "9007199254740993");
        QCOMPARE(model.index(0, 1, model.index(1, 0, model.index(1, 0))).data().toString(), "1.5");
        model.present(PayloadTree::of("not { JSON"));
        QCOMPARE(model.index(0, 1).data().toString(), "not { JSON");
    }
};

QTEST_MAIN(ConsoleListsTest)
#include "console_lists_test.moc"
