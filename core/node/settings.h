#pragma once

#include "core/checkout/checkout_settings.h"
#include "core/database/address.h"
#include "core/health/retention.h"
#include "core/outbox/consumers.h"
#include "core/providers/provider_settings.h"

#include <optional>

namespace paydesk {

/// The configuration, checked and with its secrets resolved.
struct Settings {
    DatabaseAddress database;
    std::string listenHost = "127.0.0.1";
    std::uint16_t listenPort = 8470;
    std::string timezone; ///< An IANA name; empty for the system's.
    std::string apiToken;
    std::chrono::seconds leaseLength{30};
    ProviderSettings providers;
    std::vector<ConsumerSettings> consumers;
    CheckoutSettings checkout;
    Retention retention;
    std::int64_t reconcileCallsPerDay = 5000;
    Duration sampleInterval = 5s;
};

} // namespace paydesk
