#pragma once

#include "core/model/aggregate.h"

// The parts of `decide`. Nothing outside this folder calls them, except `statusOf`.
namespace paydesk {

/// The newer, or final, statement that a fact lost to.
struct Winner {
    Kind kind{};
    Status status{};
    Stamp stamp;
};

/// What merging found worth telling.
struct Findings {
    bool anyCurrent = false;
    std::optional<Winner> lostTo;
    bool contradiction = false;
};

/// The stamp of a fact about an object whose newest statement so far is `newest`, which it then updates.
Stamp takeStamp(const When& when, Stamp& newest, std::int32_t rank);

void offer(StatedParticulars& held, const Particulars& said, const Stamp& stamp);
void offer(StatedParticulars& held, const StatedParticulars& said);
void copyParticulars(const StatedParticulars& particulars, Record& record);

/// `shared` is the stamp for what the payment's objects have in common.
void merge(PaymentState& state, const PaymentFact& fact, const When& when, Stamp shared, Findings& findings);
void merge(SubscriptionState& state, const SubscriptionFact& fact, const When& when, Stamp shared, Findings& findings);

void derive(const PaymentState& state, View& view);
void derive(const SubscriptionState& stored, View& view);

Status statusOf(Phase phase);
bool isUndone(Status refundStatus);

} // namespace paydesk
