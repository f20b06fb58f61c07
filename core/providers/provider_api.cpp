#include "core/providers/provider_api.h"

#include "core/providers/stripe/api.h"

namespace paydesk {

std::set<Provider> providersWithCredentials(const ProviderSettings& settings) {
    std::set<Provider> providers;
    if (settings.stripe && !settings.stripe->apiKey.empty())
        providers.insert(Provider::Stripe);
    return providers;
}

std::unique_ptr<ProviderApi> makeApi(Provider /*provider*/, const ProviderSettings& settings) {
    return std::make_unique<stripe::Api>(settings.stripe.value());
}

} // namespace paydesk
