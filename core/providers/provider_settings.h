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
    std::optional<std::string> accountKey;
};

struct AppleSettings {
    std::string bundleId;
    std::int64_t appAppleId = 0;
    std::vector<std::string> environments{"Production"};
    std::vector<std::string> extraRoots; ///< Certificates, in DER or PEM.
    std::string keyId;
    std::string issuerId;
    std::string privateKey; ///< In PEM. Without it nothing is looked up.
    std::string apiBase;    ///< Empty for Apple's own host of each environment.
};

struct GoogleSettings {
    std::string packageName;
    std::string pushAudience;
    std::string pushServiceAccount;
    std::string clientEmail; ///< This and the next three come from the service account's file.
    std::string privateKeyId;
    std::string privateKey;
    std::string tokenUri;
    std::string jwksUrl = "https://www.googleapis.com/oauth2/v3/certs";
    std::string apiBase = "https://androidpublisher.googleapis.com";
};

struct ProviderSettings {
    std::optional<StripeSettings> stripe;
    std::optional<AppleSettings> apple;
    std::optional<GoogleSettings> google;
};

} // namespace paydesk
