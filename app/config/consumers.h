#pragma once

#include "app/config/section.h"
#include "core/checkout/checkout_settings.h"
#include "core/outbox/consumers.h"

namespace paydesk {

std::vector<ConsumerSettings> readConsumers(const Section& top);

CheckoutSettings readCheckout(const Section& top);

} // namespace paydesk
