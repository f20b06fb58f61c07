#include "core/model/merging.h"

#include <boost/pfr/core.hpp>

namespace paydesk {
namespace {

constexpr std::size_t particularCount = boost::pfr::tuple_size_v<Particulars>;
static_assert(particularCount == boost::pfr::tuple_size_v<StatedParticulars>);

template <class Said, class... Rest> void offerEach(StatedParticulars& held, const Said& said, const Rest&... rest) {
    [&]<std::size_t... index>(std::index_sequence<index...>) {
        (boost::pfr::get<index>(held).offer(boost::pfr::get<index>(said), rest...), ...);
    }(std::make_index_sequence<particularCount>{});
}

} // namespace

Stamp takeStamp(const When& when, Stamp& newest, std::int32_t rank) {
    const Stamp stamp = when.dating == Dating::Undated
                            ? Stamp{.at = newest.at, .undated = newest.undated + 1, .rank = rank}
                            : Stamp{.at = when.at, .rank = rank};
    newest = std::max(newest, stamp);
    return stamp;
}

void offer(StatedParticulars& held, const Particulars& said, const Stamp& stamp) {
    offerEach(held, said, stamp);
}

void offer(StatedParticulars& held, const StatedParticulars& said) {
    offerEach(held, said);
}

void copyParticulars(const StatedParticulars& particulars, Record& record) {
    record.currency = particulars.currency.value;
    record.live = particulars.live.value;
    record.customer = particulars.customer.value;
    record.customerName = particulars.customerName.value;
    record.customerEmail = particulars.customerEmail.value;
    record.parent = particulars.subscription.value;
    record.invoice = particulars.invoice.value;
    record.order = particulars.order.value;
    record.name = particulars.description.value;
    if (particulars.acknowledgeBy.value != Instant{})
        record.acknowledgeBy = particulars.acknowledgeBy.value;
}

Status statusOf(Phase phase) {
    switch (phase) {
    case Phase::RequiresAction: return Status::RequiresAction;
    case Phase::Failed: return Status::Failed;
    case Phase::Authorized: return Status::Authorized;
    case Phase::Canceled: return Status::Canceled;
    case Phase::Captured: return Status::Captured;
    default: return Status::Pending;
    }
}

bool isUndone(Status refundStatus) {
    return isOneOf(refundStatus, Status::Failed, Status::Canceled, Status::Reversed);
}

} // namespace paydesk
