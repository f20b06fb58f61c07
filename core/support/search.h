#pragma once

#include "core/recording/detail.h"

class QTimeZone;

namespace paydesk {

inline constexpr std::size_t longestSearchText = 2000;

/// A record, or else an event that is about none. A record of `Kind::Customer` leads to that customer's page.
struct SearchHit {
    std::optional<Record> record;
    std::optional<DeliveryInfo> delivery;

    bool operator==(const SearchHit&) const = default;
};

/// Whole matches come first, then the newest. Dates in the text are days in `zone`. Throws `InputError` for a text
/// past the limit.
std::vector<SearchHit> search(Connection& database, std::string_view text, const QTimeZone& zone, int most = 30);

} // namespace paydesk
