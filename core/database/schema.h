#pragma once

#include "core/database/connection.h"

namespace paydesk {

/// Creates the schema or brings it up to date. Programs that start together take turns, so it happens once.
/// Throws `DatabaseError` if the schema is newer than this program.
void migrate(Connection& database);
/// Only as far as that version.
void migrateTo(Connection& database, std::int64_t version);
/// 0 for an empty database.
std::int64_t storedVersion(Connection& database);

/// Changes nothing, and throws `DatabaseError` with `Trouble::Schema` unless the schema is this program's.
void requireCurrentSchema(Connection& database);

/// What a console does on connecting: it migrates its own SQLite file, but never a shared database.
void prepareForConsole(Connection& database);

Instant databaseCreatedAt(Connection& database);

/// Adds `count` to a counter, within the caller's transaction if there is one, and returns the new value.
std::int64_t advanceCounter(Connection& database, std::string_view name, std::int64_t count);

} // namespace paydesk
