#include "core/model/item_set.h"

#include <algorithm>

namespace paydesk {
namespace {

const std::string& idOf(const Stated<Item>& stated) {
    return stated.value.value().id;
}

} // namespace

void ItemSet::offer(const std::optional<ItemList>& list, const Stamp& stamp) {
    if (!list)
        return;
    ItemSet said;
    if (list->complete) {
        said.whole = {list->items, stamp};
    } else {
        said.truncatedAt = stamp;
        for (const Item& item : list->items)
            said.since.push_back({item, stamp});
    }
    offer(said);
}

void ItemSet::offer(const ItemSet& other) {
    whole.offer(other.whole);
    keepGreatest(truncatedAt, other.truncatedAt);
    for (const Stated<Item>& item : other.since) {
        const auto place = std::ranges::lower_bound(since, idOf(item), {}, idOf);
        if (place != since.end() && idOf(*place) == idOf(item))
            place->offer(item);
        else
            since.insert(place, item);
    }
    std::erase_if(since, [&](const Stated<Item>& item) { return whole.value && item.stamp <= whole.stamp; });
}

Items ItemSet::items() const {
    Items all = whole.value.value_or(Items{});
    for (const Stated<Item>& newer : since) {
        const auto known = std::ranges::find(all, idOf(newer), &Item::id);
        (known == all.end() ? all.emplace_back() : *known) = newer.value.value();
    }
    return all;
}

} // namespace paydesk
