#pragma once

#include "core/providers/stripe/api.h"

namespace paydesk::stripe {

struct Order {
    Money amount;
    std::optional<std::string> customer;
    std::optional<std::string> paymentMethod; ///< With one, the intent is confirmed at once.
    std::optional<std::string> returnUrl;
    std::optional<std::string> reference;
};

/// Throws `InputError` unless Stripe could charge it.
void requireChargeable(Money amount);
/// The body that creates the order's intent, marked with the saga's id.
std::string formFor(const Order& order, const std::string& saga);

/// What lets a browser finish a payment.
struct Handoff {
    std::optional<std::string> clientSecret;
    std::optional<std::string> redirectUrl;
};

/// An intent or a refund as Stripe gave it, secrets and all.
struct Object {
    json::value json;

    std::string id() const;
    /// The bank has yet to say, and the intent cannot be cancelled meanwhile.
    bool isProcessing() const;
    /// As far as the intent alone tells.
    Status paymentStatus() const;
    Handoff handoff() const;
};

/// The calls that move money. They throw `ApiError`; with `ApiTrouble::Refused`, Stripe did nothing.
class CheckoutApi final : public Api {
public:
    /// People are waiting for these, so they do not queue behind look-ups and backfills.
    explicit CheckoutApi(StripeSettings settings) : Api(std::move(settings), 3 * backgroundRequestsPerSecond) {}

    void stopWith(const std::stop_token& stop) { stop_ = stop; }

    /// A decline gives an intent too.
    Object createIntent(const std::string& form, const std::string& idempotencyKey);
    /// The saga's intent, among those made in that time.
    std::optional<Object> findIntent(const std::string& saga, Instant from, Instant to);
    /// With its charge, which tells of refunds.
    Object getIntent(const std::string& id);
    Object cancelIntent(const std::string& id);
    /// Without an amount, of all that is left. `mark` is also the idempotency key.
    Object createRefund(const std::string& payment, const std::optional<Money>& amount, const std::string& mark);
    std::optional<Object> findRefund(const std::string& payment, const std::string& mark);

private:
    json::value post(const std::string& path, std::string form, const std::string& idempotencyKey);
    std::optional<Object> findMarked(const std::string& path, const std::string& mark);
};

} // namespace paydesk::stripe
