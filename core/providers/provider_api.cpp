#include "core/providers/provider_api.h"

#include "core/model/lang.h"
#include "core/providers/apple/api.h"
#include "core/providers/google/api.h"
#include "core/providers/stripe/api.h"

namespace paydesk {

std::pair<Instant, std::optional<std::string>> HistoryWindow::within(std::chrono::days kept,
                                                                     std::string_view what) const {
    // A little short of the limit, which moves on while the pages are fetched.
    const Instant oldest = now - kept + 1h;
    if (since >= oldest)
        return {*since, std::nullopt};
    return {oldest,
            Lang::tr("{} only for {} days, so nothing from before {} is found.", what, kept.count(), timeMark(oldest))};
}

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
