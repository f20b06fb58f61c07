#include "core/checkout/saga_worker.h"

#include "core/checkout/saga_store.h"

#include <algorithm>

namespace paydesk::checkout {

Duration SagaWorker::step(const std::stop_token& stop) {
    tools_.stop = stop;
    const auto due = tools_.database.collect(
        "SELECT s.name FROM sagas s LEFT JOIN records r ON r.id = s.payment AND r.provider = 'stripe' AND r.kind = 'payment' "
        "WHERE s.status = 'running' AND (s.due_at <= {now} OR r.version <> s.seen_version) "
        "AND NOT EXISTS (SELECT 1 FROM leases l WHERE l.resource = ? || s.name AND l.expires_at > {now}) ORDER BY s.due_at LIMIT 16",
        {sagaResourcePrefix}, [](const SqlRow& row) { return row.text(0); });
    return std::ranges::any_of(due, [&](const std::string& id) { return advance(id); }) ? Duration{} : 400ms;
}

bool SagaWorker::advance(const std::string& id) {
    bool moved = false;
    for (const auto turn = Turn::take(tools_, id, "saga"); turn && !tools_.stop.stop_requested() && turn->isDue();
         moved = true)
        turn->step();
    return moved;
}

} // namespace paydesk::checkout
