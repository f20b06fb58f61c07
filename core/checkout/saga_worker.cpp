#include "core/checkout/saga_worker.h"

#include "core/base/clock.h"
#include "core/checkout/saga_store.h"
#include "core/model/lang.h"
#include "core/recording/detail.h"

#include <algorithm>

namespace paydesk::checkout {

Duration SagaWorker::step(const std::stop_token& stop) {
    tools_.stop = stop;
    if (systemNow() >= nextReview_)
        reopenFailedRefunds();
    const auto due = tools_.database.column<std::string>(
        "SELECT s.name FROM sagas s LEFT JOIN records r ON r.id = s.payment AND r.provider = 'stripe' AND r.kind = 'payment' "
        "WHERE s.status = 'running' AND (s.due_at <= {now} OR r.version <> s.seen_version) "
        "AND NOT EXISTS (SELECT 1 FROM leases l WHERE l.resource = ? || s.name AND l.expires_at > {now}) ORDER BY s.due_at LIMIT 16",
        {sagaResourcePrefix});
    return std::ranges::any_of(due, [&](const std::string& id) { return advance(id); }) ? Duration{} : 400ms;
}

bool SagaWorker::advance(const std::string& id) {
    bool moved = false;
    for (const auto turn = Turn::take(tools_, id, "saga"); turn && !tools_.stop.stop_requested() && turn->isDue();
         moved = true)
        turn->step();
    return moved;
}

/// A bank may turn a refund down weeks after Stripe called it succeeded.
void SagaWorker::reopenFailedRefunds() {
    const auto failed = tools_.database.collect(
        "SELECT s.name, r.id FROM records r JOIN sagas s ON s.payment = r.parent WHERE r.kind = 'refund' "
        "AND r.status IN ('failed', 'canceled') AND r.sort_time > {now} - ? AND s.status || '' = 'refunded'",
        {Duration(std::chrono::days(90))}, [](const SqlRow& row) { return std::pair(row.text(0), row.text(1)); });
    for (const auto& [id, refund] : failed) {
        // One without a refund of its own relied on somebody else's.
        const auto isUndone = [&](const Saga& saga) {
            return saga.status == SagaStatus::Refunded &&
                   (saga.refund ? saga.refund == refund
                                : findRecord(tools_.database, saga.paymentKey()).value().status == Status::Captured);
        };
        const auto turn = isUndone(loadSaga(tools_.database, id).value()) ? Turn::take(tools_, id, "saga") : nullptr;
        if (!turn || !isUndone(turn->saga))
            continue;
        if (turn->saga.refund) {
            turn->saga.status = SagaStatus::Running;
            turn->step();
        } else {
            turn->stick(Lang::tr("The refund that it relied on has failed, so the customer has paid for nothing."));
            turn->save();
        }
    }
    nextReview_ = systemNow() + 1min;
}

} // namespace paydesk::checkout
