#pragma once

#include "core/database/connection.h"

namespace paydesk {

enum class ConsumerState : std::uint8_t { Idle, Draining, FallingBehind, Failing, NoRelay, Paused, Stuck };
constexpr auto namesOf(ConsumerState /*tag*/) {
    return names("idle", "draining", "falling_behind", "failing", "no_relay", "paused", "stuck");
}

struct ConsumerHealth {
    std::string name;
    ConsumerState state{}; ///< `Stuck`: the consumer works, but all that waits has failed or waits behind a failure.
    std::string sentence;  ///< The state for people, with its figures.
    bool paused = false;
    std::optional<std::string> relay; ///< Who holds its lease.
    std::int64_t backlog = 0;
    std::int64_t deadLetters = 0;
    Duration oldest{};
    double addedPerSecond = 0; ///< Over the last half minute, like the next two.
    double deliveredPerSecond = 0;
    std::optional<Duration> p99;
    std::optional<Instant> failingSince;
    std::optional<std::string> error;

    bool operator==(const ConsumerHealth&) const = default;
};

/// By name.
std::vector<ConsumerHealth> readConsumers(Connection& database);

/// Something that an operator did to a consumer or its relay, for marking on its charts.
struct ActionMark {
    Instant at;
    std::string actor;
    std::string action;
    std::string reason;

    bool operator==(const ActionMark&) const = default;
};

std::vector<ActionMark> readActionMarks(Connection& database, const std::string& consumer, Instant from, Instant to);

/// "850 ms", "12 s", "5 min", "3 h", "4 days"
std::string formatDuration(Duration duration);

} // namespace paydesk
