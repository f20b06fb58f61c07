#include "core/health/consumer_health.h"

#include "core/database/leases.h"
#include "core/health/lag.h"
#include "core/model/lang.h"
#include "core/outbox/consumers.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

/// A message younger than this is simply on its way.
constexpr Duration promptly = 2s;

std::string describeBacklog(const ConsumerHealth& health) {
    if (health.backlog == 0)
        return Lang::tr("Nothing is waiting.");
    const std::string age = formatDuration(health.oldest);
    return health.backlog == 1
               ? Lang::tr("1 message waiting, the oldest for {}.", age)
               : Lang::tr("{} messages waiting, the oldest for {}.", fmt::group_digits(health.backlog), age);
}

std::pair<ConsumerState, std::string> judge(const ConsumerHealth& health, Duration oldestReady, Instant now) {
    const std::string waiting = describeBacklog(health);
    if (!health.relay)
        return {
            ConsumerState::NoRelay,
            Lang::tr("No relay is running: start paydesk serve with this consumer in its configuration. {}", waiting)};
    if (health.paused)
        return {ConsumerState::Paused, Lang::tr("Paused by an operator. {}", waiting)};
    if (health.failingSince)
        return {ConsumerState::Failing,
                Lang::tr("The consumer has been failing for {} ({}). {}", formatDuration(now - *health.failingSince),
                         health.error.value_or(""), waiting)};
    const double gain = health.deliveredPerSecond - health.addedPerSecond;
    if (oldestReady > promptly && gain > 0)
        return {ConsumerState::Draining,
                Lang::tr("Draining, done in about {}. {}",
                         formatDuration(std::chrono::ceil<Duration>(
                             std::chrono::duration<double>(static_cast<double>(health.backlog) / gain))),
                         waiting)};
    if (oldestReady > promptly)
        return {ConsumerState::FallingBehind, Lang::tr("Falling behind: {:.1f} a second come in and {:.1f} go out. {}",
                                                       health.addedPerSecond, health.deliveredPerSecond, waiting)};
    if (health.deadLetters > 0)
        return {ConsumerState::Stuck,
                health.deadLetters == 1 ? Lang::tr("Keeping up, except for 1 dead letter to retry or skip. {}", waiting)
                                        : Lang::tr("Keeping up, except for {} dead letters to retry or skip. {}",
                                                   fmt::group_digits(health.deadLetters), waiting)};
    if (health.oldest > promptly)
        return {ConsumerState::Stuck,
                Lang::tr("Keeping up, except for messages that failed and will be tried again. {}", waiting)};
    return {ConsumerState::Idle, Lang::tr("Idle: every message goes out as it comes.")};
}

void complete(Connection& database, ConsumerHealth& health, Instant now) {
    Duration oldestReady{};
    database.select("SELECT state, COUNT(*), MIN(created_at) FROM pending WHERE consumer = ? GROUP BY state",
                    {health.name}, [&](const SqlRow& row) {
                        health.backlog += row.integer(1);
                        health.oldest = std::max(health.oldest, now - row.instant(2));
                        if (row.bytes(0) == "dead")
                            health.deadLetters = row.integer(1);
                        else if (row.bytes(0) == "ready")
                            oldestReady = now - row.instant(2);
                    });
    const auto points = readLag(database, health.name, now - 30s, now);
    for (const LagPoint& point : points) {
        health.addedPerSecond += point.addedPerSecond / static_cast<double>(points.size());
        health.deliveredPerSecond += point.deliveredPerSecond / static_cast<double>(points.size());
        health.p99 = std::max(health.p99, point.p99);
    }
    if (const auto holders = liveLeases(database, {relayResource(health.name)}); !holders.empty())
        health.relay = holders.begin()->second;
    std::tie(health.state, health.sentence) = judge(health, oldestReady, now);
}

} // namespace

std::vector<ConsumerHealth> readConsumers(Connection& database) {
    const Instant now = database.now();
    auto all = database.collect("SELECT name, paused, failing_since, last_error FROM consumers ORDER BY name", {},
                                [](const SqlRow& row) {
                                    return ConsumerHealth{.name = row.text(0),
                                                          .paused = row.get<bool>(1),
                                                          .failingSince = row.maybe<Instant>(2),
                                                          .error = row.maybe<std::string>(3)};
                                });
    for (ConsumerHealth& health : all)
        complete(database, health, now);
    return all;
}

std::vector<ActionMark> readActionMarks(Connection& database, const std::string& consumer, Instant from, Instant to) {
    return database.collect(
        "SELECT acted_at, actor, action, reason FROM audit WHERE acted_at >= ? AND acted_at <= ? AND target IN (?, ?) "
        "ORDER BY acted_at LIMIT 500",
        {from, to, consumer, relayResource(consumer)},
        [](const SqlRow& row) { return ActionMark{row.instant(0), row.text(1), row.text(2), row.text(3)}; });
}

std::string formatDuration(Duration duration) {
    if (duration < 1s)
        return Lang::tr("{} ms", std::max(duration, Duration{}) / 1ms);
    if (duration < 2min)
        return Lang::tr("{} s", duration / 1s);
    if (duration < 2h)
        return Lang::tr("{} min", duration / 1min);
    return duration < 48h ? Lang::tr("{} h", duration / 1h) : Lang::tr("{} days", duration / 24h);
}

} // namespace paydesk
