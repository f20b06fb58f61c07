#include "core/model/codec.h"
#include "core/model/merging.h"

#include <algorithm>

namespace paydesk {
namespace {

void derive(std::monostate /*unknown*/, View& /*view*/) {}

void derive(const CustomerState& state, View& view) {
    copyParticulars(state.particulars, view.root);
}

void derive(const InvoiceState& state, View& view) {
    copyParticulars(state.share.particulars, view.root);
    view.root.items = state.share.items.items();
    if (state.isPaid && state.payments.empty())
        view.root.doubt = Doubt::MissingPayment;
}

/// Where the claim is or belongs, and whether it is there.
template <class Claims> auto placeOf(Claims& claims, const RecordKey& key) {
    const auto keyOf = [](const ClaimMemory& one) { return std::tie(one.id, one.kind); };
    const auto place = std::ranges::lower_bound(claims, std::tie(key.id, key.kind), {}, keyOf);
    return std::pair(place, place != claims.end() && keyOf(*place) == std::tie(key.id, key.kind));
}

} // namespace

ClaimMemory& memoryOf(Memory& memory, const RecordKey& claim) {
    const auto [place, isThere] = placeOf(memory.claims, claim);
    return isThere ? *place : *memory.claims.insert(place, {claim.kind, claim.id});
}

std::string encodeAggregate(const Aggregate& aggregate) {
    return codec::encode(aggregate);
}

Aggregate decodeAggregate(std::string_view bytes) {
    return codec::decode<Aggregate>(bytes);
}

View viewOf(const RecordKey& key, const Aggregate& aggregate) {
    const Memory& memory = aggregate.memory;
    View view{
        .root = {
            .key = key, .version = memory.version, .archived = memory.archived, .lastEventAt = aggregate.lastEventAt}};
    std::visit([&](const auto& state) { derive(state, view); }, aggregate.state);
    if (!view.root.doubt && aggregate.contradictedAt >= aggregate.newest.at)
        view.root.doubt = Doubt::Undated;
    // The stores know a customer only by the id that the merchant's app gave them.
    view.root.account = either(either(memory.assignedAccount, aggregate.account.value),
                               key.provider != Provider::Stripe ? view.root.customer : std::nullopt);
    if (view.root.account)
        view.root.account = canonicalAccount(std::move(*view.root.account));
    for (Record& claim : view.claims) {
        claim.account = view.root.account;
        const auto [place, isThere] = placeOf(memory.claims, claim.key);
        claim.version = isThere ? place->version : 0;
    }
    return view;
}

} // namespace paydesk
