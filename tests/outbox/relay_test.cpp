#include "core/control/requests.h"
#include "core/health/consumer_health.h"
#include "core/health/status.h"
#include "core/node/workers.h"
#include "core/outbox/circuit.h"
#include "core/outbox/dispatches.h"
#include "core/outbox/messages.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/stripe_events.h"
#include "tests/support/test_consumer.h"

#include <amqp.h>
#include <amqp_tcp_socket.h>

#include <QScopeGuard>
#include <algorithm>
#include <csignal>
#include <fmt/format.h>
#include <random>
#include <set>
#include <utility>

using namespace paydesk;
using namespace paydesk::test;

namespace {

json::object refundOf(const std::string& payment, int number) {
    return eventOf("charge.refunded", number, charge("ch_" + payment, payment, {{"amount_refunded", number}}));
}

/// A database with this process's workers on it.
struct Node : Ledger {
    void start(std::vector<ConsumerSettings> consumers) {
        workers.emplace(Settings{.database = database.address(),
                                 .leaseLength = 5s,
                                 .consumers = std::move(consumers),
                                 .sampleInterval = 1s});
    }
    void send(const json::value& payload) {
        deliver(payload);
        workers.value().recorderOptions().onCommit();
    }
    bool act(Action action, const std::string& consumer, std::int64_t number = 0) {
        const auto request = fileRequest(*database, {action, consumer, number, "a test"});
        carryOutRequests(*database);
        return outcomeOf(*database, request).value().done;
    }
    ConsumerState state() { return readConsumers(*database).at(0).state; }

    std::optional<Workers> workers;
};

/// An exchange of the test's own on the shared broker.
class Broker {
public:
    Broker() {
        if (amqp_socket_open(amqp_tcp_socket_new(connection_), "127.0.0.1", port_) != AMQP_STATUS_OK)
            throw std::runtime_error("RabbitMQ is not running: run this test through tests/with_servers");
        amqp_login(connection_, "/", 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, "guest", "guest");
        amqp_channel_open(connection_, 1);
    }
    ~Broker() { amqp_destroy_connection(connection_); }

    ConsumerSettings settings() const {
        return {.name = "queue",
                .url = fmt::format("amqp://guest:guest@127.0.0.1:{}", port_),
                .exchange = name_,
                .attempts = 2,
                .firstRetry = 40ms};
    }
    void declare() {
        amqp_exchange_declare(connection_, 1, name(), amqp_cstring_bytes("topic"), 0, 1, 0, 0, amqp_empty_table);
    }
    void bind(const char* pattern) {
        amqp_queue_declare(connection_, 1, name(), 0, 1, 0, 0, amqp_empty_table);
        amqp_queue_bind(connection_, 1, name(), name(), amqp_cstring_bytes(pattern), amqp_empty_table);
    }

    json::array takeAll() {
        json::array taken;
        while (amqp_basic_get(connection_, 1, name(), 1).reply.id == AMQP_BASIC_GET_OK_METHOD) {
            amqp_message_t message{};
            amqp_read_message(connection_, 1, &message, 0);
            json::value event = parseJson({static_cast<const char*>(message.body.bytes), message.body.len});
            const amqp_bytes_t id = message.properties.message_id;
            event.as_object()["is_persistent"] = message.properties.delivery_mode == AMQP_DELIVERY_PERSISTENT;
            event.as_object()["has_its_id"] = JsonView(event)["id"].is({static_cast<const char*>(id.bytes), id.len});
            taken.push_back(event);
            amqp_destroy_message(&message);
        }
        return taken;
    }

private:
    amqp_bytes_t name() const { return amqp_cstring_bytes(name_.c_str()); }

    amqp_connection_state_t connection_ = amqp_new_connection();
    int port_ = qEnvironmentVariableIntValue("PAYDESK_TEST_RABBITMQ_PORT");
    std::string name_ = fmt::format("test{}", std::random_device()());
};

} // namespace

class RelayTest : public QObject {
    Q_OBJECT

private slots:
    void signaturesFollowThePublishedVector() {
        QCOMPARE(signWebhook(QByteArray::fromBase64("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").toStdString(),
                             "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, R"({"test": 2432232314})"),
                 "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    void aConsumerGetsSignedCloudEventsOfItsTypesFromNowOn() {
        TestConsumer billing;
        TestConsumer testing;
        Node node;
        node.deliver(capture("pi_before"));
        auto settings = std::vector{billing.settings("billing"), testing.settings("testing")};
        settings[0].types = {"payment.cap*"};
        settings[1].test = true;
        node.start(settings);
        node.send(eventOf("payment_intent.succeeded", 0, intent("pi_test", "succeeded", {{"livemode", false}})));
        node.send(capture("pi_\"1"));
        node.send(eventOf("refund.created", 5, refund("re_1", "pi_\"1", 100)));
        QTRY_COMPARE(readStatus(*node.database).outboxPending, 0);
        QCOMPARE(testing.accepted(), 4);
        QCOMPARE(billing.accepted(), 1);

        const auto got = billing.tries().front();
        VERIFY_JSON(got.event,
                    "{'specversion': '1.0', 'type': 'payment.captured', 'source': '/paydesk/stripe', 'id': '" + got.id +
                        "', 'data': {'amount': 10000, 'version': 1}}");
        QCOMPARE(got.subject(), "pi_\"1");
        QCOMPARE(got.signature, signWebhook(settings[0].key, got.id, std::stoll(got.timestamp), got.body));
        QCOMPARE(JsonView(rowsOf(*node.database, outboxListing()).at(2))["id"].requiredText(), got.id);
        const auto detail = loadDetail(*node.database, paymentKey("pi_\"1")).value();
        QCOMPARE(detail.dispatches.at(detail.timeline[0].messages[0].number).size(), 2);
    }

    void aKillBetweenSendAndMarkRepeatsTheSameMessageAndLosesNone() {
        TestConsumer consumer;
        Ledger ledger;
        Service service(ledger.database.address(), consumer.config("billing"), 1);
        service.start();
        QCOMPARE(service.run({"pause", "billing", "--reason", "a test"}).exitCode, 0);
        QTest::qWait(1200);
        for (int index = 0; index < 50; ++index)
            ledger.deliver(capture(fmt::format("pi_{}", index)));
        QTest::qWait(400);
        QVERIFY(consumer.tries().empty());
        consumer.judgeWith([pid = service.process().processId()](const TestConsumer::Try& one) {
            if (one.subject() == "pi_20")
                kill(static_cast<pid_t>(pid), SIGKILL);
            return HttpResponse{};
        });
        QCOMPARE(service.run({"resume", "billing", "--reason", "a test"}).exitCode, 0);
        QTRY_COMPARE(service.process().state(), QProcess::NotRunning);
        consumer.judgeWith({});
        service.start();
        QTRY_COMPARE_WITH_TIMEOUT(readStatus(*ledger.database).outboxPending, 0, 15000);

        std::map<std::string, std::set<std::string>> bodies;
        int repeats = 0;
        for (const auto& one : consumer.tries()) {
            bodies[one.subject()].insert(one.id + one.body);
            repeats += one.subject() == "pi_20" ? 1 : 0;
        }
        QCOMPARE(repeats, 2);
        QCOMPARE(bodies.size(), 50);
        QVERIFY(std::ranges::all_of(bodies, [](const auto& entry) { return entry.second.size() == 1; }));
    }

    void eachRecordsOrderHoldsWithTwoNodes() {
        TestConsumer consumer;
        consumer.judgeWith([random = std::mt19937(1)](const TestConsumer::Try&) mutable {
            return HttpResponse{random() % 25 == 0 ? 500 : 200};
        });
        Ledger ledger;
        std::array nodes{std::make_unique<Service>(ledger.database.address(), consumer.config("billing"), 1),
                         std::make_unique<Service>(ledger.database.address(), consumer.config("billing"), 1)};
        for (auto& node : nodes)
            node->start();
        const auto sendRounds = [&](int first, std::size_t alive) {
            HttpClient client;
            int answered = 0;
            for (int index = 0; index < 200; ++index)
                client.start(index, nodes[1 - index / 20 % alive]->webhook(json::serialize(
                                        refundOf(fmt::format("pi_{}", index % 20), first + index / 20))));
            while (answered < 200) {
                for (const auto& [tag, reply] : client.wait(1s))
                    answered += reply.status == 200 ? 1 : 1000;
            }
            return answered;
        };
        QCOMPARE(sendRounds(1, 2), 200);
        nodes[0]->kill();
        QCOMPARE(sendRounds(11, 1), 200);
        QTRY_COMPARE_WITH_TIMEOUT(
            readStatus(*ledger.database).outboxPending + readStatus(*ledger.database).deliveriesWaiting, 0, 60000);

        std::set<std::string> seen;
        std::map<std::string, std::int64_t> versions;
        for (const auto& one : consumer.tries()) {
            if (one.status == 200 && seen.insert(one.id).second) {
                const std::int64_t version = one.event.at("data").at("version").as_int64();
                QCOMPARE(version, std::exchange(versions[one.subject()], version) + 1);
            }
        }
        QCOMPARE(std::ssize(seen), ledger.count("outbox"));
        QVERIFY(seen.size() > 100);
    }

    void aDeadConsumerDoesNotDelayAHealthyOne() {
        TestConsumer hanging;
        TestConsumer healthy;
        hanging.answerWith(0);
        Node node;
        auto gone = healthy.settings("gone");
        gone.url = fmt::format("http://127.0.0.1:{}/", freePort());
        node.start({hanging.settings("hanging"), gone, healthy.settings("healthy")});
        for (int index = 0; index < 40; ++index)
            node.send(capture(fmt::format("pi_{}", index)));
        // The hanging consumer's first requests time out only after 15 s.
        QTRY_COMPARE(healthy.accepted(), 40);
        QTRY_COMPARE(readStatus(*node.database).outboxPending, 80);
        QCOMPARE(node.state(), ConsumerState::Failing);
        QCOMPARE(hanging.tries().size(), 16);
    }

    void aMessageThatHangsHoldsUpOnlyItsOwnRecord() {
        TestConsumer consumer;
        consumer.judgeWith(
            [](const TestConsumer::Try& one) { return HttpResponse{one.subject() == "pi_slow" ? 0 : 200}; });
        Node node;
        node.start({consumer.settings("billing")});
        node.send(capture("pi_slow"));
        QTRY_COMPARE(consumer.tries().size(), 1);
        node.send(refundOf("pi_slow", 1));
        node.send(capture("pi_1"));
        QTRY_COMPARE(consumer.accepted(), 1);
        QCOMPARE(consumer.tries().size(), 2);
    }

    void aPoisonMessageIsParkedAndHoldsUpOnlyItsOwnRecord() {
        TestConsumer consumer;
        const auto refusing = [](const TestConsumer::Try& one) {
            return one.subject().starts_with("pi_bad") && one.event.at("type") == "payment.captured"
                       ? HttpResponse{422, "no address"}
                       : HttpResponse{};
        };
        consumer.judgeWith(refusing);
        Node node;
        node.start({consumer.settings("billing")});
        for (const auto& payload : {capture("pi_bad1"), refundOf("pi_bad1", 1), capture("pi_good"), capture("pi_bad2"),
                                    refundOf("pi_bad2", 1)})
            node.send(payload);
        QTRY_COMPARE(readStatus(*node.database).deadLetters, 2);
        QTRY_COMPARE(node.count("pending WHERE state = 'held'"), 2);
        QCOMPARE(consumer.accepted(), 1);
        QCOMPARE(node.state(), ConsumerState::Stuck);
        const json::array dead = rowsOf(*node.database, queueListing("billing"), {.status = "dead"});
        VERIFY_JSON(dead,
                    "[{'record': 'pi_bad1', 'attempts': 3, 'error': 'HTTP 422: no address'}, {'record': 'pi_bad2'}]");

        QVERIFY(node.act(Action::SkipDead, "billing", dead[0].at("number").as_int64()));
        QTRY_COMPARE(consumer.accepted(), 2);
        VERIFY_JSON(consumer.tries().back().event, "{'subject': 'pi_bad1', 'type': 'payment.changed'}");
        consumer.judgeWith({});
        QVERIFY(node.act(Action::RetryDead, "billing"));
        QTRY_COMPARE(readStatus(*node.database).outboxPending, 0);
        QCOMPARE(consumer.accepted(), 4);
        VERIFY_JSON(consumer.tries().back().event, "{'subject': 'pi_bad2', 'type': 'payment.changed'}");
        QVERIFY(!node.act(Action::RetryDead, "billing"));
        QCOMPARE(node.count("sent WHERE skipped = 1"), 1);
        QCOMPARE(readActionMarks(*node.database, "billing", {}, lastInstant).size(), 3);
    }

    void aDayOfOutageUsesNoAttemptsAndFewRequests() {
        for (const SendOutcome outcome : {SendOutcome::Unavailable, SendOutcome::Failed, SendOutcome::Rejected}) {
            Circuit circuit{ConsumerSettings{}};
            std::vector<QueuedMessage> messages(5);
            std::size_t requests = 0;
            for (Instant now = fromSeconds(start()); now < fromSeconds(start() + day);
                 now = std::max(now + 1ms, circuit.nextProbeAt())) {
                QueuedMessage& message = messages[requests++ % messages.size()];
                const auto failure = circuit.noteFailure(message, {0, outcome, "down"}, now);
                QVERIFY(failure.retryIn);
                message = failure.message;
            }
            QVERIFY(requests < day / 15);
            // A refusal counts until the third in a row shows that it is the consumer's.
            QCOMPARE(std::ranges::max(messages, {}, &QueuedMessage::attempts).attempts,
                     outcome == SendOutcome::Rejected ? 1 : 0);
        }
    }

    void aServerErrorCountsOnlyWhileOthersGetThrough() {
        Circuit circuit{ConsumerSettings{.attempts = 2}};
        Instant now = fromSeconds(start());
        Outcomes::Failure failure;
        const auto fail = [&] {
            failure = circuit.noteFailure(failure.message, {0, SendOutcome::Failed, "HTTP 500"}, now += 1s);
        };
        for (int round = 0; round < 50; ++round)
            fail();
        QCOMPARE(failure.message.attempts, 0);
        for (int round = 0; round < 2; ++round) {
            circuit.noteSuccess(now += 1s);
            fail();
        }
        QVERIFY(!failure.retryIn);
    }

    void anOutageIsWaitedOutAsTheConsumerAsks() {
        TestConsumer consumer;
        consumer.judgeWith([](const TestConsumer::Try&) { return HttpResponse{429, "", {{"Retry-After", "2"}}}; });
        Node node;
        node.start({consumer.settings("billing")});
        node.send(capture("pi_first"));
        QTRY_COMPARE(node.state(), ConsumerState::Failing);
        consumer.judgeWith(
            [](const TestConsumer::Try&) { return HttpResponse{307, "", {{"Location", "/elsewhere"}}}; });
        for (int index = 0; index < 30; ++index)
            node.send(capture(fmt::format("pi_{}", index)));
        QTRY_VERIFY_WITH_TIMEOUT(consumer.tries().size() >= 6, 15000);
        QVERIFY(consumer.tries()[1].at - consumer.tries()[0].at >= 2s);
        QCOMPARE(node.count("pending WHERE attempts > 0"), 0);
        consumer.judgeWith({});
        QTRY_COMPARE_WITH_TIMEOUT(readStatus(*node.database).outboxPending, 0, 15000);
        QCOMPARE(consumer.accepted(), 31);
        QCOMPARE(node.state(), ConsumerState::Idle);
    }

    void aRowThatCommitsLateIsNotSkipped() {
        if (testEngine() == Engine::Sqlite)
            QSKIP("SQLite's commits come in order");
        TestConsumer consumer;
        Node node;
        node.start({consumer.settings("billing")});
        Connection slow(node.database.address());
        Recorder late(slow, {});
        late.record(std::array{importOf(intent("pi_0", "processing"))});
        late.recordTogether(std::array{webhookOf(capture("pi_late"))}, {.beforeCommit = [&](auto, bool) {
                                node.send(capture("pi_prompt"));
                                QTRY_COMPARE(node.count("sent"), 1);
                            }});
        QTRY_COMPARE(consumer.accepted(), 2);
    }

    void postgresqlWakesOtherNodesAndListensAgainAfterAReconnect() {
        if (testEngine() != Engine::Postgresql)
            QSKIP("only PostgreSQL notifies");
        Ledger ledger;
        registerConsumers(*ledger.database, std::array{ConsumerSettings{.name = "billing"}});
        Connection listener(ledger.database.address());
        for (const char* id : {"pi_1", "pi_2"}) {
            QVERIFY(listener.waitForNotification(outboxChannel, 0s));
            QVERIFY(!listener.waitForNotification(outboxChannel, 20ms));
            ledger.deliver(capture(id));
            QVERIFY(listener.waitForNotification(outboxChannel, 5s));
            ledger.database->execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'");
            QVERIFY_THROWS_EXCEPTION(DatabaseError, for (int read = 0; read < 3; ++read)
                                                        listener.waitForNotification(outboxChannel, 1s));
        }
    }

    void rabbitmqGetsPersistentConfirmedMessagesAndUnroutableFails() {
        Broker broker;
        Node node;
        node.start({broker.settings()});
        node.send(capture("pi_1"));
        QTRY_COMPARE(node.state(), ConsumerState::Failing);
        QVERIFY(readConsumers(*node.database).at(0).error.value().find("no exchange") != std::string::npos);
        broker.declare();
        broker.bind("payment.*");
        QTRY_COMPARE_WITH_TIMEOUT(node.count("sent"), 1, 15000);
        node.send(eventOf("refund.created", 5, refund("re_1", "pi_1", 100)));
        QTRY_COMPARE(readStatus(*node.database).deadLetters, 1);
        VERIFY_JSON(
            rowsOf(*node.database, queueListing()),
            "[{'type': 'refund.succeeded', 'error': 'Unroutable: no queue is bound to the exchange for this type'}]");
        broker.bind("#");
        QVERIFY(node.act(Action::RetryDead, "queue"));
        for (int index = 1; index <= 20; ++index)
            node.send(refundOf("pi_2", index));
        QTRY_COMPARE(readStatus(*node.database).outboxPending, 0);
        json::array taken = broker.takeAll();
        QCOMPARE(taken.size(), 23);
        VERIFY_JSON(taken[0],
                    "{'type': 'payment.captured', 'subject': 'pi_1', 'is_persistent': true, 'has_its_id': true}");
        std::int64_t version = 0;
        for (const json::value& one : taken) {
            if (one.at("subject") == "pi_2")
                QCOMPARE(one.at("data").at("version").as_int64(), ++version);
        }
    }

    void theDocumentedConsumerShipsOnce() {
        Ledger ledger;
        const int port = freePort();
        const QString file = ledger.database.path("shop.db");
        QProcess consumer;
        qputenv("PAYDESK_SECRET", QByteArray(TestConsumer::secret.data()));
        consumer.start("python3", {PAYDESK_SOURCE_DIR "/docs/examples/consumer.py", QString::number(port), file});
        const auto stop = qScopeGuard([&] {
            consumer.kill();
            consumer.waitForFinished();
        });
        const std::string url = fmt::format("http://127.0.0.1:{}/", port);
        QTRY_COMPARE_WITH_TIMEOUT(HttpClient().send({url, {}, "{}"}).status, 401, 15000);
        Service service(
            ledger.database.address(),
            fmt::format("[[consumers]]\nname = 'shop'\nurl = '{}'\nsecret = '{}'\n", url, TestConsumer::secret));
        service.start();
        QCOMPARE(service.deliver(capture("pi_1")), 200);
        QTRY_COMPARE(ledger.count("sent"), 1);
        // As if the relay had died before marking it.
        ledger.database->execute(
            "INSERT INTO pending (consumer, message, owner, created_at, state) SELECT 'shop', id, owner, created_at, 'ready' FROM outbox");
        QTRY_COMPARE(ledger.count("pending"), 0);
        QCOMPARE(Connection(DatabaseAddress::parse(file.toStdString())).scalar("SELECT SUM(amount) FROM shipments"),
                 10000);
    }

    void onlyAConsumerWithoutARelayCanBeForgotten() {
        TestConsumer consumer;
        Node node;
        node.start({consumer.settings("billing")});
        QTRY_COMPARE(node.state(), ConsumerState::Idle);
        QVERIFY(!node.act(Action::Forget, "billing"));
        node.workers.reset();
        node.deliver(capture("pi_1"));
        QCOMPARE(node.state(), ConsumerState::NoRelay);
        QVERIFY(node.act(Action::Forget, "billing"));
        node.deliver(capture("pi_2"));
        QCOMPARE(node.count("pending"), 0);
    }
};

QTEST_GUILESS_MAIN(RelayTest)
#include "relay_test.moc"
