#pragma once

#include "core/base/json.h"

namespace paydesk::stripe {

/// Replaces client secrets and links that grant access, wherever they stand, by "[removed]".
void removeSecrets(json::value& payload);

} // namespace paydesk::stripe
