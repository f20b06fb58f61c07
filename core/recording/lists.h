#pragma once

#include "core/listing/listing.h"

namespace paydesk {

/// Payments, subscriptions, refunds or disputes.
const Listing& recordListing(Kind kind);
/// A row's `cursor.number` is the delivery's id.
const Listing& deliveryListing();
const Listing& conflictListing();

} // namespace paydesk
