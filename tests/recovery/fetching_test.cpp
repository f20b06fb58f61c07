#include "core/control/audit.h"
#include "tests/support/run_bench.h"

#include <algorithm>
#include <random>

using namespace paydesk;
using namespace paydesk::test;

class FetchingTest : public QObject {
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
};

QTEST_GUILESS_MAIN(FetchingTest)
#include "fetching_test.moc"
