#pragma once

#include "core/database/connection.h"

namespace paydesk {

/// Each role may do all that the one before it may. The owner of an SQLite file is the service.
enum class Role : std::uint8_t { Support, Operator, Service };
constexpr auto namesOf(Role /*tag*/) {
    return names("support", "operator", "service");
}

struct Login {
    std::string name;
    Role role{};
};

/// Who is connected, and what the database lets them do.
Login currentLogin(Connection& database);

/// Gives an existing login exactly the rights of `Support` or `Operator`.
void grantRole(Connection& database, Role role, const std::string& login);

/// Inserts a row whose `actor` is whoever is connected.
void insertAsLogin(Connection& database, std::string_view table, std::string_view columns, Values values);

} // namespace paydesk
