#pragma once

#include "core/base/json.h"

namespace paydesk {

/// Blanks names, e-mail and postal addresses and telephone numbers in any provider's payload or in a message, and the
/// merchant's free text, which may repeat them. Ids, money, times, and the metadata that gives the order or the
/// account stay, unless they are e-mail addresses. Doing it again changes nothing.
void removePersonalData(json::value& payload, std::string_view accountKey);

bool holdsEmailAddress(std::string_view text);

} // namespace paydesk
