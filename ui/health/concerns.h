#pragma once

#include "core/recording/detail.h"
#include "ui/health/findings.h"
#include "ui/workspace/health.h"

namespace paydesk::ui {

/// What needs attention now, the gravest first.
std::vector<Finding> concernsOf(const Health& health, const Pulse& pulse);

bool needsAttention(const ConsumerHealth& consumer);
Finding findingOf(const ConsumerHealth& consumer);
Finding findingOf(const ProviderHealth& provider);
/// For a handling time that nears the lease length.
QString warningOf(const HandlingTime& handling);

QString textOf(Duration duration);
/// "1,204"
QString textOf(std::int64_t count);

} // namespace paydesk::ui
