#pragma once

#include "core/model/instant.h"
#include "core/model/money.h"

#include <vector>

class QTimeZone;

namespace paydesk {

/// One way to read what somebody typed.
struct SearchReading {
    std::string words;                 ///< Empty for an amount alone.
    bool isCard = false;               ///< The words are a card's last four digits.
    std::vector<std::int64_t> amounts; ///< As `FaceValue`. "1.234" may be two.
    std::optional<std::pair<Instant, Instant>> days;
};

/// The text as a whole, and as words or a card beside an amount or a date.
std::vector<SearchReading> readingsOf(std::string_view text, const QTimeZone& zone);
/// The parts of an address or a sentence that may be ids or e-mail addresses, the last first.
std::vector<std::string> idsWithin(std::string_view text);
/// Without spaces, the quotes and stops around it, or the secret part of a client secret.
std::string asId(std::string_view text);

} // namespace paydesk
