#include "core/checkout/refunds.h"

#include "core/base/errors.h"
#include "core/checkout/saga_store.h"
#include "core/model/lang.h"
#include "core/providers/stripe/checkout_api.h"
#include "core/recording/conflicts.h"
#include "core/recording/detail.h"
#include "core/recording/record_rows.h"

#include <QRandomGenerator>
#include <algorithm>

namespace paydesk {
namespace {

std::string hindranceTo(Connection& database, const Record& payment) {
    const auto balance = balanceOf(payment);
    if (payment.key.provider != Provider::Stripe)
        return std::string(whoRefunds(payment.key.provider));
    if (!balance || balance->captured.minor == 0)
        return Lang::tr("No money has been taken, so there is nothing to refund.");
    if (balance->refunded >= balance->captured)
        return Lang::tr("It has been refunded in full.");
    if (payment.status == Status::ChargedBack && balance->net.minor <= 0)
        return Lang::tr("The customer's bank has taken the money back already.");
    const auto underWay = refundUnderWay(database, payment.key);
    return underWay ? Lang::tr("A refund of {} is under way, as {}.", formatMoney(underWay->amount), underWay->id) : "";
}

void requireWithin(MinorUnits amount, Money left) {
    if (amount < 1 || amount > left.minor)
        throw InputError(Lang::tr("the amount must be above zero and at most {}", formatMoney(left)));
    stripe::requireChargeable({amount, left.currency});
}

} // namespace

RefundOffer offerRefund(Connection& database, const RecordKey& payment) {
    const auto detail = payment.kind == Kind::Payment ? loadDetail(database, payment, 0) : std::nullopt;
    if (!detail)
        throw InputError(Lang::tr("there is no payment {}", payment.id));
    RefundOffer offer{.payment = detail->record, .hindrance = hindranceTo(database, detail->record)};
    if (!offer.hindrance.empty())
        return offer;
    const Balance balance = detail->balance.value();
    offer.left = offer.payment.status == Status::ChargedBack
                     ? balance.net
                     : Money{balance.captured.minor - balance.refunded.minor, balance.net.currency};
    for (const Record& linked : detail->linked) {
        if (isOneOf(linked.status, Status::Open, Status::UnderReview))
            offer.warnings.emplace_back(Lang::tr(
                "A dispute is open, and the bank has taken the money already. A refund now could pay the customer twice."));
        else if (linked.status == Status::Inquiry)
            offer.warnings.emplace_back(
                Lang::tr("An inquiry is open. A full refund usually closes it; a partial one does not."));
        else if (linked.key.kind == Kind::Subscription && linked.renews == true)
            offer.warnings.emplace_back(Lang::tr("A refund does not cancel the subscription, which will renew."));
    }
    return offer;
}

std::optional<Saga> refundUnderWay(Connection& database, const RecordKey& payment) {
    for (Saga& saga :
         payment.provider == Provider::Stripe ? sagasOfPayment(database, payment.id) : std::vector<Saga>{}) {
        if (!saga.hasEnded() && saga.step == SagaStep::Refund && !saga.refund &&
            (saga.status == SagaStatus::Running || saga.firstSentAt))
            return std::move(saga);
    }
    return std::nullopt;
}

std::string whoRefunds(Provider provider) {
    return std::array{
        Lang::tr("An operator can refund a Stripe payment here."),
        Lang::tr("Only Apple can refund an App Store purchase: the customer asks at reportaproblem.apple.com."),
        Lang::tr(
            "A Google Play purchase is refunded in the Play Console, under Order management, or by Google if the customer asks.")}
        .at(static_cast<std::size_t>(provider));
}

MinorUnits parseRefundAmount(std::string_view text, Money left) {
    const auto face = FaceValue::parse(text);
    const std::int64_t perMinor = FaceValue::of({1, left.currency}).thousandths;
    // "1.000" is a thousand to some and one to others.
    const std::size_t point = text.find('.');
    const bool hasTooManyDecimals =
        point != std::string_view::npos &&
        text.find_last_of("0123456789") > point + static_cast<std::size_t>(std::max(left.currency.decimals(), 2));
    if (!face || face->thousandths % perMinor != 0 || hasTooManyDecimals)
        throw InputError(Lang::tr("write the amount like {}, with no separator for thousands",
                                  formatNumber({left.currency.minorPerMajor() * 25 / 2, left.currency})));
    requireWithin(face->thousandths / perMinor, left);
    return face->thousandths / perMinor;
}

std::int64_t beginRefund(Connection& database, const RecordKey& payment, std::int64_t seenVersion, MinorUnits amount,
                         const std::string& actor) {
    // The lock makes a second request wait, and then find this one under way.
    const auto version = columnOf(database, payment, "version", "{lock}");
    const RefundOffer offer = offerRefund(database, payment);
    if (version != seenVersion) {
        storeConflicts(database, std::array{Conflict{payment, seenVersion, version, Lang::tr("refund by {}", actor),
                                                     std::nullopt, ConflictOutcome::Skipped}});
        throw InputError(Lang::tr("the payment has changed since it was shown; look at it again"));
    }
    if (!offer.left)
        throw InputError(offer.hindrance.substr(0, offer.hindrance.find_last_not_of('.') + 1));
    requireWithin(amount, *offer.left);
    const Instant now = database.now();
    const Money money{amount, offer.left->currency};
    insertSaga(database,
               {.id = fmt::format("rfd_{:016x}", QRandomGenerator::system()->generate64()),
                .kind = SagaKind::Refund,
                .step = SagaStep::Refund,
                .createdAt = now,
                .actor = actor,
                .amount = money,
                .payment = payment.id,
                .order = offer.payment.order,
                .note = Lang::tr("It waits for a worker that has Stripe's api_key."),
                .log = {{now, SagaStep::Refund, Lang::tr("{} asked for a refund of {}.", actor, formatMoney(money))}},
                .dueAt = now,
                .refundedBefore = offer.payment.amountRefunded.value_or(0)});
    return database.scalar("SELECT {inserted}").value();
}

} // namespace paydesk
