#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

struct Note {
    std::string author;
    Instant writtenAt;
    std::string text;

    bool operator==(const Note&) const = default;
};

inline constexpr std::size_t longestNote = 20'000;

/// Every role may write one. Throws `UsageError` for a note that is empty or too long.
void addNote(Connection& database, const RecordKey& record, const std::string& text);
/// Oldest first.
std::vector<Note> notesOn(Connection& database, const RecordKey& record);

/// Every role may take a dispute, also from someone else, or hand it back.
void setCaseTaken(Connection& database, const RecordKey& dispute, bool taken);
std::optional<std::string> holderOfCase(Connection& database, const RecordKey& dispute);

/// The query behind `holderOfCase`, for an expression that gives the `toString` of the dispute.
std::string holderSql(std::string_view target);

} // namespace paydesk
