#include "core/support/notes.h"

#include "core/base/errors.h"
#include "core/control/roles.h"
#include "core/model/lang.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

void append(Connection& database, const RecordKey& record, std::string_view kind, const std::string& text) {
    insertAsLogin(database, "notes", "target, written_at, kind, body", {toString(record), database.now(), kind, text});
}

} // namespace

void addNote(Connection& database, const RecordKey& record, const std::string& text) {
    if (text.find_first_not_of(" \t\r\n") == std::string::npos)
        throw UsageError(Lang::tr("the note is empty"));
    if (text.size() > longestNote)
        throw UsageError(Lang::tr("a note may be at most {} bytes long", longestNote));
    append(database, record, "note", text);
}

std::vector<Note> notesOn(Connection& database, const RecordKey& record) {
    return database.collect("SELECT actor, written_at, body FROM notes WHERE target = ? AND kind = 'note' ORDER BY id",
                            {toString(record)},
                            [](const SqlRow& row) { return Note{row.text(0), row.instant(1), row.text(2)}; });
}

void setCaseTaken(Connection& database, const RecordKey& dispute, bool taken) {
    append(database, dispute, taken ? "taken" : "left", "");
}

std::optional<std::string> holderOfCase(Connection& database, const RecordKey& dispute) {
    return database.scalar<std::string>(holderSql("?"), {toString(dispute)});
}

std::string holderSql(std::string_view target) {
    return fmt::format(
        "SELECT CASE WHEN n.kind = 'taken' THEN n.actor END FROM notes n WHERE n.target = {} AND n.kind <> 'note' "
        "ORDER BY n.id + 0 DESC LIMIT 1",
        target);
}

} // namespace paydesk
