#pragma once

#include "core/model/instant.h"

#include <string>

namespace paydesk {

struct CheckoutSettings {
    std::string fulfilUrl; ///< Without it a checkout ends when it is paid.
    std::string key;       ///< The secret, decoded.
    Duration abandonAfter = 1h;
    Duration firstRetry = 1s;
    int attempts = 20; ///< Failures in a row after which a step stops for an operator.
};

} // namespace paydesk
