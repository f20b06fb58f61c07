#pragma once

#include "core/recording/erasure.h"

namespace paydesk {

/// Finds all that is stored of the customer with this id or e-mail address, and changes nothing. Guests' payments with
/// a customer's address count as theirs. Throws `InputError` if there is nothing.
Erasure planErasure(Connection& database, const std::string& customer);

} // namespace paydesk
