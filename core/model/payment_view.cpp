#include "core/model/merging.h"

#include <algorithm>

namespace paydesk {
namespace {

Phase phaseOf(const Step& step) {
    return step.phase.value.value_or(Phase::Created);
}

/// The greatest step by `order`, among those that `accepts`.
template <class Accepts, class Order>
const Step* best(const PaymentState& state, const Accepts& accepts, const Order& order) {
    const Step* found = nullptr;
    for (const Step& step : state.steps) {
        if (accepts(step) && (found == nullptr || order(*found) < order(step)))
            found = &step;
    }
    return found;
}

/// The step that says how the payment stands.
const Step* leadingStep(const PaymentState& state) {
    return best(
        state, [](const Step&) { return true; },
        [](const Step& step) {
            const Phase phase = phaseOf(step);
            const bool isIntent = step.role == StepRole::Intent;
            // A witness that has seen nothing happen knows less than anything else.
            const bool knowsAnything = step.role != StepRole::Witness || phase > Phase::Pending;
            // Within one instant, the intent knows whether another try followed a declined one.
            const Phase rank = phase == Phase::Failed && !isIntent ? Phase::Pending : phase;
            return std::tuple(phase == Phase::Captured, phase == Phase::Canceled && isIntent, knowsAnything,
                              step.phase.stamp.at, step.phase.stamp.undated, rank, phase, step.role);
        });
}

template <class Value> std::optional<Value> fromClosestStep(const PaymentState& state, Stated<Value> Step::* member) {
    const Step* found = best(
        state, [&](const Step& step) { return (step.*member).value.has_value(); },
        [&](const Step& step) {
            return std::tuple(phaseOf(step) == Phase::Captured, step.role, (step.*member).stamp);
        });
    return found != nullptr ? (found->*member).value : std::nullopt;
}

std::optional<Instant> createdAt(const PaymentState& state) {
    const Step* found = best(
        state, [](const Step& step) { return step.createdAt.has_value(); },
        [](const Step& step) { return std::tuple(step.role, -toMicros(step.createdAt.value_or(Instant{}))); });
    return found != nullptr ? found->createdAt : std::nullopt;
}

MinorUnits capturedAmount(const PaymentState& state) {
    MinorUnits byAttempts = 0;
    MinorUnits byIntent = 0;
    MinorUnits byWitness = 0;
    for (const Step& step : state.steps) {
        const MinorUnits captured = step.captured.value_or(0);
        if (step.role == StepRole::Attempt)
            byAttempts += captured;
        else if (step.role == StepRole::Intent)
            byIntent = std::max(byIntent, captured);
        else
            byWitness = std::max(byWitness, captured);
    }
    const MinorUnits firstHand = std::max(byAttempts, byIntent);
    return firstHand > 0 ? firstHand : byWitness;
}

/// The refund object that only stands for a released hold: the first one of that size, made as the hold ended.
const Claim* releaseAmong(const PaymentState& state) {
    const Claim* release = nullptr;
    for (const Claim& claim : state.claims) {
        const bool fits =
            claim.kind == Kind::Refund && claim.amount.value && std::ranges::any_of(state.steps, [&](const Step& step) {
                const Instant endedAt = step.phase.stamp.at;
                return step.released == claim.amount.value &&
                       (endedAt == Instant{} || claim.createdAt <= endedAt + 30s);
            });
        if (fits && (release == nullptr || claim.createdAt < release->createdAt))
            release = &claim;
    }
    return release;
}

/// What the provider's running totals say, less the refunds that they counted and that have failed since.
MinorUnits refundedByTotals(const PaymentState& state) {
    MinorUnits sum = 0;
    for (const Step& step : state.steps) {
        MinorUnits most = 0;
        for (const RunningTotal& running : step.refundedTotals) {
            MinorUnits left = running.total - step.released.value_or(0);
            for (const Claim& claim : state.claims) {
                const bool wasCounted = claim.step.value.value_or(step.id) == step.id &&
                                        (running.stamp.undated > 0 || claim.createdAt <= running.stamp.at);
                if (wasCounted && claim.undoneAt >= running.stamp.at && isUndone(claim.status.value.value()))
                    left -= claim.amount.value.value_or(0);
            }
            most = std::max(most, left);
        }
        sum += most;
    }
    return sum;
}

Record recordOf(const Claim& claim, const Record& payment) {
    return {
        .key = {claim.id, payment.key.provider, claim.kind},
        .archived = payment.archived,
        .status = claim.status.value,
        .amount = claim.amount.value,
        .currency = either(claim.currency.value, payment.currency),
        .live = payment.live,
        .createdAt = claim.createdAt,
        .lastEventAt = claim.lastEventAt,
        .customer = payment.customer,
        .customerName = payment.customerName,
        .customerEmail = payment.customerEmail,
        .parent = payment.key.id,
        .reason = claim.reason.value,
        .dueAt = claim.respondBy.value == Instant{} ? std::nullopt : claim.respondBy.value,
    };
}

struct ClaimTotals {
    MinorUnits refunded = 0;
    MinorUnits disputed = 0;
    bool anyOpen = false;
    bool anyLost = false;
};

ClaimTotals totalsOf(const View& view) {
    ClaimTotals totals;
    for (const Record& claim : view.claims) {
        const MinorUnits amount = claim.currency == view.root.currency ? claim.amount.value_or(0) : 0;
        const bool isOpen = isOneOf(claim.status, Status::Open, Status::UnderReview);
        if (isOneOf(claim.status, Status::Pending, Status::Succeeded))
            totals.refunded += amount;
        if (isOpen || claim.status == Status::Lost)
            totals.disputed += amount;
        totals.anyOpen = totals.anyOpen || isOpen;
        totals.anyLost = totals.anyLost || claim.status == Status::Lost;
    }
    return totals;
}

Status statusFrom(const Step* leading, const ClaimTotals& totals, MinorUnits captured, MinorUnits refunded) {
    if (captured > 0 && refunded >= captured)
        return Status::Refunded;
    if (totals.anyOpen)
        return Status::Disputed;
    if (totals.anyLost)
        return Status::ChargedBack;
    if (captured > 0)
        return Status::Captured;
    return leading != nullptr ? statusOf(phaseOf(*leading)) : Status::Pending;
}

std::optional<Doubt> doubtOf(const PaymentState& state, const Step* leading, bool missesRefunds) {
    const auto stillTied = [](const Claim& claim) { return claim.tiedAt == claim.status.stamp.at; };
    if ((leading != nullptr && phaseOf(*leading) == Phase::Failed && leading->tiedAt == leading->phase.stamp.at) ||
        std::ranges::any_of(state.claims, stillTied))
        return Doubt::Tie;
    if (leading != nullptr && phaseOf(*leading) == Phase::Captured && leading->role == StepRole::Witness &&
        !leading->amount.value)
        return Doubt::MissingOrder;
    if (missesRefunds)
        return Doubt::MissingRefunds;
    if (state.particulars.invoice.value && !state.hasInvoice)
        return Doubt::MissingInvoice;
    return state.items.isTruncated() ? std::optional(Doubt::TruncatedItems) : std::nullopt;
}

} // namespace

void derive(const PaymentState& state, View& view) {
    Record& payment = view.root;
    copyParticulars(state.particulars, payment);
    const Claim* release = releaseAmong(state);
    const MinorUnits captured = capturedAmount(state);
    bool refundedWhole = false;
    for (const Claim& claim : state.claims) {
        view.claims.push_back(recordOf(claim, payment));
        if (claim.isWhole.value == true && claim.status.value == Status::Succeeded) {
            refundedWhole = true;
            if (!claim.amount.value && captured > 0)
                view.claims.back().amount = captured;
        }
        if (&claim == release || (claim.kind == Kind::Dispute && !claim.isOpened))
            view.claims.back().status.reset();
    }
    const ClaimTotals totals = totalsOf(view);
    const Step* leading = leadingStep(state);
    const MinorUnits refunded = std::max(totals.refunded, refundedByTotals(state));
    payment.status = refundedWhole ? Status::Refunded : statusFrom(leading, totals, captured, refunded);
    payment.amount = fromClosestStep(state, &Step::amount);
    payment.amountCaptured = captured;
    payment.amountRefunded = refunded;
    payment.amountDisputed = totals.disputed;
    payment.createdAt = createdAt(state);
    for (const Step& step : state.steps) {
        keepLeast(payment.settledAt, step.capturedAt);
        if (payment.status == Status::Canceled && phaseOf(step) == Phase::Canceled && step.phase.stamp.undated == 0)
            keepLeast(payment.settledAt, std::optional(step.phase.stamp.at));
    }
    payment.method = fromClosestStep(state, &Step::method);
    if (payment.status == Status::Failed)
        payment.reason = either(leading->failure.value, fromClosestStep(state, &Step::failure));
    if (payment.status != Status::Captured)
        payment.acknowledgeBy.reset();
    payment.items = state.items.items();
    payment.doubt = doubtOf(state, leading, refunded > totals.refunded);
}

} // namespace paydesk
