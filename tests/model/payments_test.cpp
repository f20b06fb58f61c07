#include "tests/support/every_order.h"
#include "tests/support/ledger.h"
#include "tests/support/stripe_events.h"

using namespace paydesk;
using namespace paydesk::test;

namespace {

json::object declined() {
    return intent("pi_1", "requires_payment_method", {{"last_payment_error", json::object{{"message", "No funds."}}}});
}

json::object refunded(std::int64_t total) {
    return charge("ch_1", "pi_1", {{"amount_refunded", total}});
}

} // namespace

class PaymentsTest : public QObject {
    Q_OBJECT

private slots:
    void threeStepsInOneSecondEndCaptured() {
        VERIFY_EVERY_ORDER(
            {eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method")),
             eventOf("payment_intent.processing", 0, intent("pi_1", "processing")), capture("pi_1")},
            "{'payment': {'pi_1': {'status': 'captured', 'amount': 10000, 'currency': 'USD', 'amount_refunded': 0, 'live': true, 'doubt': null}},"
            "'messages': {'payment.captured': 1}}");
    }

    void aDeclinedPaymentCanStillSucceed() {
        VERIFY_EVERY_ORDER({eventOf("payment_intent.payment_failed", 0, declined()), capture("pi_1", 60)},
                           "{'payment': {'pi_1': {'status': 'captured', 'failure': null, 'last_event_at': " +
                               timeAfter(60) + "}}, 'messages': {'payment.captured': 1}}");
    }

    void aNewTryFollowsADecline() {
        VERIFY_EVERY_ORDER({eventOf("charge.failed", 0, charge("ch_1", "pi_1", {{"status", "failed"}})),
                            eventOf("payment_intent.payment_failed", 0, declined()),
                            eventOf("payment_intent.requires_action", 30, intent("pi_1", "requires_action")),
                            eventOf("charge.updated", 40, charge("ch_1", "pi_1", {{"status", "failed"}}))},
                           "{'payment': {'pi_1': {'status': 'requires_action', 'amount_captured': 0}}}");
    }

    void aDeclineAndATryInOneSecondAreADoubt() {
        VERIFY_EVERY_ORDER({eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method")),
                            eventOf("payment_intent.payment_failed", 0, declined()),
                            eventOf("payment_intent.requires_action", 0, intent("pi_1", "requires_action"))},
                           "{'payment': {'pi_1': {'status': 'failed', 'failure': 'No funds.', 'doubt': 'tie'}}}");
    }

    void aCaptureStandsAgainstAnythingLater() {
        VERIFY_EVERY_ORDER({capture("pi_1"), eventOf("payment_intent.payment_failed", 5, declined()),
                            eventOf("payment_intent.canceled", 9, intent("pi_1", "canceled"))},
                           "{'payment': {'pi_1': {'status': 'captured', 'amount_captured': 10000}}}");
    }

    void aCancelledIntentNeverReopens() {
        VERIFY_EVERY_ORDER({eventOf("payment_intent.canceled", 0, intent("pi_1", "canceled")),
                            eventOf("payment_intent.processing", 9, intent("pi_1", "processing"))},
                           "{'payment': {'pi_1': {'status': 'canceled'}}, 'messages': {'payment.canceled': 1}}");
    }

    void aHoldIsNoCapture() {
        const json::object session{{"id", "cs_1"},
                                   {"object", "checkout.session"},
                                   {"status", "complete"},
                                   {"payment_status", "unpaid"},
                                   {"payment_intent", "pi_1"}};
        VERIFY_EVERY_ORDER(
            {eventOf("charge.succeeded", 0, charge("ch_1", "pi_1", {{"captured", false}, {"amount_captured", 0}})),
             eventOf("payment_intent.amount_capturable_updated", 0, intent("pi_1", "requires_capture")),
             eventOf("checkout.session.completed", 2, session)},
            "{'payment': {'pi_1': {'status': 'authorized'}}, 'messages': {'payment.captured': null, 'payment.authorized': 1}}");
    }

    void theReleasedPartOfACaptureIsNoRefund() {
        const auto partly = charge("ch_1", "pi_1", {{"amount_captured", 4000}, {"amount_refunded", 6000}});
        VERIFY_EVERY_ORDER(
            {olderEvent("charge.captured", 0, partly), olderEvent("charge.refunded", 0, partly),
             olderEvent("payment_intent.succeeded", 0, intent("pi_1", "succeeded", {{"amount_received", 4000}})),
             olderEvent("refund.created", 0, refund("re_1", "pi_1", 6000))},
            "{'payment': {'pi_1': {'status': 'captured', 'amount': 10000, 'amount_captured': 4000, 'amount_refunded': 0}}, 'refund': {'re_1': null},"
            "'messages': {'payment.captured': 1, 'payment.refunded': null, 'refund.succeeded': null}}");
    }

    void aRefundAfterAPartialCaptureCountsAlone() {
        const auto total = [](int amount) {
            return charge("ch_1", "pi_1", {{"amount_captured", 8000}, {"amount_refunded", amount}});
        };
        VERIFY_EVERY_ORDER(
            {olderEvent("charge.captured", 0, total(2000)), olderEvent("charge.refunded", 50, total(5000)),
             olderEvent("refund.created", 50, refund("re_2", "pi_1", 3000))},
            "{'payment': {'pi_1': {'status': 'captured', 'amount_refunded': 3000}}, 'messages': {'refund.succeeded': 1}}");
    }

    void aCancelledHoldIsNoRefund() {
        const auto released =
            charge("ch_1", "pi_1", {{"captured", false}, {"amount_captured", 0}, {"amount_refunded", 10000}});
        VERIFY_EVERY_ORDER(
            {olderEvent("charge.refunded", 9, released), olderEvent("refund.created", 9, refund("re_1", "pi_1", 10000)),
             olderEvent("payment_intent.canceled", 9, intent("pi_1", "canceled"))},
            "{'payment': {'pi_1': {'status': 'canceled', 'amount_refunded': 0}}, 'refund': {'re_1': null},"
            "'messages': {'payment.refunded': null, 'refund.succeeded': null}}");
    }

    void checkoutChargeAndIntentAreOnePayment() {
        const json::object session{{"id", "cs_1"},
                                   {"object", "checkout.session"},
                                   {"payment_status", "paid"},
                                   {"payment_intent", "pi_1"},
                                   {"amount_total", 10000},
                                   {"currency", "usd"},
                                   {"client_reference_id", "A-7"},
                                   {"customer_details", json::object{{"name", "Zoë"}}}};
        VERIFY_EVERY_ORDER(
            {eventOf("charge.succeeded", 0, charge("ch_1", "pi_1")), capture("pi_1"),
             eventOf("checkout.session.completed", 1, session)},
            "{'payment': {'pi_1': {'status': 'captured', 'amount_captured': 10000, 'order': 'A-7', 'customer_name': 'Zoë'}, 'ch_1': null},"
            "'messages': {'payment.captured': 1}}");
    }

    void aPaymentKnownOnlyFromARefundIsPending() {
        VERIFY_EVERY_ORDER({eventOf("refund.created", 9, refund("re_1", "pi_1", 500))},
                           "{'payment': {'pi_1': {'status': 'pending', 'amount': null}}}");
    }

    void aFullRefundMayComeFirst() {
        VERIFY_EVERY_ORDER(
            {capture("pi_1"), eventOf("refund.created", 9, refund("re_1", "pi_1", 10000))},
            "{'payment': {'pi_1': {'status': 'refunded', 'amount_refunded': 10000}},"
            "'refund': {'re_1': {'status': 'succeeded', 'payment': 'pi_1', 'live': true}}, 'messages': {'payment.refunded': 1}}");
    }

    void partialRefundsInOneSecondCountOnceEach() {
        VERIFY_EVERY_ORDER(
            {eventOf("refund.created", 5, refund("re_a", "pi_1", 3000)), eventOf("charge.refunded", 5, refunded(3000)),
             eventOf("refund.created", 5, refund("re_b", "pi_1", 2000)), eventOf("charge.refunded", 5, refunded(5000))},
            "{'payment': {'pi_1': {'status': 'captured', 'amount_refunded': 5000, 'doubt': null}}, 'messages': {'refund.succeeded': 2}}");
    }

    void aFailedRefundNoLongerCounts() {
        VERIFY_EVERY_ORDER(
            {eventOf("refund.created", 5, refund("re_1", "pi_1", 10000)),
             eventOf("charge.refunded", 5, refunded(10000)),
             eventOf("refund.failed", 900, refund("re_1", "pi_1", 10000, "failed"))},
            "{'payment': {'pi_1': {'status': 'captured', 'amount_refunded': 0}}, 'refund': {'re_1': {'status': 'failed'}}}");
    }

    void aTotalAfterAFailureIsNotReducedAgain() {
        VERIFY_EVERY_ORDER({eventOf("charge.refunded", 5, refunded(6000)),
                            eventOf("refund.failed", 900, refund("re_1", "pi_1", 6000, "failed")),
                            eventOf("charge.refunded", 2000, refunded(2500))},
                           "{'payment': {'pi_1': {'amount_refunded': 2500, 'doubt': 'missing_refunds'}}}");
    }

    void aLowerTotalAloneUndoesNoRefund() {
        VERIFY_EVERY_ORDER({eventOf("charge.refunded", 5, refunded(10000)), eventOf("charge.updated", 9, refunded(0))},
                           "{'payment': {'pi_1': {'status': 'refunded'}}}");
    }

    void winningOneDisputeHidesNoOther() {
        VERIFY_EVERY_ORDER(
            {eventOf("charge.succeeded", 0, refunded(0)),
             eventOf("charge.dispute.created", 10, dispute("du_a", "pi_1", "needs_response", {{"amount", 4000}})),
             eventOf("charge.dispute.created", 20, dispute("du_b", "pi_1", "needs_response", {{"amount", 6000}})),
             eventOf("charge.dispute.closed", 30, dispute("du_a", "pi_1", "won", {{"amount", 4000}}))},
            "{'payment': {'pi_1': {'status': 'disputed', 'amount_disputed': 6000}}, 'dispute': {'du_a': {'status': 'won'},"
            "'du_b': {'status': 'open', 'payment': 'pi_1', 'respond_by': " +
                timeAfter(7 * day) + "}}, 'messages': {'payment.captured': 1}}");
    }

    void aLostDisputeSurvivesALateSuccess() {
        VERIFY_EVERY_ORDER(
            {eventOf("charge.succeeded", 0, refunded(0)),
             eventOf("charge.dispute.created", 9, dispute("du_1", "pi_1", "needs_response")),
             eventOf("charge.dispute.closed", 30,
                     dispute("du_1", "pi_1", "lost", {{"evidence_details", json::object{{"due_by", 0}}}}))},
            "{'payment': {'pi_1': {'status': 'charged_back'}}, 'dispute': {'du_1': {'status': 'lost', 'respond_by': null}}}");
    }

    void aWonDisputeUndoesNoRefund() {
        VERIFY_EVERY_ORDER({eventOf("charge.refunded", 0, refunded(10000)),
                            eventOf("charge.dispute.created", 10, dispute("du_1", "pi_1", "needs_response")),
                            eventOf("charge.dispute.closed", 20, dispute("du_1", "pi_1", "won"))},
                           "{'payment': {'pi_1': {'status': 'refunded', 'amount_refunded': 10000}}}");
    }

    void anInquiryMovesNoMoney() {
        VERIFY_EVERY_ORDER(
            {capture("pi_1"), eventOf("charge.dispute.created", 10, dispute("du_1", "pi_1", "warning_needs_response"))},
            "{'payment': {'pi_1': {'status': 'captured', 'amount_disputed': 0}}, 'dispute': {'du_1': {'status': 'inquiry'}}}");
    }

    void amountsBecomeIsoMinorUnits() {
        const auto paid = [](const char* currency, int amount) {
            return eventOf("payment_intent.succeeded", 0,
                           intent(currency, "succeeded", {{"currency", currency}, {"amount", amount}}));
        };
        VERIFY_EVERY_ORDER(
            {paid("jpy", 9899), paid("ugx", 380000), paid("kwd", 5120), paid("mga", 70)},
            "{'payment': {'jpy': {'amount': 9899}, 'ugx': {'amount': 3800}, 'kwd': {'amount': 5120}, 'mga': {'amount': 7000}}}");
    }

    void aRenewalIsAPaymentOfItsSubscription() {
        const std::string expected =
            "{'payment': {'pi_1': {'status': 'captured', 'subscription': 'sub_1', 'invoice': 'in_1', 'customer': 'cus_1', 'doubt': null,"
            "'items': [{'product': 'prod_basic', 'amount': 10000}]}, 'in_1': null}, 'messages': {'payment.captured': 1}}";
        VERIFY_EVERY_ORDER({capture("pi_1"), eventOf("invoice.paid", 1, invoice("in_1", "sub_1")),
                            eventOf("invoice_payment.paid", 1, invoicePayment("in_1", "pi_1"))},
                           expected);
        VERIFY_EVERY_ORDER(
            {olderEvent("payment_intent.succeeded", 0, intent("pi_1", "succeeded", {{"invoice", "in_1"}})),
             olderEvent(
                 "invoice.paid", 1,
                 invoice("in_1", "", {{"parent", nullptr}, {"subscription", "sub_1"}, {"payment_intent", "pi_1"}}))},
            expected);
    }

    void anInvoicePaidOutOfBandCapturesNothing() {
        VERIFY_EVERY_ORDER(
            {olderEvent("invoice.paid", 1,
                        invoice("in_1", "sub_1", {{"payment_intent", "pi_1"}, {"paid_out_of_band", true}}))},
            "{'payment': {'pi_1': {'amount_captured': 0}}, 'messages': {'payment.captured': null}}");
    }

    void anUnknownEventChangesNothing() {
        VERIFY_EVERY_ORDER({eventOf("payment_intent.something_new", 0, intent("pi_1", "succeeded"))},
                           "{'payment': {'pi_1': null}}");
    }

    void anUndatedObjectComesJustAfterTheNewestDatedOne() {
        Books books;
        books.take(eventOf("payment_intent.payment_failed", 10, declined()));
        books.take(intent("pi_1", "requires_action"));
        VERIFY_JSON(books.toJson(), "{'payment': {'pi_1': {'status': 'requires_action', 'doubt': 'undated'}}}");
        books.take(eventOf("payment_intent.processing", 11, intent("pi_1", "processing")));
        VERIFY_JSON(books.toJson(), "{'payment': {'pi_1': {'status': 'pending', 'doubt': null}}}");
    }

    void anUndatedObjectUndoesNoRefund() {
        Books books;
        books.take(eventOf("charge.refunded", 5, refunded(10000)));
        books.take(eventOf("refund.created", 5, refund("re_1", "pi_1", 10000)));
        books.take(refunded(0));
        QCOMPARE(books.take(refund("re_1", "pi_1", 10000, "failed")).verdict, Verdict::Stale);
        VERIFY_JSON(
            books.toJson(),
            "{'payment': {'pi_1': {'status': 'refunded', 'doubt': 'undated'}}, 'refund': {'re_1': {'status': 'succeeded'}}}");
    }

    void anOlderFactOnlyFillsGapsAndAnnouncesNothing() {
        Books books;
        books.take(capture("pi_1", 10));
        const Decision late =
            books.take(eventOf("payment_intent.created", 0,
                               intent("pi_1", "requires_payment_method", {{"amount", 1}, {"customer", "cus_1"}})));
        QCOMPARE(late.verdict, Verdict::Applied);
        QVERIFY(late.messages.empty());
        VERIFY_JSON(books.toJson(), "{'payment': {'pi_1': {'amount': 10000, 'customer': 'cus_1'}}}");
    }

    void aRefundTodayDoesNotMakeAnOldCaptureNews() {
        Books books;
        books.circumstances.newsSince = fromSeconds(start() + 100);
        books.take(eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method")));
        books.take(eventOf("refund.created", 500, refund("re_1", "pi_1", 100)));
        books.take(eventOf("charge.refunded", 500, refunded(100)));
        books.take(capture("pi_1"));
        QVERIFY(!books.toJson().at("messages").as_object().contains("payment.captured"));
    }

    void aCaptureIsAnnouncedWithTheAmountThatWasCharged() {
        Books books;
        books.take(eventOf("payment_intent.created", 0, intent("pi_1", "requires_payment_method", {{"amount", 1000}})));
        QCOMPARE(books.take(eventOf("charge.succeeded", 9, charge("ch_1", "pi_1"))).messages.at(0).record.amount,
                 10000);
    }

    void aLaterRefundOfTheReleasedSizeIsARefund() {
        VERIFY_EVERY_ORDER(
            {olderEvent("payment_intent.succeeded", 0, intent("pi_1", "succeeded", {{"amount_received", 5000}})),
             olderEvent("refund.created", 99, with(refund("re_1", "pi_1", 5000), {{"created", start() + 99}}))},
            "{'payment': {'pi_1': {'status': 'refunded'}}, 'messages': {'refund.succeeded': 1}}");
    }

    void aRefundSucceedsOnce() {
        Books books;
        for (const json::object& payload :
             {eventOf("refund.created", 5, refund("re_1", "pi_1", 100)), refund("re_1", "pi_1", 100, "pending"),
              eventOf("refund.updated", 7, refund("re_1", "pi_1", 100, "requires_action")),
              eventOf("refund.updated", 9, refund("re_1", "pi_1", 100))})
            books.take(payload);
        VERIFY_JSON(books.toJson(), "{'messages': {'refund.succeeded': 1}}");
    }

    void historyIsNotNews() {
        Books books;
        books.circumstances.newsSince = fromSeconds(start() + 100);
        QVERIFY(books.take(capture("pi_old", 99)).messages.empty());
        QVERIFY(books.take(eventOf("charge.succeeded", 101, charge("ch_old", "pi_old"))).messages.empty());
        // Today's refund of an old payment is news, but its capture is not.
        const auto messages = books.take(eventOf("charge.refunded", 500, refunded(100))).messages;
        QCOMPARE(messages.size(), 1);
        QCOMPARE(messages.front().type, "payment.changed");
        QCOMPARE(books.take(capture("pi_slow", 100)).messages.at(0).type, "payment.captured");
    }
};

QTEST_GUILESS_MAIN(PaymentsTest)
#include "payments_test.moc"
