#pragma once

#include "app/cli/command.h"
#include "core/listing/listing.h"

namespace paydesk::cli {

std::array<Option, 3> deliveryOptions();

/// From whichever of the filtering options the command has.
ListQuery filterOf(Invocation& call);

/// As a table, JSON or CSV.
void printList(Invocation& call, const Listing& listing, const ListQuery& query, std::optional<std::int64_t> limit);

} // namespace paydesk::cli
