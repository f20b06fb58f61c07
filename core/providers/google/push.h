#pragma once

#include "core/providers/provider_settings.h"
#include "core/providers/webhook.h"

namespace paydesk::google {

/// Checks a Pub/Sub push's OIDC token, on any thread. It fetches Google's keys only where the request may wait.
Verifier makeVerifier(const GoogleSettings& settings);

/// Throws `ApiError` unless the keys can be fetched.
void probeKeys(const GoogleSettings& settings);

/// Replaces a push's base64 `message.data` by the notification that it holds, if it holds one.
void decodeData(json::value& push);

/// Set on a push whose notification is for another package.
inline constexpr std::string_view foreignMark = "paydesk_foreign_package";

} // namespace paydesk::google
