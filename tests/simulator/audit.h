#pragma once

#include "tests/simulator/world.h"

namespace paydesk::test {

/// Each way in which a world that has come to rest is not as its stories say. `decide` has no part in the expectations.
std::vector<std::string> audit(World& world);

} // namespace paydesk::test
