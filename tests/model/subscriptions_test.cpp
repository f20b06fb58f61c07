#include "tests/support/every_order.h"
#include "tests/support/ledger.h"
#include "tests/support/stripe_events.h"

using namespace paydesk;
using namespace paydesk::test;

namespace {

json::object created(std::string_view status, const json::object& more = {}) {
    return eventOf("customer.subscription.created", 0, subscription("sub_1", status, more));
}

json::object moved(std::int64_t after, std::string_view from, std::string_view to) {
    return eventOf("customer.subscription.updated", after, subscription("sub_1", to), {{"status", from}});
}

json::object withItems(json::array items, bool hasMore = false) {
    return {{"items", listOf(std::move(items), hasMore)}};
}

json::object updated(std::int64_t after, const json::object& more) {
    return eventOf("customer.subscription.updated", after, subscription("sub_1", "active", more));
}

std::string expect(const std::string& fields, const std::string& messages = {}) {
    return "{'subscription': {'sub_1': {" + fields + "}}, 'messages': {" + messages + "}}";
}

} // namespace

class SubscriptionsTest : public QObject {
    Q_OBJECT

private slots:
    void createdAndActivatedInOneSecond() {
        VERIFY_EVERY_ORDER(
            {created("incomplete"), moved(0, "incomplete", "active")},
            expect("'status': 'active', 'name': 'prod_basic', 'has_access': true, 'doubt': null, 'ends_at': " +
                       timeAfter(30 * day),
                   "'subscription.started': 1, 'subscription.renewed': null"));
    }

    void previousAttributesChainATie() {
        VERIFY_EVERY_ORDER({created("trialing"), moved(0, "trialing", "past_due"), moved(0, "past_due", "unpaid"),
                            moved(0, "unpaid", "active")},
                           expect("'status': 'active', 'doubt': null"));
        VERIFY_EVERY_ORDER({moved(5, "unpaid", "active"), moved(5, "active", "past_due")},
                           expect("'status': 'grace', 'has_access': true, 'doubt': null"));
    }

    void aCircleEndsWhereItBegan() {
        VERIFY_EVERY_ORDER({created("active"), moved(5, "active", "past_due"), moved(5, "past_due", "active")},
                           expect("'status': 'active', 'doubt': null"));
        VERIFY_EVERY_ORDER({created("past_due"), moved(5, "active", "past_due"), moved(5, "past_due", "active")},
                           expect("'status': 'grace', 'doubt': null"));
    }

    void aTieWithoutAChainIsADoubt() {
        VERIFY_EVERY_ORDER({moved(5, "active", "past_due"), moved(5, "past_due", "active")}, expect("'doubt': 'tie'"));
    }

    void aPlanChangeBeatsAReminder() {
        const auto basic = withItems({item("si_1", "prod_basic")});
        VERIFY_EVERY_ORDER(
            {eventOf("customer.subscription.trial_will_end", 0, subscription("sub_1", "trialing", basic)),
             eventOf("customer.subscription.updated", 0,
                     subscription("sub_1", "trialing", withItems({item("si_1", "prod_a")})), basic)},
            expect("'items': [{'product': 'prod_a'}], 'doubt': null"));
    }

    void anEndedSubscriptionNeverReopens() {
        const auto ended = subscription("sub_1", "canceled", {{"ended_at", start() + 50}});
        VERIFY_EVERY_ORDER(
            {created("active"), eventOf("customer.subscription.deleted", 50, ended),
             eventOf("customer.subscription.updated", 55, ended), updated(60, {})},
            expect("'status': 'ended', 'has_access': false, 'renews': false, 'ends_at': " + timeAfter(50),
                   "'subscription.ended': 1"));
    }

    void aTruncatedListDeletesNothingAndACompleteOneReplaces() {
        const auto all = created("active", withItems({item("si_a", "a"), item("si_b", "b"), item("si_c", "c")}));
        const auto some = updated(9, withItems({item("si_a", "z")}, true));
        VERIFY_EVERY_ORDER(
            {all, some},
            expect(
                "'items': [{'product': 'z'}, {'id': 'si_b'}, {'id': 'si_c'}], 'amount': 2700, 'doubt': 'truncated_items'"));
        VERIFY_EVERY_ORDER({all, some, updated(20, withItems({item("si_b", "b")}))},
                           expect("'items': [{'id': 'si_b'}], 'amount': 900, 'doubt': null"));
    }

    void whatIsNotStatedIsKept() {
        VERIFY_EVERY_ORDER({created("active", {{"description", "Club"}}),
                            updated(9, withItems({item("si_1", "prod_basic", nullptr)}))},
                           expect("'amount': 900, 'currency': 'USD', 'name': 'Club'"));
        VERIFY_EVERY_ORDER({created("active", withItems({}))}, expect("'name': 'sub_1'"));
    }

    void turningRenewalOffOnlyClearsRenews() {
        VERIFY_EVERY_ORDER({created("active"), updated(9, {{"cancel_at_period_end", true}})},
                           expect("'status': 'active', 'renews': false, 'has_access': true"));
    }

    void accessEndsWithThePeriod() {
        VERIFY_EVERY_ORDER({created("active", withItems({item("si_1", "a", 900, -31 * day)}))},
                           expect("'status': 'active', 'has_access': false"));
    }

    void thePeriodMayStandOnTheSubscription() {
        const json::object older{
            {"current_period_start", start()},
            {"current_period_end", start() + day},
            {"items",
             listOf({json::object{
                 {"id", "si_1"}, {"quantity", 3}, {"plan", json::object{{"amount", 500}, {"product", "a"}}}}})}};
        VERIFY_EVERY_ORDER({olderEvent("customer.subscription.created", 0, subscription("sub_1", "active", older))},
                           expect("'amount': 1500, 'ends_at': " + timeAfter(day)));
    }

    void eachChangeHasItsMessage() {
        Books books;
        const auto said = [&](const json::object& payload) {
            std::string types;
            for (const Message& message : books.take(payload).messages)
                types += message.type;
            return types;
        };
        const auto next = withItems({item("si_1", "prod_basic", 900, 30 * day)});
        QCOMPARE(said(created("incomplete")), "");
        QCOMPARE(said(moved(1, "incomplete", "active")), "subscription.started");
        QCOMPARE(said(moved(2, "active", "past_due")), "subscription.grace");
        QCOMPARE(said(moved(3, "past_due", "unpaid")), "subscription.on_hold");
        QCOMPARE(said(moved(4, "unpaid", "active")), "subscription.resumed");
        QCOMPARE(said(updated(5, next)), "subscription.renewed");
        QCOMPARE(said(updated(6, with(next, {{"description", "Club"}}))), "subscription.changed");
        QCOMPARE(said(updated(7, with(next, {{"cancel_at_period_end", true}}))), "subscription.cancellation_scheduled");
        QCOMPARE(said(updated(1, {{"trial_end", start()}})), "");
    }

    void aBackdatedStartIsNews() {
        Books books;
        books.circumstances.newsSince = fromSeconds(start() - day);
        QCOMPARE(books.take(created("active", {{"start_date", start() - 10 * day}})).messages.at(0).type,
                 "subscription.started");
    }

    void anUndatedObjectNeitherReopensNorGoesBack() {
        Books books;
        books.take(updated(5, withItems({item("si_1", "prod_basic", 900, 30 * day)})));
        QCOMPARE(books.take(subscription("sub_1", "past_due")).verdict, Verdict::Stale);
        VERIFY_JSON(books.toJson(),
                    expect("'status': 'active', 'doubt': 'undated', 'ends_at': " + timeAfter(60 * day)));

        Books imported;
        imported.take(subscription("sub_1", "canceled"));
        imported.take(subscription("sub_1", "active"));
        VERIFY_JSON(imported.toJson(), expect("'status': 'ended'"));
    }

    void theStateDoesNotGrowWithTheHistory() {
        Books books;
        std::size_t early = 0;
        for (int index = 0; index < 600; ++index) {
            const auto size =
                encodeAggregate(
                    books.take(updated(index / 100, {{"description", std::to_string(1000 + index)}})).aggregate)
                    .size();
            early = index < 200 ? std::max(early, size) : early;
            QVERIFY(size <= early + 40);
        }
    }
};

QTEST_GUILESS_MAIN(SubscriptionsTest)
#include "subscriptions_test.moc"
