#include "core/model/merging.h"

#include <algorithm>
#include <utility>

namespace paydesk {
namespace {

/// A phase of higher finality stands whatever the times say.
int finality(StepRole role, Phase phase) {
    if (phase == Phase::Captured)
        return 3;
    if (phase == Phase::Canceled)
        return 2;
    return phase == Phase::Failed && role == StepRole::Attempt ? 1 : 0;
}

bool isUnderWay(Phase phase) {
    return isOneOf(phase, Phase::RequiresAction, Phase::Processing);
}

std::int32_t tieRank(Status status) {
    using enum Status;
    constexpr std::array order{Pending, Succeeded,   Canceled, Failed, Reversed, Inquiry,
                               Open,    UnderReview, Closed,   Lost,   Won};
    return static_cast<std::int32_t>(std::ranges::find(order, status) - order.begin());
}

bool isDecided(Status dispute) {
    return isOneOf(dispute, Status::Won, Status::Lost, Status::Closed);
}

template <class Value> bool isDated(const Stated<Value>& stated) {
    return stated.value && stated.stamp.at != Instant{};
}

void mergePhase(Step& step, Phase said, const Stamp& stamp, Findings& findings) {
    if (!step.phase.value) {
        step.phase = {said, stamp};
        findings.anyCurrent = true;
        return;
    }
    const Phase held = *step.phase.value;
    const int heldFinality = finality(step.role, held);
    const int saidFinality = finality(step.role, said);
    // A decline can end a try, and a new try can follow a decline.
    if (step.role == StepRole::Intent && stamp.sameMoment(step.phase.stamp) &&
        ((held == Phase::Failed && isUnderWay(said)) || (said == Phase::Failed && isUnderWay(held))))
        keepGreatest(step.tiedAt, std::optional(stamp.at));

    const bool wins = saidFinality == heldFinality ? stamp >= step.phase.stamp : saidFinality > heldFinality;
    if (stamp.undated > 0 && isDated(step.phase) && statusOf(said) != statusOf(held))
        findings.contradiction = true;
    if (said == held && saidFinality > 0) {
        // The earliest word of a final phase is when it was reached.
        step.phase.stamp = std::min(step.phase.stamp, stamp);
        findings.anyCurrent = true;
    } else if (wins) {
        step.phase = {said, stamp};
        findings.anyCurrent = true;
    } else {
        findings.lostTo = Winner{Kind::Payment, statusOf(held), step.phase.stamp};
    }
}

void mergeRefundedTotal(Step& step, const RunningTotal& said, Findings& findings) {
    const auto covers = [](const RunningTotal& one, const RunningTotal& other) {
        return one.total >= other.total && one.stamp.at >= other.stamp.at;
    };
    auto& totals = step.refundedTotals;
    if (said.stamp.undated > 0 && std::ranges::any_of(totals, [&](const RunningTotal& held) {
            return held.total > said.total && held.stamp.at != Instant{};
        }))
        findings.contradiction = true;
    if (said.total <= 0 || std::ranges::any_of(totals, [&](const RunningTotal& held) { return covers(held, said); }))
        return;
    std::erase_if(totals, [&](const RunningTotal& held) { return covers(said, held); });
    totals.insert(std::ranges::lower_bound(totals, said.total, {}, &RunningTotal::total), said);
}

void mergeObject(PaymentState& state, const StepFact& fact, const When& when, Findings& findings) {
    auto place = std::ranges::lower_bound(state.steps, fact.id, {}, &Step::id);
    if (place == state.steps.end() || place->id != fact.id)
        place = state.steps.insert(place, Step{.id = fact.id, .role = fact.role});
    Step& step = *place;
    const Stamp stamp = takeStamp(when, step.newest, static_cast<std::int32_t>(fact.phase));
    mergePhase(step, fact.phase, stamp, findings);
    if (when.dating != Dating::Undated && fact.phase < Phase::Canceled &&
        (fact.role == StepRole::Intent || fact.phase == Phase::Authorized))
        keepGreatest(state.lastOpenAt, std::optional(when.at));
    step.amount.offer(fact.amount, stamp);
    step.method.offer(fact.method, stamp);
    step.failure.offer(fact.failure, stamp);
    step.checks.offer(fact.checks, stamp);
    step.wasHeld = step.wasHeld || fact.phase == Phase::Authorized;
    keepGreatest(step.captured, fact.captured);
    keepGreatest(step.released, fact.released);
    keepLeast(step.createdAt, fact.createdAt);
    keepLeast(step.capturedAt, fact.capturedAt);
    if (fact.refundedTotal)
        mergeRefundedTotal(step, {*fact.refundedTotal, stamp}, findings);
}

bool undatedMayNotSay(Kind kind, Status held, Status said) {
    return kind == Kind::Refund ? isUndone(held) != isUndone(said) || (held == Status::Succeeded && said != held)
                                : isDecided(held) && said != held;
}

void mergeStatus(Claim& claim, Status said, const Stamp& stamp, Findings& findings) {
    const Status held = claim.status.value.value_or(said);
    const bool refused = stamp.undated > 0 && undatedMayNotSay(claim.kind, held, said);
    if (stamp.undated > 0 && said != held && (refused || isDated(claim.status)))
        findings.contradiction = true;
    if (said != held && stamp.sameMoment(claim.status.stamp) && isDecided(said) && isDecided(held))
        keepGreatest(claim.tiedAt, std::optional(stamp.at));
    if (refused || stamp < claim.status.stamp) {
        findings.lostTo = Winner{claim.kind, held, claim.status.stamp};
    } else {
        claim.status = {said, stamp};
        findings.anyCurrent = true;
    }
}

/// Merges what refunds and disputes have in common, and leaves the rest to `finish`.
template <class ClaimFact, class Finish>
void mergeClaim(PaymentState& state, Kind kind, const ClaimFact& fact, const When& when, Findings& findings,
                const Finish& finish) {
    const auto keyOf = [](const Claim& claim) { return std::tie(claim.id, claim.kind); };
    const auto key = std::tie(fact.id, std::as_const(kind));
    auto place = std::ranges::lower_bound(state.claims, key, {}, keyOf);
    if (place == state.claims.end() || keyOf(*place) != key)
        place = state.claims.insert(place, Claim{.kind = kind, .id = fact.id});
    Claim& claim = *place;
    const Stamp stamp = takeStamp(when, claim.newest, tieRank(fact.status));
    mergeStatus(claim, fact.status, stamp, findings);
    claim.amount.offer(fact.amount, stamp);
    claim.currency.offer(fact.currency, stamp);
    claim.reason.offer(fact.reason, stamp);
    keepLeast(claim.createdAt, fact.createdAt);
    if (when.dating == Dating::Event)
        keepGreatest(claim.lastEventAt, std::optional(when.at));
    finish(claim, stamp);
}

void mergeObject(PaymentState& state, const RefundFact& fact, const When& when, Findings& findings) {
    mergeClaim(state, Kind::Refund, fact, when, findings, [&](Claim& claim, const Stamp& stamp) {
        claim.step.offer(fact.step, stamp);
        claim.isWhole.offer(fact.isWhole, stamp);
        claim.mayBeRelease = claim.mayBeRelease || fact.mayBeRelease;
        if (isUndone(fact.status) && when.dating != Dating::Undated)
            keepLeast(claim.undoneAt, std::optional(when.at));
    });
}

void mergeObject(PaymentState& state, const DisputeFact& fact, const When& when, Findings& findings) {
    mergeClaim(state, Kind::Dispute, fact, when, findings, [&](Claim& claim, const Stamp& stamp) {
        claim.respondBy.offer(fact.respondBy, stamp);
        claim.isOpened = claim.isOpened || !fact.onlyIfOpened;
    });
}

} // namespace

void merge(PaymentState& state, const PaymentFact& fact, const When& when, Stamp shared, Findings& findings) {
    if (const auto* step = std::get_if<StepFact>(&fact.object))
        shared.rank = static_cast<std::int32_t>(step->phase) * 4 + static_cast<std::int32_t>(step->role) + 1;
    Stated<Currency> currency = state.particulars.currency;
    offer(state.particulars, fact.particulars, shared);
    // A refund or dispute may be in another currency, so its own stands for the payment's only until that is known.
    if (std::holds_alternative<RefundFact>(fact.object) || std::holds_alternative<DisputeFact>(fact.object)) {
        currency.offer(fact.particulars.currency, Stamp{});
        state.particulars.currency = currency;
    }
    state.items.offer(fact.items, shared);
    std::visit([&](const auto& object) { mergeObject(state, object, when, findings); }, fact.object);
}

} // namespace paydesk
