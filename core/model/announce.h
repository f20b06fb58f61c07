#pragma once

#include "core/model/decide.h"

namespace paydesk {

/// Adds the messages for the change from `before` to the decision's view, and remembers them in its aggregate.
/// What must stay silent is remembered all the same.
void announce(const View& before, Decision& decision, const Circumstances& circumstances, bool onlyFilledGaps);

} // namespace paydesk
