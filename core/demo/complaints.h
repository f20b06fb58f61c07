#pragma once

#include "core/demo/stand_in.h"
#include "core/outbox/consumers.h"
#include "core/recording/recorder.h"

namespace paydesk::demo {

/// The customer whose messages the shop's "fulfilment" consumer chokes on.
inline constexpr std::string_view chokingCustomer = "parked@example.com";

/// Records a customer for each answer that support can give. docs/console.md lists their e-mail addresses.
/// The consumers are registered on the way, and so hear only of the last few.
void recordComplaints(Connection& database, StandIn& providers, std::span<const ConsumerSettings> consumers,
                      std::uint64_t seed);

} // namespace paydesk::demo
