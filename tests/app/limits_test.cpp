#include "core/base/clock.h"
#include "tests/checkout/shop.h"
#include "tests/support/stripe_events.h"

#include <QTcpSocket>
#include <list>
#include <sys/resource.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

/// From now on, the process dies if it takes 128 MiB more than it has.
void capMemory(qint64 process) {
    // A sanitizer maps far more for itself than the program uses.
    if (qEnvironmentVariableIsSet("ASAN_OPTIONS"))
        return;
    const QString status = readFile(QString("/proc/%1/status").arg(process));
    const rlim_t cap =
        (QRegularExpression(R"(VmData:\s*(\d+))").match(status).captured(1).toULongLong() << 10U) + (128U << 20U);
    const rlimit limit{cap, cap};
    QCOMPARE(prlimit(static_cast<pid_t>(process), RLIMIT_DATA, &limit, nullptr), 0);
}

void send(QTcpSocket& socket, const Service& service, const QByteArray& bytes) {
    socket.connectToHost(QHostAddress::LocalHost, service.port());
    socket.waitForConnected();
    socket.write(bytes);
    while (socket.bytesToWrite() > 0 && socket.waitForBytesWritten(5000)) {
    }
}

int statusOn(QTcpSocket& socket, int waitMs = 5000) {
    return socket.bytesAvailable() > 0 || socket.waitForReadyRead(waitMs) ? socket.read(12).right(3).toInt() : 0;
}

QByteArray webhookHead(qint64 length) {
    return "POST /webhooks/stripe HTTP/1.1\r\nContent-Length: " + QByteArray::number(length) + "\r\n\r\n";
}

} // namespace

/// Each limit in docs/limits.md is passed under a cap on memory, and the service must go on recording.
class LimitsTest : public QObject {
    Q_OBJECT
    std::optional<Shop> shop;

    std::map<int, int> statusesOf(int count, const std::function<OutgoingRequest(int)>& requestFor) {
        HttpClient client;
        for (int index = 0; index < count; ++index)
            client.start(index, requestFor(index));
        std::map<int, int> statuses;
        for (int answered = 0; answered < count;) {
            for (const auto& finished : client.wait(1s)) {
                ++statuses[finished.reply.status];
                ++answered;
            }
        }
        return statuses;
    }

private slots:
    void initTestCase() {
        rlimit files{};
        getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = std::min<rlim_t>(files.rlim_max, 8192);
        setrlimit(RLIMIT_NOFILE, &files);
    }

    void init() {
        shop.emplace().service.start();
        capMemory(shop->service.process().processId());
    }

    void cleanup() {
        QCOMPARE(shop->service.deliver(capture("pi_after")), 200);
        QCOMPARE(shop->service.stop(), 0);
    }

    void aBodyIsRefusedByItsLengthAlone() {
        QTcpSocket socket;
        send(socket, shop->service, webhookHead(8'000'000'000));
        QCOMPARE(statusOn(socket), 413);
        QTcpSocket chunked;
        send(chunked, shop->service,
             "POST /webhooks/stripe HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nfffffffff\r\nx");
        QCOMPARE(statusOn(chunked), 413);
    }

    void headersAreRefusedBeforeTheyEnd() {
        QTcpSocket socket;
        send(socket, shop->service, "GET /healthz HTTP/1.1\r\nX: " + QByteArray(20'000, 'x'));
        QCOMPARE(statusOn(socket), 431);
    }

    void nestingIsRefused() {
        QCOMPARE(HttpClient().send(shop->service.webhook(std::string(1'000'000, '['))).status, 400);
        OutgoingRequest checkout = shop->request("k", {});
        checkout.body = std::string(1'000'000, '[');
        QCOMPARE(HttpClient().send(checkout).status, 400);
    }

    void theLargestBodyIsTakenWhateverItHolds() {
        json::array refunds;
        while (refunds.size() < 6000)
            refunds.push_back(refund(fmt::format("re_{}", refunds.size()), "pi_1", 1));
        QCOMPARE(shop->service.deliver(
                     eventOf("charge.refunded", 0, charge("ch_1", "pi_1", {{"refunds", listOf(refunds)}}))),
                 200);
        VERIFY_JSON(shop->ledger.payment("pi_1"), "{'amount_refunded':6000}");
    }

    void unfinishedLargeBodiesShareABudget() {
        std::list<QTcpSocket> sockets(200);
        for (QTcpSocket& socket : sockets)
            send(socket, shop->service, webhookHead(1 << 20) + QByteArray(1'000'000, ' '));
        QCOMPARE(statusOn(sockets.front(), 0), 0);
        QCOMPARE(statusOn(sockets.back()), 503);
    }

    void furtherConnectionsDisplaceStalledOnes() {
        std::list<QTcpSocket> sockets(2300);
        for (QTcpSocket& socket : sockets)
            send(socket, shop->service, webhookHead(20'000) + QByteArray(19'000, ' '));
        QCOMPARE(shop->service.get("/healthz").status, 200);
        const auto isDropped = [](QTcpSocket& socket) {
            return !socket.waitForReadyRead(0) && socket.state() != QTcpSocket::ConnectedState;
        };
        QVERIFY(std::ranges::count_if(sockets, isDropped) >= 300);
    }

    void forgeriesAreKeptOnlyAtARate() {
        const Instant began = systemNow();
        QCOMPARE(statusesOf(600, [&](int) { return OutgoingRequest{shop->service.webhook("{}").url, {}, "{}"}; })[400],
                 600);
        QVERIFY(shop->ledger.count("deliveries") <= 20 * (toSeconds(systemNow()) - toSeconds(began) + 1));
    }

    void checkoutsBeyondTheQueueAreRefusedUncharged() {
        auto statuses = statusesOf(500, [&](int index) {
            return shop->request(std::to_string(index), {{"amount", 1250}, {"currency", "usd"}});
        });
        QVERIFY(statuses[503] > 0);
        QCOMPARE(statuses[200] + statuses[503], 500);
        QCOMPARE(shop->ledger.count("sagas"), statuses[200]);
    }

    void anEndlessEntryIsSkippedAsItStreams() {
        QProcess program;
        program.start(Service::program(), {"--config", shop->service.configFile(), "import", "-"});
        const auto write = [&](const QByteArray& bytes) {
            program.write(bytes);
            while (program.bytesToWrite() > 0 && program.waitForBytesWritten()) {
            }
        };
        write("{\"a\":\"" + QByteArray(1 << 20, 'x'));
        capMemory(program.processId());
        for (int megabytes = 0; megabytes < 160; ++megabytes)
            write(QByteArray(1 << 20, 'x'));
        write("\n" + QByteArray::fromStdString(json::serialize(capture("pi_1"))));
        program.closeWriteChannel();
        QVERIFY(program.waitForFinished(120'000));
        QVERIFY(program.readAllStandardError().contains("larger than 4 MiB"));
        VERIFY_JSON(shop->ledger.payment("pi_1"), "{'status':'captured'}");
    }

    void longTextsAreRefusedByName() {
        shop->ledger.deliver(capture("pi_1"));
        QVERIFY(shop->service.run({"search", QString(2001, 'a')}).err.contains("at most 2000 bytes"));
        QVERIFY(
            shop->service.run({"note", "stripe", "pi_1", QString(20'001, 'a')}).err.contains("at most 20000 bytes"));
        QVERIFY(shop->ledger.deliver(capture(std::string(701, 'p'))).reason.find("at most 700 bytes") !=
                std::string::npos);
        writeFile(shop->service.configFile(), QByteArray(2 << 20, '\n'));
        QVERIFY(shop->service.run({"status"}).err.contains("larger than 1 MiB"));
    }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "limits_test.moc"
