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

} // namespace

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
    for (Record& claim : view.claims) {
        const auto known = std::ranges::find_if(memory.claims, [&](const ClaimMemory& one) {
            return one.id == claim.key.id && one.kind == claim.key.kind;
        });
        claim.version = known == memory.claims.end() ? 0 : known->version;
    }
    return view;
}

} // namespace paydesk
