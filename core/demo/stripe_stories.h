#pragma once

#include "core/demo/story.h"

namespace paydesk::demo {

/// All but the first two go the same way every time.
enum class Sale : std::uint8_t {
    ByChance,
    AsGuest,
    Plain,
    Twice,
    TwiceForOneOrder,
    AfterHold,
    AfterDecline,
    Refunded,
    DisputedAndRefunded,
    PlanChange
};

/// One order: perhaps declined, held or abandoned, and later perhaps refunded or disputed.
void tellStripeSale(Stage& stage, Sale sale);

/// A subscription with its invoices and their payments.
void tellStripeSubscription(Stage& stage);

} // namespace paydesk::demo
