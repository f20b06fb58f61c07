#pragma once

#include "core/recording/detail.h"

namespace paydesk {

/// Something that happened to a customer's money or access, in words for people.
struct Moment {
    Instant at;
    RecordKey record;
    std::string text;
    std::optional<Money> amount;

    bool operator==(const Moment&) const = default;
};

/// Oldest first, by the providers' own times, whatever the order in which they told of it.
std::vector<Moment> historyOf(Connection& database, std::span<const Record> records);

/// When its renewal was turned off, unless it is on again.
std::optional<Instant> canceledAt(Connection& database, const Record& subscription);

} // namespace paydesk
