#include "core/support/history.h"

#include "core/support/wording.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

class Teller {
public:
    Teller(const Record& record, std::vector<Moment>& moments)
        : record_(record), moments_(moments), status_(record.status.value()) {}

    void payment() {
        const std::string what = record_.name ? " for " + *record_.name : "";
        const std::string how = record_.key.provider != Provider::Stripe
                                    ? fmt::format(" through {}", titleOf(record_.key.provider))
                                : record_.method ? " with " + *record_.method
                                                 : "";
        if (record_.amountCaptured > 0 && record_.currency)
            say(either(record_.settledAt, record_.createdAt), "Paid" + what + how,
                Money{record_.amountCaptured.value_or(0), *record_.currency});
        else if (status_ == Status::Failed)
            say(record_.lastEventAt,
                fmt::format("A payment{} was declined{}{}", what, record_.reason ? ": " : "",
                            record_.reason.value_or("")),
                moneyOf(record_));
        else if (status_ == Status::Canceled)
            say(record_.settledAt, "A payment" + what + " was cancelled before any money moved", moneyOf(record_));
        else if (status_ == Status::Authorized)
            say(record_.createdAt, "Money was put on hold" + what + how, moneyOf(record_));
        else if (isOneOf(status_, Status::Pending, Status::RequiresAction))
            say(record_.createdAt, "Began a payment" + what + ", which is not finished", moneyOf(record_));
        else
            say(either(record_.settledAt, record_.createdAt), "Paid" + what + how, moneyOf(record_));
    }

    void subscription(const std::optional<Instant>& canceled) {
        const std::string name = record_.name.value_or(record_.key.id);
        say(record_.createdAt, fmt::format("Subscribed to {} through {}", name, titleOf(record_.key.provider)));
        if (canceled)
            say(canceled, "The renewal of " + name + " was cancelled");
        if (isOneOf(status_, Status::Ended, Status::Refunded))
            say(record_.dueAt, "The subscription to " + name + " ended");
        else if (isOneOf(status_, Status::Grace, Status::OnHold))
            say(record_.lastEventAt, "The renewal of " + name + " is unpaid");
        else if (status_ == Status::Paused)
            say(record_.lastEventAt, "The subscription to " + name + " is paused");
    }

    void refund() {
        say(record_.createdAt, status_ == Status::Succeeded ? "Refunded" : "A refund was begun", moneyOf(record_));
        if (!isOneOf(status_, Status::Succeeded, Status::Pending))
            say(record_.lastEventAt,
                status_ == Status::Failed     ? "The refund failed"
                : status_ == Status::Reversed ? "The refund was reversed"
                                              : "The refund was cancelled",
                moneyOf(record_));
    }

    void dispute() {
        const bool isFormal = !isOneOf(status_, Status::Inquiry, Status::Closed);
        say(record_.createdAt,
            fmt::format("{}. {}", isFormal ? "Disputed the payment" : "An inquiry was opened",
                        explainReason(record_.reason)),
            moneyOf(record_));
        if (isOneOf(status_, Status::Won, Status::Lost))
            say(record_.lastEventAt, status_ == Status::Won ? "The dispute was decided for the merchant"
                                                            : "The dispute was decided for the customer");
        else if (status_ == Status::Closed)
            say(record_.lastEventAt, "The inquiry was closed");
    }

private:
    void say(const std::optional<Instant>& at, std::string text, const std::optional<Money>& amount = {}) {
        if (const auto time = either(at, either(record_.lastEventAt, record_.createdAt)))
            moments_.push_back({*time, record_.key, std::move(text), amount});
    }

    const Record& record_;
    std::vector<Moment>& moments_;
    Status status_;
};

} // namespace

std::vector<Moment> historyOf(Connection& database, std::span<const Record> records) {
    std::vector<Moment> moments;
    for (const Record& record : records) {
        Teller teller(record, moments);
        switch (record.key.kind) {
        case Kind::Payment: teller.payment(); break;
        case Kind::Subscription: teller.subscription(canceledAt(database, record)); break;
        case Kind::Refund: teller.refund(); break;
        default: teller.dispute(); break;
        }
    }
    std::ranges::stable_sort(moments, {}, [](const Moment& moment) {
        return std::pair(moment.at,
                         moment.record.kind == Kind::Subscription ? -1 : static_cast<int>(moment.record.kind));
    });
    return moments;
}

std::optional<Instant> canceledAt(Connection& database, const Record& subscription) {
    if (subscription.renews != false)
        return std::nullopt;
    const Aggregate aggregate = loadState(database, subscription.key);
    const auto* state = std::get_if<SubscriptionState>(&aggregate.state);
    return state != nullptr ? state->canceledAt : std::nullopt;
}

} // namespace paydesk
