#pragma once

#include "core/model/record.h"

#include <span>
#include <variant>

namespace paydesk {

/// A value as tables, JSON, CSV and the timeline show it. `std::monostate` is "unknown".
using FieldValue = std::variant<std::monostate, bool, std::int64_t, std::string, Instant, Money, Items>;

enum class FieldType : std::uint8_t { Id, Text, Word, Status, Sentence, Flag, Count, Time, Amount, ItemList };

struct Column {
    std::string_view name; ///< In JSON and CSV.
    std::string title;     ///< For people.
    FieldType type{};
    bool prominent = false; ///< Shown in a table unless the user chooses otherwise.
};

struct Field {
    Column column;
    FieldValue (*read)(const Record& record, Instant now) = nullptr;
    bool tracked = true; ///< Whether a change to it is a change of state.
};

/// The one description of a kind's fields.
std::span<const Field> fieldsOf(Kind kind);

struct FieldChange {
    Kind kind{};
    std::string record; ///< Empty for the record that owns the timeline.
    std::string field;
    FieldValue before;
    FieldValue after;

    bool operator==(const FieldChange&) const = default;
};

std::vector<FieldChange> changesBetween(const Record& before, const Record& after);

} // namespace paydesk
