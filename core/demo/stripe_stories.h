#pragma once

#include "core/demo/story.h"

namespace paydesk::demo {

/// One order: perhaps declined, held or abandoned, and later perhaps refunded or disputed.
void tellStripeSale(Stage& stage);

/// A subscription with its invoices and their payments.
void tellStripeSubscription(Stage& stage);

} // namespace paydesk::demo
