#pragma once

#include "core/database/connection.h"

namespace paydesk {

/// What decides together with the journal. It is stored, so that a `check` or a rebuild anywhere gives the same.
struct Policy {
    std::string accountKey;
    bool hasErasures = false;
    bool isDemo = false; ///< It was filled with made-up payments, which look live.
};

Policy readPolicy(Connection& database);
/// Holds for what is recorded from now on. A rebuild brings earlier records in line.
void setAccountKey(Connection& database, const std::string& key);
void markAsDemo(Connection& database);

} // namespace paydesk
