#pragma once

#include "core/providers/webhook.h"

namespace paydesk::stripe {

Verifier makeVerifier(std::vector<std::string> secrets);

/// The `Stripe-Signature` header that Stripe would send.
std::string sign(std::string_view secret, std::string_view body, Instant at);

} // namespace paydesk::stripe
