#pragma once

#include "core/model/instant.h"
#include "core/model/money.h"
#include "core/model/names.h"

#include <vector>

namespace paydesk {

enum class Provider : std::uint8_t { Stripe, Apple, Google };
constexpr auto namesOf(Provider /*tag*/) {
    return names("stripe", "apple", "google");
}

/// The first four are listed. Customers and invoices lend them details, and a purchase is Google's token for a
/// one-time product, under which its look-ups wait.
enum class Kind : std::uint8_t { Payment, Subscription, Refund, Dispute, Customer, Invoice, Purchase };
constexpr auto namesOf(Kind /*tag*/) {
    return names("payment", "subscription", "refund", "dispute", "customer", "invoice", "purchase");
}

enum class Status : std::uint8_t {
    Pending,
    RequiresAction,
    Authorized,
    Failed,
    Canceled,
    Captured,
    Disputed,
    ChargedBack,
    Refunded,
    Trialing,
    Active,
    Grace,
    OnHold,
    Paused,
    Ended,
    Succeeded,
    Reversed,
    Inquiry,
    Open,
    UnderReview,
    Won,
    Lost,
    Closed,
};
constexpr auto namesOf(Status /*tag*/) {
    return names("pending", "requires_action", "authorized", "failed", "canceled", "captured", "disputed",
                 "charged_back", "refunded", "trialing", "active", "grace", "on_hold", "paused", "ended", "succeeded",
                 "reversed", "inquiry", "open", "under_review", "won", "lost", "closed");
}

std::vector<Status> statusesOf(Kind kind);

/// Why a record would gain from asking its provider.
enum class Doubt : std::uint8_t {
    Tie,
    Undated,
    TruncatedItems,
    MissingRefunds,
    MissingInvoice,
    MissingPayment,
    MissingOrder
};
constexpr auto namesOf(Doubt /*tag*/) {
    return names("tie", "undated", "truncated_items", "missing_refunds", "missing_invoice", "missing_payment",
                 "missing_order");
}

/// One sentence for people.
std::string explain(Doubt doubt);

inline constexpr std::size_t longestId = 700;

struct RecordKey {
    std::string id;
    Provider provider{};
    Kind kind{};

    auto operator<=>(const RecordKey&) const = default;
};

/// "payment/stripe/pi_1"
std::string toString(const RecordKey& key);
std::optional<RecordKey> keyFromString(std::string_view text);
/// The id, unless it is a Google purchase token, which is a credential: then only its start.
std::string idForLogs(const RecordKey& key);

struct Item {
    std::string id;
    std::optional<std::string> product;
    std::optional<std::int64_t> quantity;
    std::optional<MinorUnits> amount;
    std::optional<std::string> description;

    auto operator<=>(const Item&) const = default;
};

using Items = std::vector<Item>;

/// What people and consumers see. All kinds share this shape and one table; `fieldsOf` says which members a kind
/// uses and what it calls them.
struct Record {
    RecordKey key;
    std::int64_t version = 0;
    bool archived = false;
    std::optional<Status> status; ///< Without one the record is not listed.
    std::optional<MinorUnits> amount;
    std::optional<Currency> currency;
    std::optional<bool> live;
    std::optional<Instant> createdAt;
    std::optional<Instant> lastEventAt;
    std::optional<std::string> customer;
    std::optional<std::string> customerName;
    std::optional<std::string> customerEmail;
    std::optional<std::string> parent; ///< A payment's subscription; a refund's or dispute's payment.
    std::optional<std::string> name;
    std::optional<std::string> reason;
    std::optional<MinorUnits> amountCaptured;
    std::optional<MinorUnits> amountRefunded;
    std::optional<MinorUnits> amountDisputed; ///< Held by open disputes or lost in closed ones.
    std::optional<std::string> order;
    std::optional<std::string> invoice;
    std::optional<std::string> method;
    std::optional<bool> renews;
    std::optional<Instant> trialEndsAt;
    std::optional<Instant> dueAt; ///< A subscription's end; a dispute's deadline.
    std::optional<Instant> accessUntil;
    std::optional<Instant> settledAt;     ///< When a payment was captured or cancelled.
    std::optional<Instant> acknowledgeBy; ///< Google refunds the purchase then, unless the app acknowledges it.
    std::optional<Doubt> doubt;
    Items items;
    std::optional<std::string> account; ///< The merchant's own id of the customer, where this record carries it.

    bool operator==(const Record&) const = default;
};

/// A UUID in lower case, since Apple sends it so and apps print it in capitals. Any other id as it is.
std::string canonicalAccount(std::string id);

bool hasAccess(const Record& subscription, Instant now);

/// The payment that owns a refund or dispute; any other record owns itself.
RecordKey ownerOf(const Record& record);

struct Balance {
    Money captured;
    Money refunded;
    Money disputed;
    Money net;
};

std::optional<Balance> balanceOf(const Record& payment);

} // namespace paydesk
