#pragma once

#include "app/cli/command.h"
#include "core/listing/listing.h"

namespace paydesk::cli {

inline constexpr std::array deliveryOptions{
    Option{"type", "TYPE", "Only deliveries of this type"},
    Option{"api-version", "VERSION", "Only deliveries in this API version"},
    Option{"parser-version", "N", "Only deliveries that this parser version read"}};

/// From whichever of the filtering options the command has.
ListQuery filterOf(Invocation& call);

/// As a table, JSON or CSV.
void printList(Invocation& call, const Listing& listing, const ListQuery& query, std::optional<std::int64_t> limit);

} // namespace paydesk::cli
