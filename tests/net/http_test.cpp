#include "core/net/api_client.h"
#include "tests/support/private_server.h"

#include <QElapsedTimer>
#include <QScopeGuard>
#include <QTcpSocket>
#include <QTest>
#include <atomic>
#include <fmt/format.h>

using namespace paydesk;
using namespace paydesk::test;

namespace {

/// Gives its answers in turn, and the last one from then on.
struct Script {
    explicit Script(std::vector<HttpResponse> given, HttpLimits limits = {})
        : answers(std::move(given)), server(
                                         "127.0.0.1", 0,
                                         [this](const HttpRequest&, const HttpServer::Respond& respond) {
                                             respond(answers[std::min(asked++, answers.size() - 1)]);
                                         },
                                         limits) {}

    OutgoingRequest request() const { return {fmt::format("http://127.0.0.1:{}/", server.port())}; }

    std::unique_ptr<QTcpSocket> connect(const QByteArray& text) const {
        auto socket = std::make_unique<QTcpSocket>();
        socket->connectToHost(QHostAddress::LocalHost, server.port());
        socket->waitForConnected();
        socket->write(text);
        socket->flush();
        return socket;
    }

    std::vector<HttpResponse> answers;
    std::atomic<std::size_t> asked = 0;
    HttpServer server;
};

std::optional<ApiTrouble> troubleOf(const OutgoingRequest& request) {
    try {
        ApiClient({"Test", 1000}).call(request, {});
        return std::nullopt;
    } catch (const ApiError& error) {
        return error.trouble();
    }
}

const HttpResponse fine{200, "{}"};

} // namespace

class HttpTest : public QObject {
    Q_OBJECT

private slots:
    void aStalledClientIsDropped() {
        const Script script({fine}, {.requestSeconds = 1});
        for (const char* start : {"", "POST / HTTP/1.1\r\nHo", "POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nabc"}) {
            const auto socket = script.connect(start);
            QTRY_COMPARE(socket->state(), QAbstractSocket::UnconnectedState);
        }
        QCOMPARE(script.asked, 0);
    }

    void stalledClientsDoNotKeepOthersOut() {
        const Script script({fine}, {.connections = 5});
        std::vector<std::unique_ptr<QTcpSocket>> stalled;
        while (stalled.size() < 30)
            stalled.push_back(script.connect("POST"));
        QCOMPARE(HttpClient().send(script.request()).status, 200);
    }

    void sizesAreRefusedBeforeTheyAreRead() {
        const Script script({fine}, {.bodyBytes = 1 << 20});
        const auto answerTo = [&](const QByteArray& text) {
            const auto socket = script.connect(text);
            socket->waitForReadyRead(3000);
            return socket->read(12).mid(9);
        };
        QCOMPARE(answerTo("POST / HTTP/1.1\r\nContent-Length: 1048577\r\n\r\n"), "413");
        QCOMPARE(answerTo("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n100001\r\n"), "413");
        QCOMPARE(answerTo("POST / HTTP/1.1\r\nA: " + QByteArray(20000, 'a')), "431");
        QCOMPARE(answerTo("hello there\r\n\r\n"), "400");
        QCOMPARE(answerTo("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"), "200");

        std::vector<std::unique_ptr<QTcpSocket>> large;
        while (large.size() < 24)
            large.push_back(script.connect("POST / HTTP/1.1\r\nContent-Length: 1048576\r\n\r\n"));
        QTRY_COMPARE(answerTo("POST / HTTP/1.1\r\nContent-Length: 1048576\r\n\r\n"), "503");
        QCOMPARE(answerTo("POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}"), "200");
    }

    void theClientTellsTroublesApart() {
        const auto after = [](const std::vector<HttpResponse>& answers) {
            const Script script(answers);
            const auto trouble = troubleOf(script.request());
            return std::pair(trouble, static_cast<int>(script.asked));
        };
        const auto is = [](std::optional<ApiTrouble> trouble, int asked) { return std::pair(trouble, asked); };
        QCOMPARE(after({{401}}), is(ApiTrouble::BadKey, 1));
        QCOMPARE(after({{404}}), is(ApiTrouble::Missing, 1));
        QCOMPARE(after({{400}}), is(ApiTrouble::Refused, 1));
        QCOMPARE(after({{500}}), is(ApiTrouble::Outage, 3));
        QCOMPARE(after({{200, "<html>"}}), is(ApiTrouble::Outage, 3));
        QCOMPARE(after({{429}, {503}, fine}), is(std::nullopt, 3));
        QCOMPARE(after({{429, "", {{"Retry-After", "60"}}}}), is(ApiTrouble::Outage, 1));
        QCOMPARE(after({{302, "", {{"Location", "/elsewhere"}}}, fine}), is(ApiTrouble::Outage, 1));
    }

    void aSilentServerTimesOut() {
        HttpServer::Respond held;
        std::atomic<bool> isHeld = false;
        const HttpServer server("127.0.0.1", 0, [&](const HttpRequest&, HttpServer::Respond respond) {
            held = std::move(respond);
            isHeld = true;
        });
        const HttpReply reply =
            HttpClient().send({.url = fmt::format("http://127.0.0.1:{}/", server.port()), .timeout = 300ms});
        QTRY_VERIFY(isHeld);
        held(fine);
        QCOMPARE(reply.status, 0);
        QCOMPARE(reply.failure, "Timeout was reached");
    }

    void anUnknownCertificateIsRefused() {
        const QTemporaryDir folder;
        makeCertificate(folder, "server", "localhost");
        const int port = freePort();
        QProcess server;
        server.start("openssl", {"s_server", "-www", "-accept", QString("127.0.0.1:%1").arg(port), "-cert",
                                 folder.filePath("server.crt"), "-key", folder.filePath("server.key")});
        const auto stop = qScopeGuard([&] {
            server.kill();
            server.waitForFinished();
        });
        QTRY_COMPARE(HttpClient().send({fmt::format("https://localhost:{}/", port)}).failure,
                     "SSL peer certificate or SSH remote key was not OK");
    }

    void theRateLimitIsSharedByAProvidersClients() {
        const Script script({fine});
        QElapsedTimer timer;
        timer.start();
        for (int call = 0; call < 30; ++call)
            ApiClient({"Limited", 20}).call(script.request(), {});
        QVERIFY(timer.elapsed() >= 450);
    }

    void aListThatNeverEndsIsAnError() {
        const Script script({fine});
        QVERIFY_THROWS_EXCEPTION(
            ApiError, ApiClient({"Test", 1000})
                          .page([&](const auto&) { return script.request(); }, [](JsonView) { return "same"; }, {}));
    }

    void idsCannotLeaveTheirSegment() {
        QCOMPARE(urlEncode("a/b?c#d é"), "a%2Fb%3Fc%23d%20%C3%A9");
        QCOMPARE(urlEncode(".."), "%2E%2E");
    }
};

QTEST_GUILESS_MAIN(HttpTest)
#include "http_test.moc"
