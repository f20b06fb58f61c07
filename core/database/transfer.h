#pragma once

#include "core/database/connection.h"

namespace paydesk {

/// Writes a consistent copy of an SQLite database, which may be in use, to a new file.
void backUp(Connection& database, const std::filesystem::path& file);

/// Copies an SQLite database as of one moment into an empty one on a server, all or nothing. Returns each table's
/// count of rows, which it has checked on both sides.
std::map<std::string, std::int64_t> copyDatabase(Connection& source, Connection& target);

} // namespace paydesk
