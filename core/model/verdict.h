#pragma once

#include "core/model/names.h"

#include <cstdint>

namespace paydesk {

enum class Verdict : std::uint8_t { Applied, Unchanged, Stale, Duplicate, Informational, Waiting, Failed, Rejected };
constexpr auto namesOf(Verdict /*tag*/) {
    return names("applied", "unchanged", "stale", "duplicate", "informational", "waiting", "failed", "rejected");
}

/// The entrance by which a delivery came.
enum class Source : std::uint8_t { Webhook, Import, Resync, Backfill, Checkout };
constexpr auto namesOf(Source /*tag*/) {
    return names("webhook", "import", "resync", "backfill", "checkout");
}

} // namespace paydesk
