#pragma once

#include "core/checkout/saga.h"

namespace paydesk {

/// What an operator sees before refunding. `core/control/requests.h` files the refund.
struct RefundOffer {
    Record payment;
    std::optional<Money> left; ///< None if it cannot be refunded from here; then `hindrance` says why, and who can.
    std::string hindrance;
    std::vector<std::string> warnings;
};

/// Throws `InputError` for an unknown payment.
RefundOffer offerRefund(Connection& database, const RecordKey& payment);

/// One that Stripe may have been sent, and that the payment does not show yet.
std::optional<Saga> refundUnderWay(Connection& database, const RecordKey& payment);

/// Who can refund a payment at this provider, and where.
std::string whoRefunds(Provider provider);

/// Reads "12.50" or "12,50". Throws `InputError` unless that is from one minor unit up to `left`.
MinorUnits parseRefundAmount(std::string_view text, Money left);

/// Within the caller's transaction. Returns the saga's number, or throws `InputError` with the reason for refusing.
std::int64_t beginRefund(Connection& database, const RecordKey& payment, std::int64_t seenVersion, MinorUnits amount,
                         const std::string& actor);

} // namespace paydesk
