#pragma once

#include "core/providers/payload.h"

namespace paydesk::stripe {

/// The version that Paydesk asks the API for.
inline constexpr std::string_view pinnedApiVersion = "2025-03-31.basil";

/// Reads an event, a bare object or a wrapped answer. Throws `InputError`, leaving what it had read so far.
void parse(JsonView payload, Parsed& parsed);

/// Stripe's amounts are ISO 4217 minor units, but for three currencies.
MinorUnits toMinorUnits(std::int64_t stripeAmount, Currency currency);

} // namespace paydesk::stripe
