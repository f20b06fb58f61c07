#pragma once

#include "core/database/connection.h"

namespace paydesk {

struct Violation {
    std::string subject;
    std::string problem;
};

struct CheckResult {
    std::int64_t records = 0;
    std::int64_t violations = 0;
};

/// Verifies every invariant of the stored data, as of one moment and beside running writers.
CheckResult checkDatabase(Connection& database, const std::function<void(const Violation&)>& onViolation);

} // namespace paydesk
