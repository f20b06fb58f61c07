#pragma once

#include "core/listing/listing.h"

namespace paydesk {

enum class DispatchState : std::uint8_t { Ready, Retrying, Held, Dead, Skipping, Skipped, Delivered };
constexpr auto namesOf(DispatchState /*tag*/) {
    return names("ready", "retrying", "held", "dead", "skipping", "skipped", "delivered");
}

/// How one message stands with one consumer.
struct Dispatch {
    std::string consumer;
    DispatchState state{};
    std::optional<Instant> deliveredAt;
    std::optional<std::string> error;
    std::int64_t queueNumber = 0; ///< While it is undelivered.

    bool operator==(const Dispatch&) const = default;
};

/// By message number. A message that no consumer wanted, or that has been pruned, is left out.
std::map<std::int64_t, std::vector<Dispatch>> dispatchesOf(Connection& database,
                                                           const std::vector<std::int64_t>& messages);

/// What a consumer, or every consumer, has yet to get, with each message's customer. A row's `cursor.number` is its
/// number in the queue, as `remedyDeadLetters` takes it. Ascending, the oldest come first.
Listing queueListing(const std::optional<std::string>& consumer = {});

/// The messages behind a point of a consumer's lag chart: those that waited at some time from `from` to `to`, for at
/// least a quarter of `longestWait`, which is the greater of the point's `oldest` and `p99`.
Listing spikeListing(const std::string& consumer, Instant from, Instant to, Duration longestWait);

} // namespace paydesk
