#pragma once

#include "core/checkout/turn.h"

#include <variant>

namespace paydesk::checkout {

// These two throw `InputError`, naming the cause.
std::string readKey(std::string_view header);
stripe::Order readOrder(std::string_view body);

/// The key was first used with another order.
class KeyReused : public std::exception {};

/// Stripe has been asked, and whether it made a payment is not known yet.
struct UnknownPayment {};
struct NoPayment {
    std::string why;
    bool isOurFault = false;
};
struct OpenPayment {
    Status status{};
    stripe::Handoff handoff;
};
/// It has no field for a secret, so none can go out. Also for an open payment that may just have ended.
struct FinalPayment {
    Status status{};
};

struct CheckoutAnswer {
    std::string id;
    SagaStatus state{};
    std::optional<std::string> paymentId;
    std::variant<UnknownPayment, NoPayment, OpenPayment, FinalPayment> payment;
};

json::object toJson(const CheckoutAnswer& answer);

/// The synchronous side of checkouts, for one thread. Both calls throw `ApiError` if the payment is open and its
/// secret cannot be fetched.
class Checkouts {
public:
    Checkouts(Connection& database, const SagaContext& context) : tools_(database, context) {}

    /// Throws `KeyReused`.
    CheckoutAnswer begin(const std::string& idempotencyKey, const stripe::Order& order);
    std::optional<CheckoutAnswer> find(const std::string& id);

private:
    CheckoutAnswer present(const Saga& saga, std::optional<stripe::Object> intent);

    SagaTools tools_;
};

} // namespace paydesk::checkout
