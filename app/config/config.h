#pragma once

#include "core/node/settings.h"

namespace paydesk {

/// A console on a shared database needs no provider's or consumer's secret, and its user may have none.
enum class Secrets : std::uint8_t { All, OnlyForOwnDatabase };

/// Reads `file`, else $PAYDESK_CONFIG, else the XDG config folder's file if there is one. Throws `UsageError`.
Settings loadSettings(const std::optional<std::filesystem::path>& file, Secrets secrets = Secrets::All);

} // namespace paydesk
