#pragma once

#include "core/base/json.h"
#include "core/database/connection.h"
#include "core/model/record.h"

namespace paydesk {

/// Why a subscription gives access or none.
std::string explainAccess(const Record& subscription, Instant now, const std::function<std::string(Instant)>& format);

/// Whether a customer has access through any provider, and why. Test purchases are answered apart, under "test".
json::object accessOf(Connection& database, const std::string& customer, Instant now);

} // namespace paydesk
