#include "core/support/access.h"

#include "core/listing/json_output.h"
#include "core/model/lang.h"
#include "core/model/stated.h"
#include "core/support/customers.h"

#include <algorithm>

namespace paydesk {
namespace {

json::object answerFor(std::vector<Record> records, bool live, Instant now) {
    std::erase_if(records, [&](const Record& record) { return (record.live == true) != live; });
    std::ranges::stable_sort(records, std::greater{}, [&](const Record& record) {
        return std::tuple(hasAccess(record, now), record.dueAt, record.createdAt);
    });
    json::array subscriptions;
    json::array purchases;
    for (const Record& record : records) {
        json::object shown = toJson(record, now);
        if (record.key.kind == Kind::Subscription)
            shown["reason"] = explainAccess(record, now, toRfc3339);
        (record.key.kind == Kind::Subscription ? subscriptions : purchases).push_back(std::move(shown));
    }
    const bool isKnown = !subscriptions.empty();
    return {{"has_access", isKnown && subscriptions.front().at("has_access").as_bool()},
            {"reason", isKnown ? subscriptions.front().at("reason")
                               : json::value(Lang::tr("No subscription is known for this customer."))},
            {"subscriptions", subscriptions},
            {"purchases", purchases}};
}

} // namespace

std::string explainAccess(const Record& subscription, Instant now, const std::function<std::string(Instant)>& format) {
    const auto time = either(subscription.accessUntil, subscription.dueAt);
    const std::string at = time ? Lang::tr(" at {}", format(*time)) : "";
    const std::string until = time ? Lang::tr(" until {}", format(*time)) : "";
    const std::string subject = Lang::tr("The {} subscription \"{}\"", capitalised(inWords(subscription.key.provider)),
                                         subscription.name.value_or(""));
    switch (subscription.status.value()) {
    case Status::Pending: return Lang::tr("{} has not been paid for yet.", subject);
    case Status::OnHold: return Lang::tr("{} is on hold after a failed payment.", subject);
    case Status::Paused: return Lang::tr("{} is paused.", subject);
    case Status::Refunded: return Lang::tr("{} was refunded.", subject);
    case Status::Ended: return Lang::tr("{} ended{}.", subject, at);
    default: break;
    }
    if (!hasAccess(subscription, now))
        return Lang::tr("{} ran out{}, and no renewal has arrived.", subject, at);
    return subscription.status == Status::Grace      ? Lang::tr("{} is in its grace period{}.", subject, until)
           : subscription.status == Status::Trialing ? Lang::tr("{} is on trial{}.", subject, until)
                                                     : Lang::tr("{} is active{}.", subject, until);
}

json::object accessOf(Connection& database, const std::string& customer, Instant now) {
    auto records = recordsOfCustomer(database, customer, false);
    std::erase_if(records, [](const Record& record) {
        return record.key.kind == Kind::Payment &&
               (record.parent || !isOneOf(record.status, Status::Captured, Status::Disputed));
    });
    json::object answer{{"customer", customer}};
    for (const auto& [name, value] : answerFor(records, true, now))
        answer[name] = value;
    answer["test"] = answerFor(records, false, now);
    return answer;
}

} // namespace paydesk
