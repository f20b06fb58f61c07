#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace paydesk {

using namespace std::chrono_literals;

using Duration = std::chrono::microseconds;
using Instant = std::chrono::sys_time<Duration>;

constexpr Instant fromMicros(std::int64_t micros) {
    return Instant{Duration{micros}};
}
constexpr Instant fromSeconds(std::int64_t seconds) {
    return Instant{std::chrono::seconds{seconds}};
}
constexpr std::int64_t toMicros(Instant instant) {
    return instant.time_since_epoch().count();
}
constexpr std::int64_t toSeconds(Instant instant) {
    return std::chrono::floor<std::chrono::seconds>(instant).time_since_epoch().count();
}

/// The end of the year 9999: later times have no RFC 3339 form.
inline constexpr Instant lastInstant = fromSeconds(253'402'300'799);

/// In UTC, with a fraction only where the instant has one.
std::string toRfc3339(Instant instant);
std::optional<Instant> fromRfc3339(std::string_view text);

/// A stand-in for a time inside a stored sentence, which each reader later sees in their own zone.
std::string timeMark(Instant instant);

} // namespace paydesk
