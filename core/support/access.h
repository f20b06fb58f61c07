#pragma once

#include "core/base/json.h"
#include "core/database/connection.h"

namespace paydesk {

/// Whether a customer has access through any provider, and why. Test purchases are answered apart, under "test".
json::object accessOf(Connection& database, const std::string& customer, Instant now);

} // namespace paydesk
