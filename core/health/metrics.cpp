#include "core/health/metrics.h"

#include "core/base/clock.h"
#include "core/health/consumer_health.h"
#include "core/health/lag.h"
#include "core/health/overview.h"
#include "core/health/status.h"
#include "core/recovery/run.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

double inSeconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

/// Label values here are enum names and consumers' names, which need no escaping.
class Gauges {
public:
    template <class Number>
    void add(std::string_view name, std::string_view help, Number value, const std::string& labels = {}) {
        std::string& family = families_[std::string(name)];
        if (family.empty())
            family = fmt::format("# HELP paydesk_{0} {1}\n# TYPE paydesk_{0} gauge\n", name, help);
        family += fmt::format("paydesk_{}{} {}\n", name, labels.empty() ? "" : '{' + labels + '}',
                              static_cast<double>(value));
    }

    std::string text() const {
        std::string all;
        for (const auto& [name, family] : families_)
            all += family;
        return all;
    }

private:
    std::map<std::string, std::string> families_;
};

std::string label(std::string_view name, std::string_view value) {
    return fmt::format("{}=\"{}\"", name, value);
}

void addConsumer(Connection& database, const ConsumerHealth& health, Gauges& gauges) {
    const std::string consumer = label("consumer", health.name);
    gauges.add("outbox_pending", "Messages that the consumer has yet to get.", health.backlog, consumer);
    gauges.add("outbox_oldest_seconds", "Age of the oldest waiting message.", inSeconds(health.oldest), consumer);
    gauges.add("outbox_dead_letters", "Messages parked for an operator.", health.deadLetters, consumer);
    gauges.add("outbox_added_per_second", "Messages queued, over the last half minute.", health.addedPerSecond,
               consumer);
    gauges.add("outbox_delivered_per_second", "Messages delivered, over the last half minute.",
               health.deliveredPerSecond, consumer);
    for (const std::string_view state : namesOf(ConsumerState{}))
        gauges.add("consumer_state", "1 for the state that the consumer is in.", state == nameOf(health.state),
                   consumer + ',' + label("state", state));
    const auto points = readLag(database, health.name, systemNow() - 30s, systemNow());
    for (const auto& [name, member] :
         {std::pair{"50", &LagPoint::p50}, std::pair{"95", &LagPoint::p95}, std::pair{"99", &LagPoint::p99}}) {
        if (const auto worst = std::ranges::max_element(points, {}, member); worst != points.end() && (*worst).*member)
            gauges.add("outbox_delay_seconds", "From commit to delivery; the worst sample of the last half minute.",
                       inSeconds(((*worst).*member).value()), consumer + ',' + label("percentile", name));
    }
}

void addTraffic(Connection& database, Instant now, Gauges& gauges) {
    std::map<std::pair<Provider, Verdict>, std::int64_t> counts;
    for (const TrafficCount& counted : readTraffic(database, now - 5min, 24h))
        counts[{counted.provider, counted.verdict}] += counted.count;
    for (const ProviderHealth& health : readProviders(database)) {
        const std::string provider = label("provider", nameOf(health.provider));
        gauges.add("provider_silent", "1 if its webhooks have stopped for much longer than is usual.", health.isSilent,
                   provider);
        if (health.lastAcceptedAt)
            gauges.add("provider_last_webhook_timestamp_seconds", "When its last authentic webhook arrived.",
                       toSeconds(*health.lastAcceptedAt), provider);
        for (const std::string_view verdict : namesOf(Verdict{}))
            gauges.add("recent_webhooks", "Webhooks of the last five minutes.",
                       counts[{health.provider, fromName<Verdict>(verdict).value()}],
                       provider + ',' + label("verdict", verdict));
    }
}

} // namespace

std::string prometheusMetrics(Connection& database) {
    const Instant now = systemNow();
    Gauges gauges;
    const ServiceStatus status = readStatus(database);
    gauges.add("deliveries_waiting", "Deliveries and look-ups that will still change records.",
               status.deliveriesWaiting);
    gauges.add("deliveries_failed", "Deliveries parked as failed.", status.deliveriesFailed);
    gauges.add("lookups_waiting", "Records queued for a call to their provider.", status.lookupsWaiting);
    gauges.add("stale_leases", "Leases whose holder has stopped renewing them.", status.staleLeases);
    gauges.add("checkouts_stuck", "Checkouts and refunds that wait for an operator.", status.checkoutsStuck);
    for (const ConsumerHealth& health : readConsumers(database))
        addConsumer(database, health, gauges);
    addTraffic(database, now, gauges);

    ConflictCount conflicts;
    for (const ConflictCount& counted : readConflictCounts(database, now - 5min, 24h))
        conflicts = {{}, conflicts.resolved + counted.resolved, conflicts.exhausted + counted.exhausted};
    for (const auto& [outcome, count] :
         {std::pair{"resolved", conflicts.resolved}, std::pair{"exhausted", conflicts.exhausted}})
        gauges.add("recent_conflicts", "Version conflicts of the last five minutes.", count, label("outcome", outcome));
    if (const HandlingTime handling = readHandlingTime(database); handling.pieces > 0) {
        gauges.add("lease_handling_p99_seconds", "How long work holds its lease, over the last thousand pieces.",
                   inSeconds(handling.p99));
        gauges.add("lease_length_seconds", "The length of a lease.", inSeconds(handling.leaseLength));
    }
    if (const SettlingTime settling = readSettlingTime(database); settling.payments > 0) {
        for (const auto& [name, time] :
             {std::pair{"50", settling.p50}, std::pair{"95", settling.p95}, std::pair{"99", settling.p99}})
            gauges.add("payment_settling_seconds", "From creation to capture or cancellation, over the last day.",
                       inSeconds(time), label("percentile", name));
    }
    for (const Overdue& overdue : readOverdue(database))
        gauges.add("payments_overdue", "Payments of the last 30 days that have been open for too long.", overdue.count,
                   label("status", nameOf(overdue.status)));
    gauges.add("purchases_unacknowledged",
               "Google purchases that will be refunded unless the app acknowledges them; at most 100.",
               readUnacknowledged(database).size());
    const Recovered recovered = readRecovered(database);
    for (const auto& [how, count] :
         {std::pair{"resync", recovered.byResync}, std::pair{"backfill", recovered.byBackfill}})
        gauges.add("reconciler_recovered", "Changes that the reconciler found within the last day.", count,
                   label("by", how));
    gauges.add("reconciler_calls", "Calls that the reconciler made within the last day.", recovered.providerCalls);
    return gauges.text();
}

} // namespace paydesk
