#pragma once

#include "app/cli/command.h"

namespace paydesk::cli {

Exit show(Invocation& call);

} // namespace paydesk::cli
