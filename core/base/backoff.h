#pragma once

#include "core/model/instant.h"

#include <stop_token>

namespace paydesk {

/// Doubles from `first` with each failure up to `longest`, less a random part of up to half.
Duration backoff(std::int64_t failures, Duration first, Duration longest);

/// Sleeps, unless asked to stop.
void rest(Duration length, const std::stop_token& stop);

} // namespace paydesk
