#pragma once

#include "core/base/json.h"
#include "core/support/disputes.h"

namespace paydesk {

/// Stripe's limit for all the files of one dispute.
inline constexpr std::size_t largestEvidenceBytes = 4'500'000;

enum class WithNotes : std::uint8_t { No, Yes };

/// One self-contained page for a bank, in the HTML that `QTextDocument` also lays out. Times are in UTC.
std::string evidenceHtml(const DisputeCase& found, WithNotes notes, Instant now);
json::object evidenceJson(const DisputeCase& found, WithNotes notes, Instant now);

} // namespace paydesk
