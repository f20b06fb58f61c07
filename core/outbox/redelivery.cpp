#include "core/outbox/redelivery.h"

#include "core/base/clock.h"
#include "core/base/errors.h"
#include "core/model/lang.h"
#include "core/outbox/consumers.h"
#include "core/outbox/dispatches.h"
#include "core/outbox/messages.h"

#include <algorithm>

namespace paydesk {

std::vector<Redelivery> planRedeliveries(Connection& database, const std::vector<std::int64_t>& messages,
                                         const std::optional<std::string>& consumer) {
    auto subscribers = loadSubscribers(database);
    std::erase_if(subscribers, [&](const Subscriber& one) { return consumer && one.name != consumer; });
    if (consumer && subscribers.empty())
        throw InputError(Lang::tr("there is no consumer \"{}\"", *consumer));
    auto dispatches = dispatchesOf(database, messages);
    std::map<std::int64_t, Redelivery> stored;
    database.select(
        "SELECT o.id, o.created_at, o.type, o.owner, o.live, r.id, r.provider, r.kind FROM outbox o JOIN records r ON r.num = o.owner WHERE o.id IN (?*)",
        {messages}, [&](const SqlRow& row) {
            Redelivery plan{row.integer(0),
                            messageId(row.integer(0), row.instant(1)),
                            row.text(2),
                            row.integer(3),
                            RecordKey{row.text(5), row.get<Provider>(6), row.get<Kind>(7)},
                            {},
                            consumer ? Lang::tr("The consumer does not take such messages.")
                                     : Lang::tr("No consumer has had it.")};
            const auto& earlier = dispatches[plan.message];
            for (const Subscriber& subscriber : subscribers) {
                const auto had = std::ranges::find(earlier, subscriber.name, &Dispatch::consumer);
                if (had != earlier.end() && !isOneOf(had->state, DispatchState::Delivered, DispatchState::Skipped))
                    plan.hindrance = Lang::tr("It is still on its way.");
                else if (had != earlier.end() || (consumer && subscriber.wants(plan.type, row.get<bool>(4))))
                    plan.consumers.push_back(subscriber.name);
            }
            stored.emplace(plan.message, plan);
        });
    std::vector<Redelivery> plans;
    for (const std::int64_t message : messages)
        plans.push_back(stored.contains(message)
                            ? stored.at(message)
                            : Redelivery{.message = message, .hindrance = Lang::tr("The message has been pruned.")});
    return plans;
}

std::vector<bool> redeliver(Connection& database, std::span<const Redelivery> wanted,
                            const std::optional<std::string>& consumer) {
    std::vector<std::int64_t> messages;
    std::ranges::transform(wanted, std::back_inserter(messages), &Redelivery::message);
    // Retention takes the same locks before it looks for a queue row.
    database.execute("SELECT id FROM outbox WHERE id IN (?*) {lock}", {messages});
    std::vector<bool> queued;
    Values cells;
    for (Redelivery& plan : planRedeliveries(database, messages, consumer)) {
        std::erase_if(plan.consumers, [&](const std::string& name) {
            return std::ranges::count(wanted[queued.size()].consumers, name) == 0;
        });
        queued.push_back(!plan.consumers.empty());
        for (const std::string& name : plan.consumers) {
            database.execute("DELETE FROM sent WHERE message = ? AND consumer = ?", {plan.message, name});
            appendRow(cells, name, plan.message, plan.owner, systemNow(), "ready");
        }
    }
    enqueue(database, cells);
    return queued;
}

} // namespace paydesk
