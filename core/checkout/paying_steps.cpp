#include "core/base/clock.h"
#include "core/checkout/turn.h"
#include "core/model/lang.h"

#include <algorithm>

namespace paydesk::checkout {
namespace {

/// Stripe keeps a key for at least twice as long.
constexpr Duration keyIsSafeFor = 12h;
/// Stripe may finish a request that failed there much later.
constexpr Duration outcomeIsOpenFor = 24h;
constexpr Duration clockSlack = 10min;

void adopt(Turn& turn, const stripe::Object& intent, Instant askedAt) {
    turn.record(intent, askedAt, {{intent.id(), Provider::Stripe, Kind::Payment}, 0});
    turn.saga.payment = intent.id();
    turn.saga.form.clear();
    turn.moveTo(SagaStep::AwaitCapture, Lang::tr("Stripe made the payment's intent."));
}

/// Asks Stripe whether a request whose answer never came made an intent.
bool findAndAdopt(Turn& turn) {
    const Saga& saga = turn.saga;
    const Instant askedAt = systemNow();
    const auto intent = turn.tools.stripe.findIntent(saga.id, saga.firstSentAt.value() - clockSlack,
                                                     saga.lastSentAt.value() + clockSlack);
    if (intent)
        adopt(turn, *intent, askedAt);
    return intent.has_value();
}

void send(Turn& turn) {
    const Saga& saga = turn.saga;
    stripe::CheckoutApi& api = turn.tools.stripe;
    const bool wasSent = turn.markSent();
    const std::int64_t callsBefore = api.callsMade();
    try {
        const stripe::Object intent = api.createIntent(saga.form, saga.idempotencyKey);
        // Stripe repeats its first answer, which is as old as the first request.
        adopt(turn, intent, saga.firstSentAt.value());
        turn.fresh = wasSent ? std::nullopt : std::optional(intent);
    } catch (const ApiError& error) {
        const bool isOnlyTry = !wasSent && api.callsMade() == callsBefore + 1;
        const bool isRefused =
            error.trouble() == ApiTrouble::Refused || (error.trouble() == ApiTrouble::BadKey && isOnlyTry);
        if ((isRefused ? !isOnlyTry : wasSent) && findAndAdopt(turn))
            return;
        if (!isRefused)
            throw;
        turn.saga.isOurFault = error.trouble() == ApiTrouble::BadKey;
        turn.end(SagaStatus::Failed, Lang::tr("{}. Nothing was charged.", error.what()));
    }
}

bool hasMoneyMoved(Status status) {
    return isOneOf(status, Status::Captured, Status::Disputed, Status::ChargedBack, Status::Refunded);
}

} // namespace

void charge(Turn& turn) {
    const Saga& saga = turn.saga;
    if (turn.now < saga.createdAt + std::min(turn.tools.settings.abandonAfter, keyIsSafeFor))
        send(turn);
    else if (saga.firstSentAt && findAndAdopt(turn))
        return;
    else if (saga.lastSentAt && turn.now < *saga.lastSentAt + outcomeIsOpenFor)
        turn.wait(15min, Lang::tr("Stripe shows no such payment so far. It will not be sent again, only looked for."));
    else
        turn.end(SagaStatus::Failed, Lang::tr("Stripe has no such payment. Nothing was charged."));
}

void awaitCapture(Turn& turn) {
    const Saga& saga = turn.saga;
    // Nothing has arrived since the last look, and a webhook may have been lost.
    if (saga.seenVersion == turn.payment().version)
        turn.refresh();
    const Record payment = turn.payment();
    const Duration left = saga.createdAt + turn.tools.settings.abandonAfter - turn.now;
    if (hasMoneyMoved(payment.status.value()))
        turn.moveTo(SagaStep::Fulfil, Lang::tr("The payment was captured."));
    else if (isOneOf(payment.status, Status::Failed, Status::Canceled))
        turn.moveTo(SagaStep::Cancel, payment.status == Status::Failed ? Lang::tr("The payment was declined.")
                                                                       : Lang::tr("The payment was cancelled."));
    else if (left <= 0s)
        turn.moveTo(SagaStep::Cancel, Lang::tr("The payment was not finished in time."));
    else
        turn.wait(std::min(left, std::clamp<Duration>(turn.now - saga.createdAt, 30s, 15min)),
                  Lang::tr("It waits for the customer to finish paying."), payment.version);
}

void cancel(Turn& turn) {
    const auto canBeCancelled = [](const stripe::Object& intent) {
        return !intent.isProcessing() && !isOneOf(intent.paymentStatus(), Status::Captured, Status::Canceled);
    };
    stripe::Object intent = turn.refresh();
    if (canBeCancelled(intent)) {
        const SeenVersion seen{turn.saga.paymentKey(), turn.payment().version};
        const Instant askedAt = systemNow();
        try {
            intent = turn.tools.stripe.cancelIntent(intent.id());
            turn.record(intent, askedAt, seen);
        } catch (const ApiError& error) {
            // The browser may have got there first.
            if (error.trouble() != ApiTrouble::Refused || canBeCancelled(intent = turn.refresh()))
                throw;
        }
    }
    if (intent.paymentStatus() == Status::Captured)
        turn.moveTo(SagaStep::Fulfil, Lang::tr("The customer paid after all."));
    else if (intent.paymentStatus() == Status::Canceled)
        turn.end(SagaStatus::Canceled, Lang::tr("Stripe confirmed that the payment is cancelled."));
    else
        turn.wait(1h, Lang::tr("It waits for the customer's bank, which may take days."), turn.payment().version);
}

} // namespace paydesk::checkout
