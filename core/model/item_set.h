#pragma once

#include "core/model/stated.h"

namespace paydesk {

struct ItemList {
    Items items;
    bool complete = true;

    auto operator<=>(const ItemList&) const = default;
};

/// The newest complete list, and what truncated lists have said since.
struct ItemSet {
    Stated<Items> whole;
    std::vector<Stated<Item>> since;
    std::optional<Stamp> truncatedAt;

    void offer(const std::optional<ItemList>& list, const Stamp& stamp);
    void offer(const ItemSet& other);

    Items items() const;
    bool isTruncated() const { return truncatedAt && (!whole.value || whole.stamp < *truncatedAt); }
};

} // namespace paydesk
