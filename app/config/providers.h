#pragma once

#include "app/config/section.h"
#include "core/providers/provider_settings.h"

namespace paydesk {

ProviderSettings readProviderSections(const Section& top);

} // namespace paydesk
