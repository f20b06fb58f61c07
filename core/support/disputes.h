#pragma once

#include "core/listing/listing.h"
#include "core/support/history.h"
#include "core/support/notes.h"

namespace paydesk {

enum class Queue : std::uint8_t { Chargebacks, Inquiries };

/// Undecided disputes. Ascending by time, the soonest deadline is first, and those that await no answer are last.
const Listing& disputeQueue(Queue queue);

/// "2 d 4 h", "35 min" or "overdue".
std::string timeLeft(Instant deadline, Instant now);

struct Stake {
    Queue queue{};
    bool live = false;
    Money amount;
    std::int64_t disputes = 0;

    bool operator==(const Stake&) const = default;
};

std::vector<Stake> readStakes(Connection& database);

struct LabelledText {
    std::string label;
    std::string text;
    std::string_view name; ///< In JSON, if it goes there.

    bool operator==(const LabelledText&) const = default;
};

/// All that bears on one dispute, or on a payment that has none yet.
struct DisputeCase {
    std::optional<Record> dispute;
    RecordDetail payment;
    std::vector<LabelledText> checks; ///< Of the card that paid. Empty where the provider tells none.
    std::vector<Moment> history;      ///< Of the payment, its refunds and disputes, and its subscription.
    std::optional<std::string> customer;
    std::vector<Record> earlier; ///< The customer's earlier payments and other disputes, newest first, up to 100.
    std::optional<Record> subscription;
    std::optional<Instant> canceledAt;
    std::vector<std::string> warnings;
    std::optional<std::string> takenBy;
    std::vector<Note> notes; ///< On the dispute and on the payment, oldest first.
};

/// From a dispute, a payment or a refund.
std::optional<DisputeCase> loadCase(Connection& database, const RecordKey& key);

} // namespace paydesk
