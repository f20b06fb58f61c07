#pragma once

#include "core/node/settings.h"

namespace paydesk {

struct Finding {
    enum class Level : std::uint8_t { Fine, Warning, Problem };

    std::string subject;
    Level level{};
    std::string text;
    std::string remedy;
};

constexpr auto namesOf(Finding::Level /*tag*/) {
    return names("ok", "warning", "problem");
}

/// Tries the database, the consumers and each provider's credentials. It changes nothing and sends no message.
void examine(const Settings& settings, const std::function<void(const Finding&)>& report);

} // namespace paydesk
