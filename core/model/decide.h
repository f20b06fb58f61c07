#pragma once

#include "core/model/aggregate.h"
#include "core/model/fields.h"
#include "core/model/verdict.h"

#include <functional>

namespace paydesk {

/// All that `decide` may know besides the record and the facts.
struct Circumstances {
    bool announce = true;
    Instant newsSince{}; ///< A capture, start or renewal before this is history.
    /// Even without `announce`, for a record that events have spoken of: its consumers are waiting to hear how it ends.
    bool announceFollowed = false;
    std::string_view accountKey; ///< The key of the metadata that holds the merchant's id of the customer.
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
    std::vector<RecordKey> claimsToWrite;
    bool settlesDoubt = false;
};

/// Applies the facts that one delivery states about one record. Pure.
Decision decide(const RecordKey& key, Aggregate aggregate, std::span<const Fact* const> facts,
                const Circumstances& circumstances);

/// Only the state that `decide` would leave, which is all that a rebuild needs.
void absorb(Aggregate& aggregate, std::span<const Fact* const> facts, std::string_view accountKey);

Decision decideArchiving(const RecordKey& key, Aggregate aggregate, bool archived);
/// Says whose purchase it is, whatever the provider says. Consumers that have heard of it hear of the change.
Decision decideAssignment(const RecordKey& key, Aggregate aggregate, const std::string& account);

/// Replaces a record's state by one rebuilt from its journal, whose memory must be the stored one. `stored` is what
/// its rows show. The version always rises, and a refund or dispute that the journal lacks is no longer listed.
Decision decideCorrection(const View& stored, Aggregate rebuilt, bool announces);

/// What an invoice has to tell the payments that it is linked to.
std::vector<Fact> factsForPayments(const RecordKey& key, const Aggregate& aggregate);

/// Decides once on each record that a delivery's facts reach, among them the payments of its invoices.
void decideEach(std::span<const Fact> facts, const Circumstances& circumstances,
                const std::function<Aggregate(const RecordKey&)>& stateOf,
                const std::function<void(const RecordKey&, Decision)>& onDecision);

/// A record as somebody saw it. Stored by `codec`.
struct SeenVersion {
    RecordKey record;
    std::int64_t version = 0;
    /// Of its fields, or 0. A preview sees versions that do not exist yet, and another writer may reach the same
    /// number.
    std::uint64_t fingerprint = 0;

    bool operator==(const SeenVersion&) const = default;
};

SeenVersion seenOf(const RecordKey& key, const Aggregate& aggregate);

} // namespace paydesk
