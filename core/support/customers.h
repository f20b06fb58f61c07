#pragma once

#include "core/listing/listing.h"
#include "core/support/history.h"

namespace paydesk {

// A customer's id is the merchant's own, or else Stripe's. A record's own account comes first, then its
// subscription's, then that of its Stripe customer.

/// Of a record of any kind. None for a purchase without an owner.
std::optional<std::string> customerOf(Connection& database, const RecordKey& key);

/// The records of `Kind::Customer` that have this account or this id.
std::vector<Record> stripeCustomersOf(Connection& database, const std::string& id);

/// Their payments and subscriptions, newest first, and with `withClaims` those payments' refunds and disputes too.
/// `id` may also be that of one of their Stripe customers.
std::vector<Record> recordsOfCustomer(Connection& database, const std::string& id, bool withClaims);

/// In one currency, of live or of test money.
struct Spending {
    bool live = false;
    Money captured;
    Money refunded;
    Money disputed;

    bool operator==(const Spending&) const = default;
};

struct Customer {
    std::string id;
    std::optional<std::string> name;
    std::optional<std::string> email;
    std::vector<std::string> stripeIds;
    bool hasAccess = false;
    std::vector<Spending> spending;
    std::vector<Record> records;  ///< Of all four kinds, newest first.
    bool isCut = false;           ///< There are older records than these 500.
    std::vector<Moment> timeline; ///< Oldest first.

    bool operator==(const Customer&) const = default;
};

std::optional<Customer> loadCustomer(Connection& database, const std::string& id);

/// The newest payments that have a customer, with the column "owner" for `loadCustomer`.
const Listing& recentCustomersListing();
/// Payments or subscriptions that name no customer. A renewal goes with its subscription.
const Listing& unownedListing(Kind kind);

} // namespace paydesk
