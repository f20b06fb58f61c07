#pragma once

#include "core/model/item_set.h"

#include <variant>

// What a provider said, in nobody's JSON. An empty optional is "not stated", never "none".
namespace paydesk {

enum class Dating : std::uint8_t {
    Event,   ///< The provider's own time.
    Answer,  ///< When the request for it was first sent.
    Undated, ///< An imported bare object.
};

struct When {
    Dating dating = Dating::Event;
    Instant at{};
};

/// Who paid and for what. Any of a payment's objects may state these.
struct Particulars {
    std::optional<Currency> currency;
    std::optional<bool> live;
    std::optional<std::string> customer;
    std::optional<std::string> customerName;
    std::optional<std::string> customerEmail;
    std::optional<std::string> subscription;
    std::optional<std::string> invoice;
    std::optional<std::string> order;
    std::optional<std::string> description;
    std::optional<Instant> acknowledgeBy; ///< The epoch says that it has been acknowledged.
    std::optional<bool> isProration;
    std::optional<std::string> invoiceNumber; ///< As the customer sees it, like the next.
    std::optional<std::string> receiptNumber;

    auto operator<=>(const Particulars&) const = default;
};

/// `Particulars`, member for member, with the age of each.
struct StatedParticulars {
    Stated<Currency> currency;
    Stated<bool> live;
    Stated<std::string> customer;
    Stated<std::string> customerName;
    Stated<std::string> customerEmail;
    Stated<std::string> subscription;
    Stated<std::string> invoice;
    Stated<std::string> order;
    Stated<std::string> description;
    Stated<Instant> acknowledgeBy;
    Stated<bool> isProration;
    Stated<std::string> invoiceNumber;
    Stated<std::string> receiptNumber;
};

/// In the order in which they win a tie.
enum class Phase : std::uint8_t {
    Created,
    Pending,
    RequiresAction,
    Processing,
    Failed,
    Authorized,
    Canceled,
    Captured
};

enum class StepRole : std::uint8_t {
    Witness, ///< Something that only reports on the payment: a Checkout session, an invoice.
    Attempt, ///< One try at paying: a charge.
    Intent,  ///< The payment itself: an intent, a store's transaction or order.
};

/// What the card's bank made of the payer's details, in the provider's words.
struct CardChecks {
    std::optional<std::string> securityCode;
    std::optional<std::string> street;
    std::optional<std::string> postalCode;
    std::optional<std::string> threeDSecure;

    auto operator<=>(const CardChecks&) const = default;
};

/// One provider object's account of how far the payment has come.
struct StepFact {
    std::string id;
    StepRole role{};
    Phase phase{};
    std::optional<MinorUnits> amount;
    std::optional<MinorUnits> captured;
    std::optional<MinorUnits> refundedTotal; ///< The provider's running total, which may count `released`.
    std::optional<MinorUnits> released;      ///< A released hold that the provider also reports as a refund.
    std::optional<Instant> createdAt;
    std::optional<Instant> capturedAt;
    std::optional<std::string> method;
    std::optional<std::string> failure;
    std::optional<CardChecks> checks;
};

struct RefundFact {
    std::string id;
    Status status{};
    std::optional<MinorUnits> amount;
    std::optional<Currency> currency;
    std::optional<std::string> step; ///< The step whose running total counts it.
    std::optional<Instant> createdAt;
    std::optional<std::string> reason;
    bool mayBeRelease = false;
    bool isWhole = false; ///< Of all that was paid, even if that is not known or is nothing.
};

struct DisputeFact {
    std::string id;
    Status status{};
    std::optional<MinorUnits> amount;
    std::optional<Currency> currency;
    std::optional<Instant> createdAt;
    std::optional<std::string> reason;
    std::optional<Instant> respondBy; ///< The epoch says that no response is allowed.
    bool onlyIfOpened = false;        ///< An outcome that makes no record unless something opens the dispute.
};

struct PaymentFact {
    Particulars particulars;
    std::optional<ItemList> items;
    std::variant<StepFact, RefundFact, DisputeFact> object;
};

struct Terms {
    Status status{};
    std::optional<MinorUnits> amount;
    std::optional<bool> renews;
    std::optional<Instant> activeFrom;
    std::optional<Instant> trialEndsAt;
    std::optional<Instant> periodStart;
    std::optional<Instant> periodEnd;
    std::optional<Instant> graceEndsAt;
    std::optional<Instant> endedAt;
    std::optional<ItemList> items;
    Particulars particulars;          ///< The description is the subscription's name.
    std::optional<Instant> createdAt; ///< Later than `activeFrom` if it was backdated.

    auto operator<=>(const Terms&) const = default;
};

struct SubscriptionFact {
    Terms terms;
    std::optional<Terms> before; ///< What the provider says that it changed from.
    bool isCreation = false;
    bool isFinal = false;              ///< Ended, never to reopen.
    std::optional<Instant> period;     ///< Given where a fact may speak of an earlier period.
    std::optional<bool> refunded;      ///< A refund of that period, or its reversal.
    std::optional<Instant> canceledAt; ///< When renewal was turned off.
};

struct CustomerFact {
    Particulars particulars;
};

/// An invoice and its payment may be linked by a third object, and the three arrive in any order.
struct InvoiceFact {
    Particulars particulars;
    std::optional<ItemList> items;
    std::optional<std::string> payment;
    bool isInvoice = false; ///< Not only a link to one.
    bool isPaid = false;
};

/// What an invoice passes on to its payments, with the stamps it had.
struct InvoiceShare {
    StatedParticulars particulars;
    ItemSet items;
};

struct Fact {
    RecordKey record;
    When when;
    std::variant<PaymentFact, SubscriptionFact, CustomerFact, InvoiceFact, InvoiceShare> body;
    /// The merchant's own keys and values on the object. One of them may be its id of the customer.
    std::vector<std::pair<std::string, std::string>> metadata;
};

} // namespace paydesk
