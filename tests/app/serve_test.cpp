#include "core/base/clock.h"
#include "core/providers/stripe/signature.h"
#include "core/recording/intake.h"
#include "core/recording/lists.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"

#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <fmt/format.h>
#include <future>
#include <set>

using namespace paydesk;
using namespace paydesk::test;

namespace {

struct Load {
    std::vector<std::string> acknowledged;
    std::set<int> statuses;
};

/// Sends up to `most` new payments on 32 connections, until `goOn` says no.
Load sendPayments(const Service& service, const std::string& prefix, int most,
                  const std::function<bool(const Load&)>& goOn) {
    HttpClient client;
    Load load;
    for (int sent = 0, answered = 0; answered < sent || (sent < most && goOn(load));) {
        for (; sent < answered + 32 && sent < most && goOn(load); ++sent)
            client.start(sent, service.webhook(json::serialize(capture(prefix + std::to_string(sent)))));
        for (const auto& [tag, reply] : client.wait(1s)) {
            ++answered;
            load.statuses.insert(reply.status);
            if (reply.status == 200)
                load.acknowledged.push_back(prefix + std::to_string(tag));
        }
    }
    return load;
}

std::int64_t countStored(Connection& database, const std::vector<std::string>& ids) {
    return database.scalar("SELECT COUNT(*) FROM records WHERE id IN (?*) AND status = 'captured'", {ids}).value();
}

} // namespace

class ServeTest : public QObject {
    Q_OBJECT

private slots:
    void aSignedWebhookIsRecordedLoggedAndServed() {
        ScratchDatabase database(ScratchDatabase::Schema::None);
        Service service(database.address());
        service.start();
        QCOMPARE(service.deliver(with(capture("pi/1"), {{"id", "evt_1"}})), 200);
        VERIFY_JSON(parseJson(service.get("/v1/payments/stripe/pi%2F1").body),
                    "{'id': 'pi/1', 'status': 'captured', 'version': 1}");
        QCOMPARE(service.get("/v1/payments/stripe/pi_2").status, 404);
        QCOMPARE(HttpClient().send({service.request("/v1/payments/stripe/pi%2F1").url}).status, 401);
        QCOMPARE(service.get("/webhooks/stripe").status, 405);
        QCOMPARE(HttpClient().send({service.request("/webhooks/apple").url, {}, "{}"}).status, 404);
        QTRY_VERIFY(service.log().contains(R"(applied payment="pi/1" event="evt_1")"));
        QVERIFY(!service.log().contains("NeverKept") && !service.log().contains("whsec_"));
        if (testEngine() == Engine::Sqlite) {
            for (const char* file : {"paydesk.db", "paydesk.db-wal", "paydesk.db-shm"})
                QCOMPARE(QFile::permissions(database.path(file)), QFile::Permissions(0x6600));
        }
    }

    void whatIsNotAuthenticIsRefusedAndWhatIsUnreadableIsKept() {
        ScratchDatabase database;
        Service service(database.address());
        service.start();
        const std::string body = json::serialize(capture("pi_1"));
        const auto send = [&](const std::string& signature) {
            return HttpClient().send({service.webhook("").url, {{"Stripe-Signature", signature}}, body}).status;
        };
        QCOMPARE(send(stripe::sign("whsec_wrong", body, systemNow())), 400);
        QCOMPARE(send(stripe::sign(webhookSecret, body, systemNow() - 1h)), 400);
        QCOMPARE(HttpClient().send(service.webhook(std::string(500'000, '['))).status, 400);
        QCOMPARE(HttpClient().send(service.webhook(std::string((1 << 20) + 1, ' '))).status, 413);
        QCOMPARE(HttpClient().send(service.webhook(body.substr(0, body.size() - 5))).status, 200);
        QCOMPARE(HttpClient().send(service.webhook(body + std::string((1 << 20) - body.size(), ' '))).status, 200);

        const json::array deliveries = rowsOf(*database, deliveryListing());
        VERIFY_JSON(
            deliveries,
            "[{'verdict': 'rejected'}, {'verdict': 'rejected'}, {'verdict': 'rejected'}, {'verdict': 'failed'}, {'verdict': 'applied'}]");
        QVERIFY(!loadPayload(*database, deliveries[0].at("id").as_int64()));
        const std::string kept = loadPayload(*database, deliveries[3].at("id").as_int64()).value();
        QVERIFY(kept.find("pi_1") != std::string::npos && kept.find("NeverKept") == std::string::npos);
    }

    void aKillUnderLoadLosesNothingAcknowledged() {
        ScratchDatabase database;
        Service service(database.address());
        for (std::size_t round = 1; round <= 3; ++round) {
            service.start();
            const Load load = sendPayments(service, fmt::format("pi_{}_", round), 20000, [&](const Load& sofar) {
                if (sofar.acknowledged.size() >= round * 137)
                    service.signal(SIGKILL);
                return !sofar.statuses.contains(0);
            });
            service.kill();
            QCOMPARE(load.statuses, (std::set{0, 200}));
            QCOMPARE(countStored(*database, load.acknowledged), std::ssize(load.acknowledged));
        }
        QCOMPARE(service.run({"check"}).exitCode, 0);
    }

    void sigtermFinishesTheBatchInHand() {
        ScratchDatabase database;
        Service service(database.address());
        service.start();
        std::future<int> answer;
        // Holding the counter keeps the first batch in hand.
        database->transaction([&] {
            advanceCounter(*database, "row", 1);
            answer = std::async(std::launch::async, [&] { return service.deliver(capture("pi_1")); });
            QCOMPARE(answer.wait_for(700ms), std::future_status::timeout);
            service.signal(SIGTERM);
            QTRY_VERIFY(service.log().contains("stopping"));
        });
        QCOMPARE(answer.get(), 200);
        QCOMPARE(service.stop(), 0);
        QCOMPARE(countStored(*database, {"pi_1"}), 1);
    }

    void aFullDiskGives503AndLosesNothing() {
        if (testEngine() != Engine::Sqlite)
            QSKIP("the limit is on the service's own files");
        ScratchDatabase database;
        Service service(database.address());
        service.start();
        const auto limitFiles = [&](rlim_t bytes) {
            const rlimit limit{bytes, RLIM_INFINITY};
            return prlimit(static_cast<pid_t>(service.process().processId()), RLIMIT_FSIZE, &limit, nullptr);
        };
        QCOMPARE(limitFiles(2 << 20), 0);
        const Load load =
            sendPayments(service, "pi_", 20000, [](const Load& sofar) { return !sofar.statuses.contains(503); });
        QCOMPARE(load.statuses, (std::set{200, 503}));
        QCOMPARE(limitFiles(RLIM_INFINITY), 0);
        QCOMPARE(service.deliver(capture("pi_after")), 200);
        QCOMPARE(countStored(*database, load.acknowledged), std::ssize(load.acknowledged));
        QCOMPARE(problemsIn(*database), "");
    }

    void aFullQueueRefusesAndKeepsWhatItTook() {
        ScratchDatabase database;
        std::atomic<int> stored = 0;
        int taken = 0;
        {
            Intake intake(database.address(), {});
            const Delivery delivery = webhookOf(capture("pi_1"));
            database->transaction([&] {
                advanceCounter(*database, "row", 1);
                while (taken < 10000 &&
                       intake.submit(delivery, [&](const Receipt* receipt) { stored += receipt != nullptr ? 1 : 0; }))
                    ++taken;
            });
        }
        QVERIFY(taken >= 2048 && taken < 10000);
        QCOMPARE(stored, taken);
        QCOMPARE(database->scalar("SELECT COUNT(*) FROM deliveries"), taken);
    }
};

QTEST_GUILESS_MAIN(ServeTest)
#include "serve_test.moc"
