#include "tests/ui/console_shop.h"
#include "tests/ui/console_steps.h"
#include "ui/charts/time_chart.h"
#include "ui/widgets/notices.h"

#include <QComboBox>
#include <QFile>
#include <QMenu>

#include <algorithm>
#include <optional>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

void parkThreeMessages(Shop& shop) {
    // A sale gets through after each, or the relay would take the consumer for down.
    for (const int number : {1, 2, 3}) {
        shop.answer = 422;
        shop.sell(number);
        QTRY_COMPARE_WITH_TIMEOUT(readStatus(*shop.database).deadLetters, number, patienceMs);
        shop.answer = 200;
        shop.sell(10 + number);
        QTRY_COMPARE_WITH_TIMEOUT(shop.accepted, number, patienceMs);
    }
}

std::optional<ChartPoint> spikeOf(const TimeChart& chart) {
    const auto& points = chart.content().points;
    const auto found =
        std::ranges::find_if(points, [](const ChartPoint& point) { return point.values.front() >= 1.5; });
    return found == points.end() ? std::nullopt : std::optional(*found);
}

/// Lines and their fill are the only things in colour.
bool hasInkAt(const TimeChart& chart, Instant instant) {
    const QImage picture = chart.canvas()->grab().toImage();
    for (int y = 0; y < picture.height() - 24; ++y) {
        if (const QColor pixel = picture.pixelColor(chart.xOf(instant), y); pixel.blue() - pixel.green() > 40)
            return true;
    }
    return false;
}

} // namespace

class ConsoleOutboxTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { isolateConsole(); }
    void cleanup() { resetConsole(); }

    void aPauseMakesASpikeThatLeadsToItsPayment() {
        Shop shop;
        Console console(shop.settings);
        console.showPage("outbox");
        console.choose("range", "Last 2 minutes");
        console.click("pause");
        confirmAndWait(console, "deploying");
        QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "consumers").startsWith("billing: Paused"), patienceMs);
        auto& chart = console.get<TimeChart>("oldestChart");
        // The relay learns of a pause at its next poll.
        QTRY_VERIFY_WITH_TIMEOUT(!chart.content().marks.empty() && chart.span().to > chart.content().marks[0].at + 2s,
                                 patienceMs);
        shop.sell(1);
        QTRY_VERIFY_WITH_TIMEOUT(spikeOf(chart), patienceMs);
        QCOMPARE(column(console, "Record"), QStringList{"pi_1"});
        QCOMPARE(shop.accepted, 0);
        QVERIFY(chart.content().marks.at(0).tip.endsWith("deploying"));

        console.click("pause");
        confirmAndWait(console, "deployed");
        QTRY_COMPARE_WITH_TIMEOUT(column(console, "Record"), QStringList{}, patienceMs);
        QTest::mouseClick(chart.canvas(), Qt::LeftButton, {}, {chart.xOf(spikeOf(chart)->span.middle()), 30});
        QTRY_COMPARE(column(console, "State"), QStringList{"Delivered"});
        console.clickRow("table", 0);
        QTRY_COMPARE(console.openId(), "pi_1");
        QVERIFY(textOfRows(console, "timeline").contains("billing has it since"));
    }

    void timeWhenNothingRanIsDrawnAsAGap() {
        Shop shop;
        const Instant now = systemNow();
        shop.sample("billing", now - 14min, now - 10min);
        shop.sample("billing", now - 6min, now - 2min);
        Console console(shop.settings);
        console.showPage("outbox");
        auto& chart = console.get<TimeChart>("oldestChart");
        QTRY_VERIFY(hasInkAt(chart, now - 12min) && hasInkAt(chart, now - 4min));
        QVERIFY(!hasInkAt(chart, now - 8min));
        QCOMPARE(std::ranges::count(chart.content().gaps, Span{now - 10min, now - 6min}), 1);
    }

    void theChartsZoomAndPanTogetherAndReturnToLive() {
        Shop shop;
        Console console(shop.settings);
        console.showPage("outbox");
        auto& chart = console.get<TimeChart>("oldestChart");
        const auto& other = console.get<TimeChart>("rateChart");
        QTest::keyClick(&chart, Qt::Key_Plus);
        QVERIFY(other.span().length() == 450s);
        const Instant end = other.span().to;
        QTest::mousePress(chart.canvas(), Qt::LeftButton, {}, {100, 30});
        QTest::mouseMove(chart.canvas(), {300, 30});
        QTest::mouseRelease(chart.canvas(), Qt::LeftButton, {}, {300, 30});
        QVERIFY(other.span().to < end - 1min);
        console.click("live");
        QTRY_VERIFY(other.span().length() == 15min && other.span().to > end);
    }

    void theChartsAreSavedAsPngAndAsCsvWithoutFormulas() {
        Shop shop("=billing");
        shop.sample("=billing", systemNow() - 10min, systemNow() - 5min);
        Console console(shop.settings);
        console.showPage("outbox");
        saveAs(console, "exportPng", shop.database.path("lag.png"));
        const QImage picture(shop.database.path("lag.png"));
        QVERIFY(picture.width() > 800 && picture.height() > 200 && !picture.allGray());

        saveAs(console, "exportCsv", shop.database.path("lag.csv"));
        QFile file(shop.database.path("lag.csv"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QVERIFY(file.readLine().startsWith("consumer,from,to,follows_gap,oldest_seconds,backlog,p50_seconds"));
        const QByteArray first = file.readLine();
        QVERIFY2(first.startsWith("'=billing,") && first.endsWith(",false,8,7,0.001,0.002,0.003,2,1\r\n"), first);
    }

    void deadLettersAreRetriedSinglyAndSkippedInBulk() {
        Shop shop;
        Console console(shop.settings);
        parkThreeMessages(shop);
        followConcern(console, "3 dead letters for billing");
        QTRY_COMPARE(column(console, "State"), (QStringList{"Dead", "Dead", "Dead"}));
        QCOMPARE(console.get<QComboBox>("status").currentText(), "Dead");
        console.clickRow("table", 1);
        QTRY_VERIFY(textOfRows(console, "timeline").contains("billing did not take it"));

        console.click("retry");
        confirmAndWait(console, "address added");
        QTRY_COMPARE_WITH_TIMEOUT(column(console, "Record"), (QStringList{"pi_1", "pi_3"}), patienceMs);
        QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "timeline").contains("billing has it"), patienceMs);
        QVERIFY(console.visible("retry") == nullptr);

        console.click("allDead");
        auto& menu = console.get<QMenu>();
        QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(menu.actions().last()).center());
        confirmAndWait(console, "sent by hand");
        QTRY_COMPARE_WITH_TIMEOUT(readStatus(*shop.database).outboxPending, 0, patienceMs);
        QCOMPARE(shop.accepted, 3 + 1);
    }

    void deadLettersAreSkippedSinglyAndRetriedInBulk() {
        Shop shop;
        Console console(shop.settings);
        parkThreeMessages(shop);
        followConcern(console, "3 dead letters for billing");
        QTRY_COMPARE(column(console, "State"), (QStringList{"Dead", "Dead", "Dead"}));
        console.clickRow("table", 1);
        console.click("skip");
        confirmAndWait(console, "sent by hand");
        QTRY_COMPARE_WITH_TIMEOUT(column(console, "Record"), (QStringList{"pi_1", "pi_3"}), patienceMs);
        QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "timeline").contains("billing will not get it"), patienceMs);

        console.click("allDead");
        auto& menu = console.get<QMenu>();
        QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(menu.actions().first()).center());
        confirmAndWait(console, "addresses added");
        QTRY_COMPARE_WITH_TIMEOUT(readStatus(*shop.database).outboxPending, 0, patienceMs);
        QCOMPARE(shop.accepted, 3 + 2);
    }

    void withoutAConsumerTheOutboxSaysWhatToDo() {
        ScratchDatabase database;
        recordPayments(database, 1, 1);
        Console console(database.address());
        console.showPage("outbox");
        QVERIFY(console.get<Placeholder>("outboxPlaceholder").text().contains("[[consumers]]"));
    }
};

QTEST_MAIN(ConsoleOutboxTest)
#include "console_outbox_test.moc"
