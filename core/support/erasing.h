#pragma once

#include "core/recording/erasure.h"

#include <set>

namespace paydesk {

struct ErasurePlan {
    Erasure erasure;
    std::set<std::string> known; ///< The names and addresses that would go.
    /// Other customers who have used one of those addresses, and are not erased.
    std::set<std::string> others;
};

/// Finds all that is stored of the customer with this id or e-mail address, and changes nothing. Throws `InputError` if
/// there is nothing.
ErasurePlan planErasure(Connection& database, const std::string& customer);

} // namespace paydesk
