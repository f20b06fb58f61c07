#include "core/model/announce.h"

#include <algorithm>
#include <utility>

namespace paydesk {
namespace {

using enum Status;

struct Announcer {
    const Record& before;
    const Record& after;
    Memory& memory;
    Instant newsSince;
    std::vector<Message> messages;

    void say(const Record& record, std::string_view what) {
        messages.push_back({std::string(nameOf(record.key.kind)).append(".").append(what), record});
        memory.announcedAnything = true;
    }

    bool isNews(const std::optional<Instant>& time) const { return !time || *time >= newsSince; }

    /// Whether the capture went out now.
    bool announceCapture(const PaymentState& state) {
        if (memory.announcedCapture || !isOneOf(after.status, Captured, Disputed) || !after.amount)
            return false;
        std::optional<Instant> capturedAt;
        std::optional<Instant> triedAt;
        for (const Step& step : state.steps) {
            keepLeast(capturedAt, step.capturedAt);
            keepGreatest(triedAt, step.createdAt);
        }
        // An old payment first seen through a refund or an API answer has no capture time. It stays unannounced
        // but unmarked, so that the event of a capture that really is new can still announce it.
        const bool wasSeenOpen = state.lastOpenAt >= newsSince;
        if (!capturedAt && !isNews(triedAt) && !wasSeenOpen)
            return false;
        memory.announcedCapture = true;
        memory.announcedAnything = true;
        if (isNews(capturedAt))
            say(after, "captured");
        return isNews(capturedAt);
    }

    void announcePayment(const PaymentState& state) {
        const bool wasKnown = memory.announcedAnything;
        const bool statusChanged = before.status != after.status;
        const bool refundChanged = before.amountRefunded.value_or(0) != after.amountRefunded.value_or(0);
        if (announceCapture(state))
            return;
        if (statusChanged && isOneOf(after.status, Authorized, Failed, Canceled, Refunded))
            say(after, nameOf(after.status.value()));
        else if ((statusChanged && (wasKnown || after.status == ChargedBack)) ||
                 (refundChanged && after.amountCaptured > 0))
            say(after, "changed");
    }

    void announceClaim(const Claim& claim, const Record& record) {
        // Until money is known to have moved, such a refund may turn out to be a released hold.
        if (!record.status || record.status == Status::Pending || (claim.mayBeRelease && after.amountCaptured == 0))
            return;
        const Status status = *record.status;
        const std::optional<Status> told = std::exchange(memoryOf(memory, record.key).announced, status);
        const auto isOpen = [](std::optional<Status> one) { return isOneOf(one, Open, UnderReview); };
        if (told == status)
            return;
        const bool remembered = memory.announcedAnything;
        if (isOneOf(status, Succeeded, Failed, Reversed, Won, Lost, Closed))
            say(record, nameOf(status));
        else if (status == Canceled)
            say(record, "failed");
        else if (status == Inquiry || (isOpen(status) && !isOpen(told)))
            say(record, "opened");
        memory.announcedAnything = remembered;
    }

    void announceSubscription(const SubscriptionState& state, bool changedByNews) {
        const bool running = isOneOf(after.status, Trialing, Active);
        const std::optional<Instant> period = state.periodStart.value;
        bool started = false;
        if (running && !std::exchange(memory.announcedCapture, true) &&
            isNews(std::max(after.createdAt, state.createdAt.value))) {
            say(after, "started");
            started = true;
        }
        if (running && period > memory.announcedPeriod) {
            const bool isLaterPeriod = memory.announcedPeriod || period > after.createdAt;
            if (!started && after.status == Active && isLaterPeriod && isNews(period))
                say(after, "renewed");
            memory.announcedPeriod = period;
        }
        if (before.status != after.status && isOneOf(after.status, Grace, OnHold, Paused, Ended, Refunded))
            say(after, nameOf(after.status.value()));
        else if (running && !started && isOneOf(before.status, Grace, OnHold, Paused, Ended, Refunded))
            say(after, "resumed");
        if (before.renews == true && after.renews == false && !isOneOf(after.status, Ended, Refunded))
            say(after, "cancellation_scheduled");
        if (messages.empty() && changedByNews && before.status && memory.announcedCapture)
            say(after, "changed");
    }
};

} // namespace

void announce(const View& before, Decision& decision, const Circumstances& circumstances, bool onlyFilledGaps) {
    Aggregate& aggregate = decision.aggregate;
    Announcer announcer{before.root, decision.view.root, aggregate.memory, circumstances.newsSince, {}};
    if (const auto* payment = std::get_if<PaymentState>(&aggregate.state)) {
        announcer.announcePayment(*payment);
        for (std::size_t index = 0; index < payment->claims.size(); ++index)
            announcer.announceClaim(payment->claims[index], decision.view.claims[index]);
    } else if (const auto* subscription = std::get_if<SubscriptionState>(&aggregate.state)) {
        announcer.announceSubscription(*subscription, !onlyFilledGaps && !decision.changes.empty());
    }
    if ((circumstances.announce || (circumstances.announceFollowed && before.root.lastEventAt)) &&
        !aggregate.memory.archived)
        decision.messages = std::move(announcer.messages);
}

} // namespace paydesk
