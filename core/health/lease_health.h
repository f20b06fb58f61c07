#pragma once

#include "core/listing/listing.h"

namespace paydesk {

/// Descending, the stale ones come first.
const Listing& leaseListing();
const Listing& takeoverListing();
const Listing& lookupListing();

} // namespace paydesk
