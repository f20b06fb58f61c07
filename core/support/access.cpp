#include "core/support/access.h"

#include "core/listing/json_output.h"
#include "core/model/stated.h"
#include "core/support/customers.h"

#include <algorithm>
#include <fmt/format.h>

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
            {"reason", isKnown ? subscriptions.front().at("reason") : "No subscription is known for this customer."},
            {"subscriptions", subscriptions},
            {"purchases", purchases}};
}

} // namespace

std::string explainAccess(const Record& subscription, Instant now, const std::function<std::string(Instant)>& format) {
    const auto time = either(subscription.accessUntil, subscription.dueAt);
    const auto when = [&](std::string_view word) { return time ? fmt::format(" {} {}", word, format(*time)) : ""; };
    const std::string subject =
        fmt::format("The {} subscription \"{}\"", nameOf(subscription.key.provider), subscription.name.value_or(""));
    switch (subscription.status.value()) {
    case Status::Pending: return subject + " has not been paid for yet.";
    case Status::OnHold: return subject + " is on hold after a failed payment.";
    case Status::Paused: return subject + " is paused.";
    case Status::Refunded: return subject + " was refunded.";
    case Status::Ended: return fmt::format("{} ended{}.", subject, when("at"));
    default: break;
    }
    if (!hasAccess(subscription, now))
        return fmt::format("{} ran out{}, and no renewal has arrived.", subject, when("at"));
    const std::string_view state = subscription.status == Status::Grace      ? "in its grace period"
                                   : subscription.status == Status::Trialing ? "on trial"
                                                                             : "active";
    return fmt::format("{} is {}{}.", subject, state, when("until"));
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
