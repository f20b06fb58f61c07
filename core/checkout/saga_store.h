#pragma once

#include "core/checkout/saga.h"

namespace paydesk {

inline constexpr std::string_view sagaResourcePrefix = "checkout/";

/// False if there is one with its id already.
bool insertSaga(Connection& database, const Saga& saga);
/// Only for the holder of its lease, or while it is stuck.
void saveSaga(Connection& database, const Saga& saga);

/// Within the caller's transaction. Takes an id or "all", and says what it took. Throws `InputError` if none is stuck.
std::string retrySagas(Connection& database, const std::string& which, const std::string& actor);
/// Within the caller's transaction: an order's reference may be an e-mail address.
void eraseFromSagas(Connection& database, const std::vector<std::string>& payments);

} // namespace paydesk
