#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace paydesk {

struct StripeSettings {
    std::vector<std::string> webhookSecrets;
    std::string apiKey;
    std::string apiBase = "https://api.stripe.com";
};

struct ProviderSettings {
    std::optional<StripeSettings> stripe;
};

} // namespace paydesk
