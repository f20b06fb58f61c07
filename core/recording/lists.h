#pragma once

#include "core/listing/listing.h"

namespace paydesk {

/// Payments, subscriptions, refunds or disputes.
Listing::Indexes recordIndexes();
const Listing& recordListing(Kind kind);
/// With the filters of `recordListing`, but only for each row's `record`, and of any kind.
Listing keyListing(Kind kind, bool withUnlisted);
/// A row's `cursor.number` is the delivery's id.
const Listing& deliveryListing();
const Listing& conflictListing();

} // namespace paydesk
