#include "core/providers/webhook.h"

#include "core/providers/apple/signed_data.h"
#include "core/providers/google/push.h"
#include "core/providers/stripe/signature.h"

namespace paydesk {

std::map<Provider, Verifier> makeVerifiers(const ProviderSettings& settings) {
    std::map<Provider, Verifier> verifiers;
    if (settings.stripe)
        verifiers.emplace(Provider::Stripe, stripe::makeVerifier(settings.stripe->webhookSecrets));
    if (settings.apple)
        verifiers.emplace(Provider::Apple, apple::makeVerifier(*settings.apple));
    if (settings.google)
        verifiers.emplace(Provider::Google, google::makeVerifier(*settings.google));
    return verifiers;
}

} // namespace paydesk
