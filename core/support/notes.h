#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

struct Note {
    std::string author;
    Instant writtenAt;
    std::string text;
};

/// Every role may write one. Throws `UsageError` for an empty note.
void addNote(Connection& database, const RecordKey& record, const std::string& text);

/// Oldest first.
std::vector<Note> notesOn(Connection& database, const RecordKey& record);

} // namespace paydesk
