#include "core/base/clock.h"
#include "core/checkout/refunds.h"
#include "core/checkout/turn.h"
#include "core/listing/json_output.h"
#include "core/model/lang.h"
#include "core/outbox/sink.h"
#include "core/recording/detail.h"

#include <fmt/format.h>

namespace paydesk::checkout {
namespace {

/// An operator's refund that no worker has sent by then is dropped, since nobody expects it any more.
constexpr Duration refundIsWantedFor = 10min;
/// Other 4xx are also what a wrong secret or address, or a call that is still running, is answered with.
constexpr int definiteRefusal = 422;

HttpReply askToFulfil(Turn& turn, const Record& payment) {
    const Saga& saga = turn.saga;
    const CheckoutSettings& settings = turn.tools.settings;
    const std::string body =
        json::serialize(json::object{{"type", "checkout.fulfil"},
                                     {"checkout", saga.id},
                                     {"order", saga.order ? json::value(*saga.order) : json::value()},
                                     {"payment", toJson(payment, turn.now)}});
    turn.markSent();
    return turn.tools.http.send(signedRequest(settings.fulfilUrl, settings.key, saga.id, "application/json", body, 20s),
                                turn.tools.stop);
}

/// An operator's refund just fails. A compensation is owed, so it sticks, and is made anew on a retry.
void giveUpRefund(Turn& turn, const std::string& why) {
    Saga& saga = turn.saga;
    saga.refund.reset();
    saga.firstSentAt = saga.lastSentAt = std::nullopt;
    ++saga.refundRound;
    if (saga.kind == SagaKind::Refund)
        turn.end(SagaStatus::Failed, Lang::tr("{}. Nothing was refunded.", why));
    else if (turn.refresh(); isOneOf(turn.payment().status, Status::Refunded, Status::ChargedBack))
        turn.end(SagaStatus::Refunded, Lang::tr("The money had been returned already."));
    else
        turn.stick(Lang::tr("{}. The customer is still owed the money.", why));
}

/// Finds the refund that an earlier request made, or makes it. False if Stripe will not.
bool makeRefund(Turn& turn) {
    Saga& saga = turn.saga;
    stripe::CheckoutApi& api = turn.tools.stripe;
    const std::string mark = fmt::format("{}-refund-{}", saga.id, saga.refundRound);
    // Someone may have given up waiting and refunded in Stripe's dashboard. The total is read before the search, so
    // that this saga's own refund is never taken for theirs.
    if (saga.kind == SagaKind::Refund && !saga.refund)
        turn.refresh();
    const Record payment = turn.payment();
    const SeenVersion seen{payment.key, payment.version};
    Instant askedAt = systemNow();
    // Looking first makes it safe even after the key has expired.
    auto made = saga.firstSentAt ? api.findRefund(seen.record.id, mark) : std::nullopt;
    if (!made && saga.kind == SagaKind::Refund && payment.amountRefunded > saga.refundedBefore) {
        giveUpRefund(turn, Lang::tr("Another refund has been made since this one was asked for"));
        return false;
    }
    if (!made) {
        const bool wasSent = turn.markSent();
        const std::int64_t callsBefore = api.callsMade();
        try {
            made = api.createRefund(seen.record.id,
                                    saga.kind == SagaKind::Refund ? std::optional(saga.amount) : std::nullopt, mark);
            askedAt = saga.firstSentAt.value();
        } catch (const ApiError& error) {
            const bool isOnlyTry = !wasSent && api.callsMade() == callsBefore + 1;
            if (error.trouble() == ApiTrouble::Outage || (!isOnlyTry && api.findRefund(seen.record.id, mark)))
                throw;
            giveUpRefund(turn, error.what());
            return false;
        }
    }
    turn.record(*made, askedAt, seen);
    saga.refund = made->id();
    return true;
}

} // namespace

void fulfil(Turn& turn) {
    Saga& saga = turn.saga;
    if (!saga.needsFulfilment)
        return turn.end(SagaStatus::Paid, Lang::tr("It is paid, and no fulfil_url was set."));
    if (turn.tools.settings.fulfilUrl.empty())
        throw ApiError(ApiTrouble::Refused, Lang::tr("This node has no fulfil_url"));
    if (refundUnderWay(turn.tools.database, saga.paymentKey()))
        return turn.wait(2s, Lang::tr("It waits for an operator's refund of the payment."));
    turn.refresh();
    const Record payment = turn.payment();
    if (payment.status == Status::Disputed)
        return turn.stick(saga.firstSentAt
                              ? Lang::tr("The payment is disputed, and whether it was fulfilled is unknown.")
                              : Lang::tr("The payment is disputed, so it has not been fulfilled."));
    if (payment.status != Status::Captured && std::exchange(saga.firstSentAt, std::nullopt))
        return turn.stick(Lang::tr(
            "The money was returned while the outcome of fulfilment was unknown. Look at the order, then retry to close this."));
    if (payment.status != Status::Captured)
        return turn.end(SagaStatus::Refunded, Lang::tr("The money was returned first, so it was not fulfilled."));

    const HttpReply reply = askToFulfil(turn, payment);
    if (reply.isSuccess())
        turn.end(SagaStatus::Fulfilled, Lang::tr("The order was fulfilled."));
    else if (reply.status == definiteRefusal)
        turn.moveTo(SagaStep::Refund, Lang::tr("Fulfilment was refused, so the payment is to be refunded."));
    else
        throw ApiError(ApiTrouble::Outage,
                       Lang::tr("Fulfilment gave no clear answer ({})",
                                reply.status == 0 ? reply.failure : fmt::format("HTTP {}", reply.status)));
}

void refund(Turn& turn) {
    const Saga& saga = turn.saga;
    if (saga.kind == SagaKind::Refund && !saga.firstSentAt && turn.now > saga.createdAt + refundIsWantedFor)
        return giveUpRefund(turn, Lang::tr("No worker with Stripe's api_key took it in time"));
    const bool hasNews = saga.refund && saga.seenVersion && saga.seenVersion != turn.payment().version;
    if (!hasNews && !makeRefund(turn))
        return;
    const std::int64_t version = turn.payment().version;
    const auto made = findRecord(turn.tools.database, {saga.refund.value(), Provider::Stripe, Kind::Refund});
    if (!made || made->status == Status::Pending)
        turn.wait(1h, Lang::tr("Stripe has accepted the refund, which is pending."), version);
    else if (made->status == Status::Succeeded)
        turn.end(SagaStatus::Refunded,
                 Lang::tr("{} was refunded, as {}.", formatMoney({made->amount.value_or(0), saga.amount.currency}),
                          made->key.id));
    else
        giveUpRefund(turn, Lang::tr("The refund {} failed", made->key.id));
}

} // namespace paydesk::checkout
