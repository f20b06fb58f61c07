#pragma once

#include "app/config/section.h"
#include "core/outbox/consumers.h"

namespace paydesk {

std::vector<ConsumerSettings> readConsumers(const Section& top);

} // namespace paydesk
