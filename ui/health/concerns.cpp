#include "ui/health/concerns.h"

#include "core/base/clock.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {
namespace {

using Findings = std::vector<Finding>;

Tone toneOf(ConsumerState state) {
    switch (state) {
    case ConsumerState::Idle: return Tone::Good;
    case ConsumerState::Draining: return Tone::Info;
    case ConsumerState::Failing:
    case ConsumerState::NoRelay: return Tone::Bad;
    case ConsumerState::FallingBehind:
    case ConsumerState::Paused:
    case ConsumerState::Stuck: break;
    }
    return Tone::Warning;
}

QString counted(std::int64_t count, const QString& one, const QString& many) {
    return count == 1 ? one : many.arg(textOf(count));
}

/// For what is counted up to 1000 only.
QString capped(std::int64_t count, const QString& one, const QString& many) {
    return count > 999 ? many.arg("999+") : counted(count, one, many);
}

void addConsumers(Findings& all, const Health& health) {
    for (const ConsumerHealth& consumer : health.consumers) {
        const bool onlyDeadLetters = consumer.state == ConsumerState::Stuck && consumer.deadLetters > 0;
        if (needsAttention(consumer) && !onlyDeadLetters) {
            all.push_back(findingOf(consumer));
            all.back().title = Words::tr("%1 waiting for %2")
                                   .arg(counted(consumer.backlog, Words::tr("1 message"), Words::tr("%1 messages")),
                                        toQt(consumer.name));
        }
        if (consumer.deadLetters > 0)
            all.push_back(
                {Tone::Bad,
                 Words::tr("Dead"),
                 Words::tr("%1 for %2")
                     .arg(counted(consumer.deadLetters, Words::tr("1 dead letter"), Words::tr("%1 dead letters")),
                          toQt(consumer.name)),
                 Words::tr("Each holds up its record's later messages until it is retried or skipped."),
                 {"outbox", {.status = "dead"}, consumer.name}});
    }
}

void addIntake(Findings& all, const Health& health) {
    for (const ProviderHealth& provider : health.providers) {
        ProviderHealth silence = provider;
        silence.rejectedLastHour = 0;
        if (provider.rejectedLastHour > 0)
            all.push_back(findingOf(provider));
        if (provider.isSilent)
            all.push_back(findingOf(silence));
    }
    if (const std::int64_t failed = health.status.deliveriesFailed; failed > 0)
        all.push_back({Tone::Bad,
                       Words::tr("Failed"),
                       counted(failed, Words::tr("1 failed delivery"), Words::tr("%1 failed deliveries")),
                       Words::tr("Stored but not understood, so a record may be behind."),
                       {"deliveries", {.status = "failed"}}});
    if (health.waitingDeliveries > 0)
        all.push_back(
            {Tone::Info,
             Words::tr("Waiting"),
             capped(health.waitingDeliveries, Words::tr("1 waiting delivery"), Words::tr("%1 waiting deliveries")),
             Words::tr("Stored, and decided once a look-up or a lease has ended."),
             {"deliveries", {.status = "waiting"}}});
    if (const std::int64_t lookups = health.status.lookupsWaiting; lookups > 0)
        all.push_back({Tone::Info,
                       Words::tr("Waiting"),
                       counted(lookups, Words::tr("1 look-up to make"), Words::tr("%1 look-ups to make")),
                       Words::tr("The provider has yet to answer about these records."),
                       {.page = "leases", .part = "lookups"}});
}

void addWorkers(Findings& all, const Health& health) {
    if (const std::int64_t stale = health.status.staleLeases; stale > 0)
        all.push_back({Tone::Warning,
                       Words::tr("Stale"),
                       counted(stale, Words::tr("1 stale lease"), Words::tr("%1 stale leases")),
                       Words::tr("A worker stopped its heartbeat, and nobody has taken over yet."),
                       {"leases", {.status = "stale"}}});
    if (health.handling.nearsLeaseLength())
        all.push_back({Tone::Warning,
                       Words::tr("Slow"),
                       Words::tr("Work nears the lease length"),
                       warningOf(health.handling),
                       {"leases"}});
    if (health.exhaustedConflicts > 0)
        all.push_back(
            {Tone::Bad,
             Words::tr("Exhausted"),
             counted(health.exhaustedConflicts, Words::tr("1 exhausted conflict"), Words::tr("%1 exhausted conflicts")),
             Words::tr("In the last day, a writer lost every retry and put its delivery off."),
             {"conflicts", {.status = "exhausted", .since = health.conflictsSince}}});
}

void addMoney(Findings& all, const Health& health, const Pulse& pulse) {
    // No list holds just these, so each leads to its own record.
    for (const Record& record : health.unacknowledged) {
        const Instant deadline = record.acknowledgeBy.value_or(Instant{});
        const QString when = relativeTime(deadline, systemNow());
        all.push_back({Tone::Warning,
                       Words::tr("Unacknowledged"),
                       Words::tr("Google purchase: %1")
                           .arg(toQt(record.customerName.value_or(record.customer.value_or(record.key.id)))),
                       (deadline > systemNow() ? Words::tr("Google refunds it %1, unless the app acknowledges it.")
                                               : Words::tr("The time to acknowledge it ran out %1."))
                           .arg(when),
                       {.page = record.key.kind == Kind::Subscription ? "subscriptions" : "payments",
                        .query = {.provider = record.key.provider},
                        .subject = record.key}});
    }
    if (pulse.openDisputes > 0)
        all.push_back({Tone::Warning,
                       Words::tr("Open"),
                       capped(pulse.openDisputes, Words::tr("1 open dispute"), Words::tr("%1 open disputes")),
                       Words::tr("A dispute that gets no answer by its deadline is lost."),
                       {"disputes"}});
    if (const std::int64_t stuck = health.status.checkoutsStuck; stuck > 0)
        all.push_back(
            {Tone::Bad,
             Words::tr("Stuck"),
             counted(stuck, Words::tr("1 stuck checkout or refund"), Words::tr("%1 stuck checkouts or refunds")),
             Words::tr("A step kept failing, and waits for an operator to retry it."),
             {"checkouts", {.status = "stuck"}}});
    for (const Overdue& overdue : health.overdue) {
        if (overdue.count > 0)
            all.push_back(
                {Tone::Warning,
                 titleOf(overdue.status),
                 counted(overdue.count, Words::tr("1 payment open too long"), Words::tr("%1 payments open too long")),
                 Words::tr("Created more than %1 ago, and not yet final.").arg(textOf(overdue.after)),
                 {"payments", overdue.query}});
    }
}

} // namespace

QString textOf(Duration duration) {
    return toQt(formatDuration(duration));
}

QString textOf(std::int64_t count) {
    return QLocale(QLocale::English).toString(qint64{count});
}

bool needsAttention(const ConsumerHealth& consumer) {
    return consumer.state != ConsumerState::Idle;
}

Finding findingOf(const ConsumerHealth& consumer) {
    return {toneOf(consumer.state),
            titleOf(consumer.state),
            toQt(consumer.name),
            toQt(consumer.sentence),
            {.page = "outbox", .part = consumer.name}};
}

Finding findingOf(const ProviderHealth& provider) {
    const Instant now = systemNow();
    const QString title = Words::tr("Webhooks from %1").arg(titleOf(provider.provider));
    PageLink link{"deliveries", {.provider = provider.provider}};
    if (provider.rejectedLastHour > 0) {
        link.query.status = nameOf(Verdict::Rejected);
        link.query.since = std::chrono::floor<std::chrono::minutes>(now - 1h);
        return {Tone::Bad, Words::tr("Rejected"), title,
                Words::tr("%1 not authentic in the last hour. Check the signing secret.")
                    .arg(textOf(provider.rejectedLastHour)),
                link};
    }
    const QString last = relativeTime(provider.lastAcceptedAt.value_or(now), now);
    if (provider.isSilent)
        return {Tone::Warning, Words::tr("Silent"), title,
                Words::tr("The last came %1, which is unusually long.").arg(last), link};
    if (provider.acceptedLastHour == 0)
        return {Tone::Neutral, Words::tr("Quiet"), title,
                Words::tr("The last came %1, which is not unusual for it.").arg(last), link};
    return {Tone::Good, Words::tr("Receiving"), title, Words::tr("The last came %1.").arg(last), link};
}

QString warningOf(const HandlingTime& handling) {
    return Words::tr(
               "The slowest 1% of work takes %1, and a lease lasts %2. Raise lease_seconds, or find what is slow.")
        .arg(textOf(handling.p99), textOf(handling.leaseLength));
}

std::vector<Finding> concernsOf(const Health& health, const Pulse& pulse) {
    Findings all;
    addConsumers(all, health);
    addIntake(all, health);
    addWorkers(all, health);
    addMoney(all, health, pulse);
    std::ranges::stable_sort(all, std::greater{}, &Finding::tone);
    return all;
}

} // namespace paydesk::ui
