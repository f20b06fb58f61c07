#pragma once

#include "core/model/facts.h"

// Everything remembered about a record. These structs are stored by `codec`: add members only at the end.
namespace paydesk {

struct RunningTotal {
    MinorUnits total = 0;
    Stamp stamp;
};

struct Step {
    std::string id;
    StepRole role{};
    Stamp newest;
    Stated<Phase> phase;
    Stated<MinorUnits> amount;
    Stated<std::string> method;
    Stated<std::string> failure;
    std::optional<MinorUnits> captured;
    std::optional<MinorUnits> released;
    std::optional<Instant> createdAt;
    std::optional<Instant> capturedAt;
    std::optional<Instant> tiedAt;
    std::vector<RunningTotal> refundedTotals; ///< Only those that no other exceeds in both amount and time.
    Stated<CardChecks> checks;
    bool wasHeld = false;
};

/// A refund or a dispute.
struct Claim {
    Kind kind{};
    std::string id;
    Stamp newest;
    Stated<Status> status;
    Stated<MinorUnits> amount;
    Stated<Currency> currency;
    Stated<std::string> reason;
    Stated<std::string> step;
    Stated<Instant> respondBy;
    std::optional<Instant> createdAt;
    std::optional<Instant> undoneAt;
    std::optional<Instant> lastEventAt;
    std::optional<Instant> tiedAt;
    bool mayBeRelease = false;
    bool isOpened = false;
    Stated<bool> isWhole;
};

struct PaymentState {
    StatedParticulars particulars;
    ItemSet items;
    std::vector<Step> steps;   ///< By id.
    std::vector<Claim> claims; ///< By id.
    bool hasInvoice = false;
    std::optional<Instant> lastOpenAt; ///< The latest time at which it was said not to be captured yet.
};

/// One account of a subscription within the newest instant.
struct Account {
    std::int32_t rank = 0;
    std::uint64_t fingerprint = 0;
    std::optional<std::uint64_t> before;
    Terms terms;

    auto operator<=>(const Account&) const = default;
};

struct SubscriptionState {
    StatedParticulars particulars;
    ItemSet items;
    Stated<Status> status;
    Stated<MinorUnits> amount;
    Stated<bool> renews;
    Stated<Instant> activeFrom;
    Stated<Instant> trialEndsAt;
    Stated<Instant> periodStart;
    Stated<Instant> periodEnd;
    Stated<Instant> graceEndsAt;
    Stated<Instant> endedAt;
    Stated<bool> refunded;
    std::optional<Instant> finalAt;
    std::vector<Account> newest; ///< The accounts that share the moment of `status`.
    Stated<std::uint64_t> prior; ///< The fingerprint just before that moment.
    Stated<Instant> createdAt;
    std::optional<Instant> canceledAt;
};

struct CustomerState {
    StatedParticulars particulars;
};

struct InvoiceState {
    InvoiceShare share;
    std::vector<std::string> payments;
    bool isKnown = false;
    bool isPaid = false;
};

struct ClaimMemory {
    Kind kind{};
    std::string id;
    std::int64_t version = 0;
    std::optional<Status> announced;
};

/// What the facts cannot tell again, and a rebuild therefore keeps.
struct Memory {
    std::int64_t version = 0;
    bool archived = false;
    bool announcedAnything = false;
    bool announcedCapture = false; ///< For a subscription, its start.
    std::optional<Instant> announcedPeriod;
    std::vector<ClaimMemory> claims; ///< By id.
    std::optional<std::string> assignedAccount;
};

struct Aggregate {
    std::variant<std::monostate, PaymentState, SubscriptionState, CustomerState, InvoiceState> state;
    Stamp newest;
    std::optional<Instant> lastEventAt;
    std::optional<Instant> contradictedAt; ///< The newest dated time when an undated fact contradicted it.
    Memory memory;
    Stated<std::string> account;
};

/// Adds it if it is not there.
ClaimMemory& memoryOf(Memory& memory, const RecordKey& claim);

std::string encodeAggregate(const Aggregate& aggregate);
Aggregate decodeAggregate(std::string_view bytes);

/// A record and its refunds and disputes, as they follow from an aggregate.
struct View {
    Record root;
    std::vector<Record> claims; ///< By key.
};

View viewOf(const RecordKey& key, const Aggregate& aggregate);

} // namespace paydesk
