#include "tests/checkout/shop.h"

#include <csignal>

using namespace paydesk;
using namespace paydesk::test;

class SagaCrashTest : public QObject {
    Q_OBJECT

private slots:
    /// Each step stores, calls and stores again, so a kill on either side of each call leaves every state there is.
    void aKillAroundAnyCallEndsTheSame_data() {
        QTest::addColumn<QString>("method");
        QTest::addColumn<int>("fulfilment");
        QTest::addColumn<QString>("end");
        QTest::addColumn<QString>("deeds");
        QTest::addColumn<int>("calls");
        QTest::newRow("fulfilled") << "pm_card_visa" << 200 << "fulfilled" << "6 charged, 6 fulfilled, 0 refunded" << 3;
        QTest::newRow("refused") << "pm_card_visa" << 422 << "refunded" << "8 charged, 0 fulfilled, 8 refunded" << 4;
        QTest::newRow("declined") << "pm_card_chargeDeclined" << 200 << "canceled"
                                  << "6 charged, 0 fulfilled, 0 refunded" << 3;
    }

    void aKillAroundAnyCallEndsTheSame() {
        QFETCH(QString, method);
        QFETCH(int, fulfilment);
        QFETCH(QString, end);
        QFETCH(QString, deeds);
        QFETCH(int, calls);
        std::atomic<int> callsLeft = 0;
        std::atomic<bool> takesEffect = false;
        Shop shop;
        const auto killsNow = [&] {
            const bool isTime = --callsLeft == 0;
            if (isTime)
                shop.service.signal(SIGKILL);
            return isTime;
        };
        shop.stripe.intercept([&](const HttpRequest& request, const HttpServer::Respond& respond) {
            respond(killsNow() && !takesEffect ? HttpResponse{503} : shop.stripe.answer(request));
            return true;
        });
        shop.fulfilment.judgeWith(
            [&](const TestConsumer::Try&) { return HttpResponse{killsNow() && !takesEffect ? 503 : fulfilment}; });
        shop.service.start();
        for (int point = 0; point < 2 * calls; ++point) {
            callsLeft = point / 2 + 1;
            takesEffect = point % 2 == 1;
            const std::string key = fmt::format("A-{}", point);
            shop.checkOut(key, method.toStdString());
            QTRY_COMPARE(shop.service.process().state(), QProcess::NotRunning);
            shop.service.start();
            // Only the workers carry it on: the client does not come back.
            QTRY_COMPARE_WITH_TIMEOUT(shop.ledger.count("sagas WHERE status = '" + end.toStdString() + "'"), point + 1,
                                      20000);
            QTRY_COMPARE(shop.ledger.count("lookups"), 0);
        }
        shop.deliverWebhooks();
        QCOMPARE(shop.deeds(), deeds.toStdString());
        QCOMPARE(shop.ledger.count("outbox WHERE type = 'payment.captured'"), end == "canceled" ? 0 : 2 * calls);
        QCOMPARE(problemsIn(*shop.ledger.database), std::string());
    }
};

QTEST_GUILESS_MAIN(SagaCrashTest)
#include "saga_crash_test.moc"
