#include "core/support/notes.h"

#include "core/base/errors.h"
#include "core/control/roles.h"

namespace paydesk {

void addNote(Connection& database, const RecordKey& record, const std::string& text) {
    if (text.find_first_not_of(" \t\r\n") == std::string::npos)
        throw UsageError("the note is empty");
    insertAsLogin(database, "notes", "target, written_at, body", {toString(record), database.now(), text});
}

std::vector<Note> notesOn(Connection& database, const RecordKey& record) {
    return database.collect("SELECT actor, written_at, body FROM notes WHERE target = ? ORDER BY id",
                            {toString(record)},
                            [](const SqlRow& row) { return Note{row.text(0), row.instant(1), row.text(2)}; });
}

} // namespace paydesk
