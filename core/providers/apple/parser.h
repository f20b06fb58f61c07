#pragma once

#include "core/providers/payload.h"

namespace paydesk::apple {

/// Reads an opened notification, an opened transaction or a wrapped answer. Throws `InputError`.
void parse(JsonView payload, Parsed& parsed);

bool recognises(JsonView entry);

} // namespace paydesk::apple
