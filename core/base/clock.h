#pragma once

#include "core/model/instant.h"

namespace paydesk {

inline Instant systemNow() {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

} // namespace paydesk
