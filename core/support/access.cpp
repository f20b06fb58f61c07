#include "core/support/access.h"

#include "core/listing/json_output.h"
#include "core/model/stated.h"
#include "core/recording/record_rows.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

std::string reasonFor(const Record& subscription, Instant now) {
    const auto time = either(subscription.accessUntil, subscription.dueAt);
    const auto when = [&](std::string_view word) { return time ? fmt::format(" {} {}", word, toRfc3339(*time)) : ""; };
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
            shown["reason"] = reasonFor(record, now);
        (record.key.kind == Kind::Subscription ? subscriptions : purchases).push_back(std::move(shown));
    }
    const bool isKnown = !subscriptions.empty();
    return {{"has_access", isKnown && subscriptions.front().at("has_access").as_bool()},
            {"reason", isKnown ? subscriptions.front().at("reason") : "No subscription is known for this customer."},
            {"subscriptions", subscriptions},
            {"purchases", purchases}};
}

} // namespace

json::object accessOf(Connection& database, const std::string& customer, Instant now) {
    // The first condition alone chooses the index.
    const auto records = database.collect(
        fmt::format(
            "SELECT {} FROM records r WHERE r.customer = ? AND CASE WHEN r.kind = 'subscription' OR "
            "(r.kind = 'payment' AND r.parent IS NULL AND r.status IN ('captured', 'disputed')) THEN 1 ELSE 0 END = 1",
            recordSelect()),
        {customer}, readRecord);
    json::object answer{{"customer", customer}};
    for (const auto& [name, value] : answerFor(records, true, now))
        answer[name] = value;
    answer["test"] = answerFor(records, false, now);
    return answer;
}

} // namespace paydesk
