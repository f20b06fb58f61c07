#include "core/providers/provider_api.h"

#include "core/providers/apple/api.h"
#include "core/providers/google/api.h"
#include "core/providers/stripe/api.h"

namespace paydesk {

std::set<Provider> providersWithCredentials(const ProviderSettings& settings) {
    std::set<Provider> providers;
    if (settings.stripe && !settings.stripe->apiKey.empty())
        providers.insert(Provider::Stripe);
    if (settings.apple && !settings.apple->privateKey.empty())
        providers.insert(Provider::Apple);
    if (settings.google)
        providers.insert(Provider::Google);
    return providers;
}

std::unique_ptr<ProviderApi> makeApi(Provider provider, const ProviderSettings& settings) {
    if (provider == Provider::Apple)
        return std::make_unique<apple::Api>(settings.apple.value());
    if (provider == Provider::Google)
        return std::make_unique<google::Api>(settings.google.value());
    return std::make_unique<stripe::Api>(settings.stripe.value());
}

} // namespace paydesk
