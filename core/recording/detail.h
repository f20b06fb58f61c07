#pragma once

#include "core/database/connection.h"
#include "core/model/aggregate.h"
#include "core/model/fields.h"
#include "core/model/verdict.h"
#include "core/outbox/dispatches.h"

namespace paydesk {

/// A row of the journal, without its payload.
struct DeliveryInfo {
    std::int64_t id = 0;
    Provider provider{};
    std::optional<std::string> eventId;
    std::optional<std::string> type;
    Source source{};
    std::optional<RecordKey> record;
    std::optional<Instant> occurredAt;
    Instant receivedAt;
    Verdict verdict{};
    std::string reason; ///< For `formatSentence`.
    std::optional<std::string> apiVersion;
    std::string verification;

    bool operator==(const DeliveryInfo&) const = default;
};

struct MessageInfo {
    std::int64_t number = 0;
    std::string type;

    bool operator==(const MessageInfo&) const = default;
};

/// What one delivery, or one operator's action, did to a record.
struct TimelineEntry {
    std::int64_t position = 0;
    std::optional<DeliveryInfo> delivery;
    std::optional<std::string> actor;
    Instant recordedAt;
    Verdict verdict{};
    std::string reason;       ///< For `formatSentence`.
    std::int64_t version = 0; ///< The record's, afterwards.
    std::vector<FieldChange> changes;
    std::vector<MessageInfo> messages;

    bool operator==(const TimelineEntry&) const = default;
};

/// One try at paying: a Stripe charge.
struct AttemptInfo {
    std::string id;
    Status status{};
    std::optional<Instant> createdAt;
    std::optional<std::string> method;
    std::optional<std::string> failure;
    std::optional<CardChecks> checks;
    bool wasHeld = false;
    std::optional<MinorUnits> amount;

    bool operator==(const AttemptInfo&) const = default;
};

struct RecordDetail {
    Record record;
    std::optional<Balance> balance; ///< Of the payment, also for its refunds and disputes.
    std::vector<AttemptInfo> attempts;
    std::vector<Record> linked;          ///< What it belongs to, then what belongs to it, newest first.
    std::vector<TimelineEntry> timeline; ///< In order of arrival. A refund or dispute shows its payment's.
    std::map<std::int64_t, std::vector<Dispatch>> dispatches; ///< By the number of a message in the timeline.
    bool timelineIsCut = false;                               ///< Older entries than these exist.
};

std::optional<Record> findRecord(Connection& database, const RecordKey& key);
/// Records as people see them, listed or not. `condition` is on the table called `r`.
std::vector<Record> selectRecords(Connection& database, std::string_view condition, const Values& values);
/// Empty for an unknown record, and for a refund or dispute.
Aggregate loadState(Connection& database, const RecordKey& key);
std::vector<AttemptInfo> attemptsOf(const Aggregate& payment);
/// The listed records with this id, a payment first. An App Store id can name several kinds.
std::vector<RecordKey> findKeys(Connection& database, Provider provider, const std::string& id);

std::optional<RecordDetail> loadDetail(Connection& database, const RecordKey& key, int mostEntries = 500);

/// All of the record's own entries, in order, even if it is not listed.
std::vector<TimelineEntry> loadEntries(Connection& database, const RecordKey& key);

std::optional<DeliveryInfo> findDelivery(Connection& database, std::int64_t id);
/// The stored JSON, or the text of a delivery that was no JSON. Duplicates and rejected deliveries have none.
std::optional<std::string> loadPayload(Connection& database, std::int64_t delivery);

/// A cheap look at the database, for a console to take a few times a second.
struct Pulse {
    std::optional<Instant> lastDeliveryAt; ///< None while the journal is empty.
    std::int64_t failedDeliveries = 0;     ///< Counted up to 1000, like the next.
    std::int64_t openDisputes = 0;
    bool hasLiveMoney = false; ///< Among the newest payments, like the next.
    bool hasTestMoney = false;
    bool isDemo = false;

    bool operator==(const Pulse&) const = default;
};

Pulse takePulse(Connection& database);

} // namespace paydesk
