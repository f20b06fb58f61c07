#include "core/control/audit.h"
#include "core/control/requests.h"
#include "core/control/roles.h"
#include "core/health/metrics.h"
#include "core/node/workers.h"
#include "core/outbox/messages.h"
#include "core/recording/lists.h"
#include "core/recovery/reconciler.h"
#include "core/recovery/run_worker.h"
#include "tests/support/ledger.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"
#include "tests/support/test_consumer.h"

#include <algorithm>
#include <fmt/format.h>
#include <random>

using namespace paydesk;
using namespace paydesk::test;

namespace {

/// A ledger beside the providers, with a run worker that the test steps.
struct Bench : Ledger {
    Bench() { standIn.limitRate(100'000); }

    void teach(const json::value& payload, Provider provider = Provider::Stripe) {
        standIn.learn({{}, provider, payload, payload});
    }

    RequestOutcome submit(const Request& request) {
        const auto id = fileRequest(*database, request);
        carryOutRequests(*database);
        return outcomeOf(*database, id).value();
    }

    Run work(std::int64_t id) {
        RunWorker worker(*database, standIn.settings(), &leases, {providersWithCredentials(standIn.settings())}, id);
        for (int step = 0; step < 5000 && loadRun(*database, id).value().needsWorker(); ++step)
            worker.step({});
        return loadRun(*database, id).value();
    }

    Run preview(const RunSpec& spec) { return work(submit(previewRequest(spec)).run); }
    Run steer(Action action, const Run& run, std::int64_t trial = 0) {
        if (const auto outcome = submit(runRequest(action, run.id, "after the outage", trial)); !outcome.done)
            throw std::runtime_error(outcome.text);
        return work(run.id);
    }
    Run apply(const Run& run) { return steer(Action::ApplyRun, run); }
    json::array items(const Run& run) { return rowsOf(*database, runItemListing(run.id)); }

    demo::StandIn standIn;
    LeaseKeeper leases{database.address(), 30s};
};

std::string countsOf(const Run& run) {
    const RunCounts& counts = run.counts();
    return fmt::format("{}: {} = {} changed + {} unchanged + {} skipped + {} failed + {} remaining {}",
                       nameOf(run.status), counts.matched, counts.changed, counts.unchanged, counts.skipped,
                       counts.failed, counts.remaining, run.note);
}

std::string said(std::string_view status, int changed, int unchanged = 0, int skipped = 0, int failed = 0) {
    return fmt::format("{}: {} = {} changed + {} unchanged + {} skipped + {} failed + 0 remaining ", status,
                       changed + unchanged + skipped + failed, changed, unchanged, skipped, failed);
}

RunSpec backfillOf(Provider provider, Duration ago = 7h) {
    return {.kind = RunKind::Backfill, .filter = {.provider = provider, .since = systemNow() - ago}};
}

RunSpec ofIds(RunKind kind, std::vector<std::string> ids, Provider provider = Provider::Stripe) {
    return {.kind = kind, .ids = std::move(ids), .filter = {.provider = provider}};
}

/// Stories of the last six hours, in which a day lasts a minute.
std::vector<demo::Story> recentStories(std::uint64_t seed, int count) {
    demo::Shop shop(seed, 30);
    std::vector<demo::Story> stories;
    while (std::ssize(stories) < count)
        stories.push_back(shop.tell(systemNow() - 6h + 3h * std::ssize(stories) / count, lastInstant, 1min, 3));
    return stories;
}

/// Records `wrong` but journals `right`, as a faulty parser would have.
void misread(Ledger& ledger, const json::object& right, const json::object& wrong) {
    Delivery delivery = webhookOf(right);
    delivery.parsed.facts = parsePayload(Provider::Stripe, wrong).facts;
    ledger.recorder.record(std::array{delivery});
}

/// Stores a sound event as a parser that did not understand it would have.
void failToRead(Ledger& ledger, const json::object& payload) {
    Delivery delivery = webhookOf(payload);
    delivery.parsed = {.eventId = delivery.parsed.eventId, .note = "Not understood.", .hasFailed = true};
    ledger.recorder.record(std::array{delivery});
}

} // namespace

class RunsTest : public QObject {
    Q_OBJECT

private slots:
    void missedHoursAreRecoveredJustAsPreviewedAndLateRetriesChangeNothing() {
        Bench bench;
        const auto stories = recentStories(11, 90);
        std::mt19937 random(11);
        std::vector<Delivery> retries;
        for (const demo::Story& story : stories) {
            for (const demo::Happening& happening : story.happenings) {
                bench.standIn.learn(happening);
                if (happening.provider == Provider::Google)
                    continue;
                retries.push_back(webhookOf(happening.payload, happening.provider));
                if (random() % 4 == 0)
                    bench.recorder.record(std::array{retries.back()});
            }
        }
        const auto totals = [&] {
            std::map<std::string, std::int64_t> all;
            bench.database->select(
                "SELECT currency, amount_captured, amount_refunded, amount_disputed FROM records WHERE kind = 'payment' AND currency IS NOT NULL",
                {}, [&](const SqlRow& row) {
                    for (int column = 1; column <= 3; ++column)
                        all[row.text(0) + std::to_string(column)] += row.integer(column);
                });
            bench.database->select("SELECT type FROM outbox", {}, [&](const SqlRow& row) { ++all[row.text(0)]; });
            std::erase_if(all, [](const auto& entry) { return entry.second == 0; });
            return all;
        };
        for (const Provider provider : {Provider::Stripe, Provider::Apple}) {
            auto expected = totals();
            const std::int64_t journalled = bench.count("deliveries");
            const Run previewed = bench.preview(backfillOf(provider));
            QCOMPARE(totals(), expected);
            QCOMPARE(bench.count("deliveries"), journalled);
            QVERIFY(previewed.forecast.counts.changed > 10 && previewed.forecast.providerCalls > 0);
            for (const MoneyMoved& moved : previewed.forecast.money) {
                for (const auto& [column, amount] :
                     {std::pair{'1', moved.captured}, std::pair{'2', moved.refunded}, std::pair{'3', moved.disputed}})
                    expected[std::string(moved.currency.code()) + column] += amount;
            }
            for (const MessageCount& counted : previewed.forecast.messages)
                expected[counted.type] += counted.count;
            std::erase_if(expected, [](const auto& entry) { return entry.second == 0; });

            const Run done = bench.apply(previewed);
            QCOMPARE(done.status, RunStatus::Done);
            QCOMPARE(done.counts(), previewed.forecast.counts);
            QCOMPARE(totals(), expected);
            QCOMPARE(bench.count(
                         fmt::format("deliveries WHERE source = 'backfill' AND verdict = 'applied' AND provider = '{}'",
                                     nameOf(provider))),
                     done.counts().changed);
            for (const RunItem& item : loadItems(*bench.database, done.id, 0, 40, "outcome = 'changed'")) {
                const auto entries = loadEntries(*bench.database, item.record.value());
                const auto entry = std::ranges::find_if(entries, [&](const TimelineEntry& one) {
                    return one.actor && item.label.ends_with(one.delivery->eventId.value());
                });
                QVERIFY(entry != entries.end() &&
                        entry->reason.starts_with(fmt::format("Run {} (backfill): after the outage", done.id)));
                QVERIFY(std::ranges::all_of(entry->changes, [&](const FieldChange& change) {
                    return std::ranges::count(item.changes, change) == 1;
                }));
            }
            QCOMPARE(bench.preview(backfillOf(provider)).forecast.writes, 0);
        }
        for (const demo::Story& story : stories) {
            for (const demo::Ending& ending : story.endings) {
                if (ending.key.provider != Provider::Google)
                    QCOMPARE(findRecord(*bench.database, ending.key).value_or(Record{}).status, ending.status);
            }
        }
        const auto before = totals();
        for (const Receipt& receipt : bench.recorder.record(retries))
            QCOMPARE(receipt.verdict, Verdict::Duplicate);
        QCOMPARE(totals(), before);
        QCOMPARE(problemsIn(*bench.database), "");
        for (int step = 0; step < 100 && tidyRuns(*bench.database, systemNow() + std::chrono::days(8)); ++step) {
        }
        QCOMPARE(bench.count("run_states"), 0);
        QCOMPARE(bench.count("runs"), 2);
    }

    void aBackfillTellsWhatTheWebhooksWouldHaveAndKeepsWhatItCannotRead() {
        Bench bench;
        Ledger live;
        for (const json::object& payload :
             {capture("pi_1"), eventOf("charge.dispute.created", 5, dispute("du_1", "pi_1", "needs_response")),
              eventOf("charge.dispute.closed", 5, dispute("du_1", "pi_1", "won")),
              eventOf("refund.created", 9, refund("re_1", "pi_1", 10000)),
              eventOf("payment_intent.processing", 9, intent("pi_2", "exploded"))}) {
            bench.teach(payload);
            live.deliver(payload);
        }
        QCOMPARE(countsOf(bench.apply(bench.preview(backfillOf(Provider::Stripe)))), said("done", 4, 0, 0, 1));
        QCOMPARE(bench.messages(), live.messages());
        QCOMPARE(bench.count("deliveries WHERE verdict = 'failed'"), 1);
    }

    void aFirstLoadStillTellsHowAFollowedPaymentEnded() {
        Bench bench;
        bench.deliver(eventOf("payment_intent.processing", 0, intent("pi_1", "processing")));
        for (const char* id : {"pi_1", "pi_2"})
            bench.teach(intent(id, "succeeded"));
        bench.apply(bench.preview({.kind = RunKind::Backfill, .filter = {.provider = Provider::Stripe}}));
        QCOMPARE(bench.database->scalar<std::string>("SELECT record_id FROM outbox"), "pi_1");
        QCOMPARE(bench.count("outbox"), 1);
    }

    void aReplayedImportStaysSilent() {
        Bench bench;
        Delivery delivery = importOf(capture("pi_1"));
        delivery.parsed = {.eventId = delivery.parsed.eventId, .hasFailed = true};
        bench.recorder.record(std::array{delivery}, false);
        QCOMPARE(countsOf(bench.apply(bench.preview({}))), said("done", 1));
        QCOMPARE(bench.messages(), "");
    }

    void aRecordThatAlwaysFailsDoesNotHoldUpTheRest() {
        Bench bench;
        for (const char* id : {"pi_1", "pi_2", "pi_3"})
            bench.teach(intent(id, "succeeded"));
        bench.standIn.intercept([](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (request.path.ends_with("pi_2"))
                respond({500, "", {{"Stripe-Should-Retry", "false"}}});
            return request.path.ends_with("pi_2");
        });
        QCOMPARE(countsOf(bench.apply(bench.preview(ofIds(RunKind::Resync, {"pi_1", "pi_2", "pi_3", "pi_1"})))),
                 said("done", 2, 0, 0, 1));
    }

    void aRedeliveryTakesOnlyWhatWasNamedAndPreviewed() {
        Bench bench;
        registerConsumers(*bench.database, std::array{ConsumerSettings{.name = "a"}, ConsumerSettings{.name = "b"}});
        bench.deliver(capture("pi_1"));
        bench.deliver(eventOf("refund.created", 5, refund("re_1", "pi_1", 100)));
        const auto markSent = [&](const char* consumer) {
            bench.database->execute(
                "INSERT INTO sent SELECT message, consumer, 0, 0, 0 FROM pending WHERE consumer = ?", {consumer});
            bench.database->execute("DELETE FROM pending WHERE consumer = ?", {consumer});
        };
        markSent("a");
        const std::string first = JsonView(rowsOf(*bench.database, outboxListing()).front())["id"].requiredText();
        const Run run = bench.preview(ofIds(RunKind::Redeliver, {"re_1", first}));
        markSent("b");
        QCOMPARE(countsOf(bench.apply(run)), said("done", 2));
        VERIFY_JSON(rowsOf(*bench.database, queueListing()),
                    "[{'type': 'payment.captured', 'consumer': 'a'}, {'type': 'refund.succeeded', 'consumer': 'a'}]");
    }

    void aGoogleBackfillFindsVoidsAndRereadsKnownTokens() {
        Bench bench;
        bench.deliver(googleAnswer(0, googleSubscription("t", "ACTIVE", "GPA.1")), Provider::Google);
        bench.teach(googleAnswer(0, googleSubscription("t", "ON_HOLD", "GPA.1")), Provider::Google);
        const json::object history{{"refundEvent", json::object{{"eventTime", toRfc3339(fromSeconds(start()))}}}};
        bench.teach(
            googleAnswer(
                0, googleProduct("p", googleOrder("GPA.2", "p", {{"state", "REFUNDED"}, {"orderHistory", history}}))),
            Provider::Google);
        const Run run = bench.preview(backfillOf(Provider::Google, std::chrono::days(40)));
        QVERIFY(run.forecast.limits.at(0).find("only for 30 days") != std::string::npos);
        QCOMPARE(run.forecast.loseAccess, 1);
        QVERIFY(run.needsTypedCount());
        QCOMPARE(countsOf(bench.apply(run)), said("done", 2));
        VERIFY_JSON(bench.record(Kind::Payment, "GPA.2", Provider::Google), "{'status': 'refunded'}");
    }

    void aFirstLoadTakesEverythingAndAnnouncesNothing() {
        Bench bench;
        for (int index = 0; index < 130; ++index)
            bench.teach(intent(fmt::format("pi_{}", index), "succeeded"));
        for (const json::object& object : {subscription("sub_1", "canceled"), invoice("in_1", "sub_1"),
                                           invoicePayment("in_1", "pi_1"), refund("re_1", "pi_2", 100)})
            bench.teach(object);
        const RunSpec everything{.kind = RunKind::Backfill, .filter = {.provider = Provider::Stripe}};
        QCOMPARE(countsOf(bench.apply(bench.preview(everything))), said("done", 134));
        VERIFY_JSON(bench.record(Kind::Subscription, "sub_1"), "{'status': 'ended'}");
        VERIFY_JSON(bench.payment("pi_1"), "{'subscription': 'sub_1'}");
        bench.deliver(capture("pi_7"));
        QCOMPARE(bench.messages(), "");
        QCOMPARE(countsOf(bench.preview(everything)), said("previewed", 0, 134));
    }

    void aResyncFetchesAnUnknownPaymentWithAllThatItOwns() {
        Bench bench;
        for (const json::object& object :
             {intent("pi_1", "succeeded"), refund("re_1", "pi_1", 100), dispute("du_1", "pi_1", "needs_response")})
            bench.teach(object);
        bench.teach(appleNotification("SUBSCRIBED", 0, applePeriod("5", "5", 0)), Provider::Apple);
        const RunSpec spec = ofIds(RunKind::Resync, {"pi_1", "pi_none", "what"});
        const Run run = bench.preview(spec);
        QVERIFY(bench.payment("pi_1").is_null());
        QCOMPARE(run.forecast.money,
                 (std::vector{MoneyMoved{Currency::parse("usd").value(), true, 10000, 100, 10000}}));
        QCOMPARE(countsOf(bench.apply(run)), said("done", 1, 0, 0, 2));
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'disputed', 'amount_refunded': 100}");
        QCOMPARE(countsOf(bench.apply(bench.preview(ofIds(RunKind::Resync, {"re_1"})))), said("done", 0, 1));
        QCOMPARE(bench.count("deliveries"), 1);
        QCOMPARE(bench.preview(ofIds(RunKind::Resync, {"5"}, Provider::Apple)).forecast.gainAccess, 1);
        QCOMPARE(bench.count("run_items WHERE note LIKE '%gains access%'"), 1);
        VERIFY_JSON(rowsOf(*bench.database, auditListing()).at(1),
                    fmt::format("{{'action': 'apply_run', 'target': 'run/{}', 'reason': 'after the outage'}}", run.id));
    }

    void aRecordThatMovedIsSkippedAndCanBePreviewedAgain() {
        Bench bench;
        for (const char* id : {"pi_1", "pi_2"}) {
            bench.deliver(eventOf("payment_intent.processing", 0, intent(id, "processing")));
            bench.teach(intent(id, "succeeded"));
        }
        const Run run = bench.preview({.kind = RunKind::Resync, .filter = {.status = "pending"}});
        bench.deliver(eventOf("payment_intent.requires_action", 5, intent("pi_1", "requires_action")));
        QCOMPARE(countsOf(bench.apply(run)), said("done", 1, 0, 1));
        VERIFY_JSON(bench.items(run),
                    "[{'record': 'pi_1', 'outcome': 'conflict'}, {'record': 'pi_2', 'outcome': 'changed'}]");
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'requires_action'}");
        VERIFY_JSON(rowsOf(*bench.database, conflictListing()),
                    "[{'outcome': 'skipped', 'expected_version': 1, 'found_version': 2}]");
        QCOMPARE(problemsIn(*bench.database), "");
        QCOMPARE(countsOf(bench.apply(bench.preview({.conflictsOf = run.id}))), said("done", 1));
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'captured'}");
    }

    void aReplayRecordsWhatFailedAndNeitherUndoesNorRepeats() {
        Bench bench;
        bench.deliver(capture("pi_1"));
        bench.deliver(eventOf("refund.created", 5, refund("re_1", "pi_1", 10000)));
        bench.import(intent("pi_2", "requires_action"));
        bench.deliver(eventOf("payment_intent.processing", 0, intent("pi_2", "processing")));
        failToRead(bench, with(capture("pi_3"), {{"id", "evt_3"}}));
        bench.deliver(eventOf("charge.succeeded", 0, charge("ch_4", "pi_4", {{"amount", "x"}})));
        bench.recorder.record(std::array{prepareRejection(Provider::Stripe, "Wrong signature.", systemNow())});
        const std::string messages = bench.messages();

        QCOMPARE(countsOf(bench.preview(ofIds(RunKind::Replay, {"pi_1", "evt_3"}))), said("previewed", 1, 2));
        QCOMPARE(
            countsOf(bench.preview({.filter = {.matching = {{"type", "refund.created"}, {"parser_version", "1"}}}})),
            said("previewed", 0, 1));
        const Run run = bench.apply(bench.preview({}));
        QCOMPARE(countsOf(run), said("done", 1, 4, 1, 1));
        QVERIFY(bench.items(run).back().at("note").as_string().starts_with("It failed verification"));
        QCOMPARE(bench.messages(), messages + " payment.captured");
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'refunded', 'version': 2}");
        VERIFY_JSON(bench.payment("pi_2"), "{'status': 'pending'}");
        QCOMPARE(bench.count("deliveries WHERE event_id = 'evt_3' AND verdict = 'applied' AND record_id = 'pi_3'"), 1);
        QCOMPARE(bench.preview({}).forecast.writes, 0);
        QCOMPARE(problemsIn(*bench.database), "");
    }

    void checkFindsWhatAFaultyParserWroteAndARebuildMendsIt() {
        Bench bench;
        misread(bench, capture("pi_1"),
                eventOf("payment_intent.succeeded", 0, intent("pi_1", "succeeded", {{"amount", 1'000'000}})));
        misread(bench, eventOf("refund.created", 5, refund("re_1", "pi_1", 100)),
                eventOf("refund.created", 5, refund("re_ghost", "pi_1", 100)));
        for (const char* id : {"pi_sound", "pi_unreadable", "pi_archived"})
            bench.deliver(capture(id));
        bench.submit({Action::Archive, toString(paymentKey("pi_archived")), 0, "a test"});
        bench.database->execute("UPDATE records SET state = ? WHERE id = 'pi_unreadable'", {Blob{"\xff"}});
        bench.database->execute("UPDATE records SET amount = 7 WHERE id = 'pi_archived'");
        QVERIFY(problemsIn(*bench.database).find("amount is 1000000, not 10000") != std::string::npos);
        const std::string messages = bench.messages();

        const Run run = bench.preview({.kind = RunKind::Rebuild, .filter = {.withArchived = true}, .announce = true});
        QCOMPARE(countsOf(bench.apply(run)), said("done", 3, 1));
        QCOMPARE(problemsIn(*bench.database), "");
        VERIFY_JSON(bench.payment("pi_1"), "{'amount': 10000, 'amount_refunded': 100, 'version': 3}");
        VERIFY_JSON(rowsOf(*bench.database, recordListing(Kind::Refund)), "[{'id': 're_1'}]");
        VERIFY_JSON(bench.payment("pi_archived"), "{'amount': 10000, 'archived': true}");
        QCOMPARE(std::get<Money>(loadEntries(*bench.database, paymentKey("pi_1")).back().changes.at(0).before).minor,
                 1'000'000);
        for (const char* id : {"pi_1", "pi_unreadable"})
            bench.deliver(capture(id, 9));
        QCOMPARE(bench.messages(), messages + " record.corrected");
        QCOMPARE(countsOf(bench.preview({.kind = RunKind::Rebuild, .filter = {.withArchived = true}})),
                 said("previewed", 0, 4));
    }

    void aRedeliverySendsTheSameMessagesAgain() {
        TestConsumer consumer;
        Bench bench;
        bench.deliver(capture("pi_before"));
        const Workers workers({.database = bench.database.address(), .consumers = {consumer.settings("billing")}});
        bench.deliver(capture("pi_1"));
        QTRY_COMPARE(bench.count("sent"), 1);
        const auto finished = [&](const Request& request) {
            const std::int64_t id = bench.submit(request).run;
            return QTest::qWaitFor([&] { return bench.count("runs WHERE status IN ('previewing', 'running')") == 0; })
                       ? id
                       : -1;
        };
        const std::int64_t id = finished(previewRequest({.kind = RunKind::Redeliver}));
        QCOMPARE(consumer.accepted(), 1);
        finished(runRequest(Action::ApplyRun, id, "it lost them"));
        QCOMPARE(countsOf(loadRun(*bench.database, id).value()), said("done", 1, 0, 1));
        QTRY_COMPARE(consumer.accepted(), 2);
        QCOMPARE(consumer.tries()[1].body, consumer.tries()[0].body);
        QVERIFY(loadEntries(*bench.database, paymentKey("pi_1")).back().reason.find("it lost them") !=
                std::string::npos);
    }

    void aTrialPausesAndARunCanBeResumedOrCancelled() {
        Bench bench;
        for (int index = 0; index < 10; ++index)
            failToRead(bench, capture(fmt::format("pi_{}", index)));
        const Run first = bench.steer(Action::ApplyRun, bench.preview({}), 3);
        QCOMPARE(first.status, RunStatus::Paused);
        QCOMPARE(bench.count("outbox"), 3);
        QVERIFY(!bench.submit(runRequest(Action::ApplyRun, first.id, "twice")).done);
        QCOMPARE(bench.steer(Action::CancelRun, first).counts().remaining, 7);
        QVERIFY(!bench.submit(runRequest(Action::ResumeRun, first.id, "too late")).done);

        const Run second = bench.preview({});
        bench.submit(runRequest(Action::ApplyRun, second.id, "the rest"));
        QCOMPARE(bench.steer(Action::PauseRun, second).counts().remaining, 7);
        QCOMPARE(countsOf(bench.steer(Action::ResumeRun, second)), said("done", 7, 3));
    }

    void aRunThatIsKilledGoesOnAndDoesEachItemOnce() {
        Bench bench;
        for (int index = 0; index < 60; ++index)
            failToRead(bench, capture(fmt::format("pi_{}", index)));
        const Run run = bench.preview({.itemsPerSecond = 20});
        Service node(bench.database.address(), {}, 1);
        node.start();
        bench.submit(runRequest(Action::ApplyRun, run.id, "after the fix"));
        QTRY_VERIFY(bench.count("outbox") > 0);
        node.kill();
        QVERIFY(bench.count("outbox") < 60);
        node.start();
        QTRY_COMPARE_WITH_TIMEOUT(countsOf(loadRun(*bench.database, run.id).value()), said("done", 60), 20000);
        QCOMPARE(bench.count("timeline"), 60);
        QCOMPARE(bench.count("outbox"), 60);
    }

    void errorsOfTheProviderSlowARunAndLoseNoItem() {
        Bench bench;
        std::vector<std::string> ids;
        for (int index = 0; index < 4; ++index)
            bench.teach(intent(ids.emplace_back(fmt::format("pi_{}", index)), "succeeded"));
        bench.standIn.intercept(
            [seen = std::make_shared<int>()](const HttpRequest&, const HttpServer::Respond& respond) {
                // Four in a row are more than one call's retries.
                const bool fails = ++*seen % 12 > 7;
                if (fails)
                    respond({*seen % 2 == 0 ? 429 : 500, "", {{"Retry-After", "0"}}});
                return fails;
            });
        const Run run = bench.preview(ofIds(RunKind::Resync, ids));
        QVERIFY(run.forecast.providerCalls > 16);
        QCOMPARE(countsOf(bench.apply(run)), said("done", 4));
    }

    void theReconcilerFindsWhatWasMissedWithinItsBudget() {
        Bench bench;
        const auto reconcile = [&](Duration later, std::int64_t budget = 1000) {
            Reconciler(*bench.database, {Provider::Stripe}, &bench.leases, budget).reconcile(systemNow() + later);
            for (const std::int64_t id : bench.database->collect("SELECT id FROM runs WHERE status = 'previewing'", {},
                                                                 [](const SqlRow& row) { return row.integer(0); }))
                bench.work(id);
            return bench.count("runs WHERE kind = 'resync'");
        };
        for (const char* id : {"pi_paid", "pi_open"})
            bench.deliver(eventOf("payment_intent.processing", 0, intent(id, "processing")));
        bench.deliver(
            eventOf("customer.subscription.created", 0,
                    subscription("sub_1", "active", {{"items", listOf({item("si_1", "a", 900, -31 * day)})}})));
        for (const json::object& object :
             {intent("pi_paid", "succeeded"), intent("pi_open", "processing"), subscription("sub_1", "active")})
            bench.teach(object);
        QCOMPARE(reconcile(5min, 4), 0);
        QCOMPARE(reconcile(5min), 1);
        VERIFY_JSON(bench.payment("pi_paid"), "{'status': 'captured'}");
        VERIFY_JSON(bench.record(Kind::Subscription, "sub_1"), "{'has_access': true}");
        QCOMPARE(reconcile(30min), 1);
        QCOMPARE(bench.count("runs WHERE kind = 'backfill'"), 0);

        // As if the database had been made two hours ago.
        bench.database->execute("UPDATE counters SET value = value - ? WHERE name = 'backfilled_stripe'",
                                {Duration(2h)});
        bench.teach(capture("pi_missed"));
        bench.teach(capture("pi_before_the_database", -2 * 3600));
        reconcile({});
        reconcile({});
        QCOMPARE(bench.count("runs WHERE kind = 'backfill' AND actor = 'reconciler'"), 1);
        QVERIFY(bench.database->scalar<Instant>("SELECT value FROM counters WHERE name = 'backfilled_stripe'") >
                systemNow() - 15min);
        VERIFY_JSON(bench.payment("pi_missed"), "{'status': 'captured'}");
        QVERIFY(bench.payment("pi_before_the_database").is_null());
        QVERIFY(prometheusMetrics(*bench.database).find("paydesk_reconciler_recovered{by=\"backfill\"} 1\n") !=
                std::string::npos);
        QCOMPARE(readRecovered(*bench.database).byResync, 2);

        QCOMPARE(reconcile(130min), 2);
        QCOMPARE(reconcile(300min), 2);
        QCOMPARE(reconcile(380min), 3);
    }

    void theReconcilerSeesThatAPurchaseWasAcknowledged() {
        Bench bench;
        const auto purchase = [](const char* state) {
            return googleAnswer(0, googleProduct("p", googleOrder("GPA.1", "p"), {{"acknowledgementState", state}}));
        };
        bench.deliver(purchase("ACKNOWLEDGEMENT_STATE_PENDING"), Provider::Google);
        bench.teach(purchase("ACKNOWLEDGEMENT_STATE_ACKNOWLEDGED"), Provider::Google);
        QCOMPARE(bench.count("records WHERE acknowledge_by IS NOT NULL"), 1);
        Reconciler(*bench.database, {Provider::Google}, &bench.leases, 100).reconcile(systemNow());
        bench.work(bench.database->scalar("SELECT id FROM runs").value());
        QCOMPARE(bench.count("records WHERE acknowledge_by IS NOT NULL"), 0);
    }

    void theCommandsOnlyPreviewUnlessToldToApply() {
        Bench bench;
        const QTemporaryDir folder;
        const std::string config = storeConfig(bench.standIn, folder);
        Service service(bench.database.address(), config);
        bench.teach(capture("pi_1"));
        const QStringList resync{"resync", "--provider", "stripe", "--id", "pi_1", "--json"};
        VERIFY_JSON(
            service.run(resync).rows(),
            "[{'record': 'pi_1', 'outcome': 'changed'}, {'status': 'previewed', 'matched': 1, 'changed': 1, 'unchanged': 0, 'skipped': 0, 'failed': 0}]");
        QVERIFY(bench.payment("pi_1").is_null());
        for (const QStringList& wrong :
             {resync + QStringList{"--apply"}, QStringList{"replay"}, resync + QStringList{"--status", "pending"},
              resync + QStringList{"--trial", "1"}, QStringList{"rebuild", "--status", "pendng"},
              QStringList{"backfill", "--all"}, QStringList{"rebuild", "--all", "--id", "x"}})
            QCOMPARE(service.run(wrong).exitCode, 2);
        const Outcome refused = Service(bench.database.address()).run({"backfill", "--provider", "stripe", "--all"});
        QVERIFY(refused.exitCode == 1 && refused.out.contains("no API credentials"));

        // On a server an operator's command only files requests, and a node does the work.
        DatabaseAddress login = bench.database.address();
        if (login.isShared()) {
            login = bench.database.createLogin("operator");
            grantRole(*bench.database, Role::Operator, login.user);
        }
        service.start();
        const Service operating(login, login.isShared() ? "" : config);
        VERIFY_JSON(operating.run(resync + QStringList{"--apply", "--reason", "they say they paid"}).rows().back(),
                    "{'status': 'done', 'changed': 1}");
        VERIFY_JSON(bench.payment("pi_1"), "{'status': 'captured'}");
        QVERIFY(operating.run({"run", "report", "3", "--csv"}).out.contains("Status: captured"));
        QVERIFY(operating.run({"rebuild", "--all"})
                    .out.endsWith("matched 1, changed 0, unchanged 1, skipped 0, failed 0\n"));
    }
};

QTEST_GUILESS_MAIN(RunsTest)
#include "core/outbox/messages.h"
#include "runs_test.moc"
