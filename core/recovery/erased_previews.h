#pragma once

#include "core/recording/erasure.h"

namespace paydesk {

/// Of a packed payload.
bool speaksOfErased(Connection& database, const Policy& policy, std::optional<Provider> provider,
                    std::string_view packed);

/// Within the transaction of `Recorder::erase`, after it. An item that is yet to be applied will meet a conflict.
void eraseFromRuns(Connection& database, const Erasure& erasure);

} // namespace paydesk
