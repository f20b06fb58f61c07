#pragma once

#include "core/database/connection.h"
#include "core/listing/listing.h"

namespace paydesk {

// A saga is a checkout or an operator's refund. The structs here are stored by `codec`: add members only at the end.

enum class SagaKind : std::uint8_t { Checkout, Refund };
constexpr auto namesOf(SagaKind /*tag*/) {
    return names("checkout", "refund");
}

enum class SagaStep : std::uint8_t { Charge, AwaitCapture, Fulfil, Cancel, Refund };
constexpr auto namesOf(SagaStep /*tag*/) {
    return names("charge", "await_capture", "fulfil", "cancel", "refund");
}

/// All but the first two are ends.
enum class SagaStatus : std::uint8_t { Running, Stuck, Fulfilled, Paid, Canceled, Refunded, Failed };
constexpr auto namesOf(SagaStatus /*tag*/) {
    return names("running", "stuck", "fulfilled", "paid", "canceled", "refunded", "failed");
}

struct SagaEntry {
    Instant at;
    SagaStep step{};
    std::string text;

    bool operator==(const SagaEntry&) const = default;
};

struct Saga {
    std::string id;
    SagaKind kind{};
    SagaStatus status{};
    SagaStep step{};
    Instant createdAt;
    std::string actor;
    Money amount;
    std::optional<std::string> payment;
    std::optional<std::string> order;
    std::string note; ///< Why it waits, is stuck, or ended as it did.
    std::vector<SagaEntry> log;
    std::optional<Instant> dueAt; ///< When a worker next takes it, unless its payment changes first.

    std::string idempotencyKey;
    std::string fingerprint; ///< Of the request that began it.
    std::string form;        ///< What Stripe is sent, kept until it has answered so that each try is the same.
    bool needsFulfilment = false;
    /// Stored before this step's first request leaves. From then on its outcome may be unknown.
    std::optional<Instant> firstSentAt;
    std::optional<Instant> lastSentAt;
    std::optional<std::int64_t> seenVersion; ///< Of the payment, while it waits for that to change.
    std::optional<std::string> refund;
    std::int64_t refundRound = 0; ///< A refund that failed is tried again under a new key.
    std::int64_t failures = 0;
    bool isOurFault = false;           ///< It failed for Paydesk's credentials, not for what was asked.
    std::size_t entriesInTimeline = 0; ///< How much of the log its payment's timeline has.
    MinorUnits refundedBefore = 0;     ///< Of the payment, as the operator saw it.

    bool hasEnded() const { return !isOneOf(status, SagaStatus::Running, SagaStatus::Stuck); }
    RecordKey paymentKey() const { return {payment.value(), Provider::Stripe, Kind::Payment}; }
    bool operator==(const Saga&) const = default;
};

std::optional<Saga> loadSaga(Connection& database, const std::string& id);
/// By the `cursor.number` of its row in `sagaListing`.
std::optional<Saga> loadSaga(Connection& database, std::int64_t number);
std::vector<Saga> sagasOfPayment(Connection& database, const std::string& payment);

/// Checkouts and refunds.
const Listing& sagaListing();

} // namespace paydesk
