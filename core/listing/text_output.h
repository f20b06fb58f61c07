#pragma once

#include "core/model/fields.h"

class QTimeZone;

namespace paydesk {

/// "2027-01-02 14:02:11"
std::string formatTime(Instant instant, const QTimeZone& zone);

/// Replaces the time marks in a stored sentence by times in `zone`. A time on the day of `sameDayAs` has no date.
std::string formatSentence(std::string_view sentence, const QTimeZone& zone, std::optional<Instant> sameDayAs = {});

/// A value for people. Unknown is empty.
std::string formatValue(const FieldValue& value, FieldType type, const QTimeZone& zone);

/// Lines that end in CRLF. Values are those of the JSON, and no text can be taken for a spreadsheet formula.
std::string csvHeader(std::span<const Column> columns);
std::string csvLine(std::span<const Column> columns, std::span<const FieldValue> values);

} // namespace paydesk
