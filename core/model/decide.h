#pragma once

#include "core/model/aggregate.h"
#include "core/model/fields.h"
#include "core/model/verdict.h"

namespace paydesk {

/// All that `decide` may know besides the record and the facts.
struct Circumstances {
    bool announce = true;
    Instant newsSince{}; ///< A capture, start or renewal before this is history.
};

inline constexpr auto messageTypes =
    names("payment.authorized", "payment.captured", "payment.failed", "payment.canceled", "payment.refunded",
          "payment.changed", "refund.succeeded", "refund.failed", "refund.reversed", "dispute.opened", "dispute.won",
          "dispute.lost", "dispute.closed", "subscription.started", "subscription.renewed", "subscription.changed",
          "subscription.cancellation_scheduled", "subscription.grace", "subscription.on_hold", "subscription.paused",
          "subscription.resumed", "subscription.ended", "subscription.refunded", "record.corrected");

struct Message {
    std::string type;
    Record record;
};

struct Decision {
    Aggregate aggregate;
    View view;
    Verdict verdict = Verdict::Unchanged;
    std::string reason;
    std::vector<FieldChange> changes;
    std::vector<Message> messages;
};

/// Applies the facts that one delivery states about one record. Pure.
Decision decide(const RecordKey& key, Aggregate aggregate, std::span<const Fact* const> facts,
                const Circumstances& circumstances);

Decision decideArchiving(const RecordKey& key, Aggregate aggregate, bool archived);

/// What an invoice has to tell the payments that it is linked to.
std::vector<Fact> factsForPayments(const RecordKey& key, const Aggregate& aggregate);

} // namespace paydesk
