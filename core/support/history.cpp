#include "core/support/history.h"

#include "core/model/lang.h"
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
        const std::string what = record_.name ? Lang::tr(" for {}", *record_.name) : "";
        const std::string how = record_.key.provider != Provider::Stripe
                                    ? Lang::tr(" through {}", titleOf(record_.key.provider))
                                : record_.method ? Lang::tr(" with {}", *record_.method)
                                                 : "";
        const std::string paid = Lang::tr("Paid{}{}", what, how);
        if (record_.amountCaptured > 0 && record_.currency)
            say(either(record_.settledAt, record_.createdAt), paid,
                Money{record_.amountCaptured.value_or(0), *record_.currency});
        else if (status_ == Status::Failed)
            say(record_.lastEventAt,
                record_.reason ? Lang::tr("A payment{} was declined: {}", what, *record_.reason)
                               : Lang::tr("A payment{} was declined", what),
                moneyOf(record_));
        else if (status_ == Status::Canceled)
            say(record_.settledAt, Lang::tr("A payment{} was cancelled before any money moved", what),
                moneyOf(record_));
        else if (status_ == Status::Authorized)
            say(record_.createdAt, Lang::tr("Money was put on hold{}{}", what, how), moneyOf(record_));
        else if (isOneOf(status_, Status::Pending, Status::RequiresAction))
            say(record_.createdAt, Lang::tr("Began a payment{}, which is not finished", what), moneyOf(record_));
        else
            say(either(record_.settledAt, record_.createdAt), paid, moneyOf(record_));
    }

    void subscription(const std::optional<Instant>& canceled) {
        const std::string name = record_.name.value_or(record_.key.id);
        say(record_.createdAt, Lang::tr("Subscribed to {} through {}", name, titleOf(record_.key.provider)));
        if (canceled)
            say(canceled, Lang::tr("The renewal of {} was cancelled", name));
        if (isOneOf(status_, Status::Ended, Status::Refunded))
            say(record_.dueAt, Lang::tr("The subscription to {} ended", name));
        else if (isOneOf(status_, Status::Grace, Status::OnHold))
            say(record_.lastEventAt, Lang::tr("The renewal of {} is unpaid", name));
        else if (status_ == Status::Paused)
            say(record_.lastEventAt, Lang::tr("The subscription to {} is paused", name));
    }

    void refund() {
        say(record_.createdAt, status_ == Status::Succeeded ? Lang::tr("Refunded") : Lang::tr("A refund was begun"),
            moneyOf(record_));
        if (!isOneOf(status_, Status::Succeeded, Status::Pending))
            say(record_.lastEventAt,
                status_ == Status::Failed     ? Lang::tr("The refund failed")
                : status_ == Status::Reversed ? Lang::tr("The refund was reversed")
                                              : Lang::tr("The refund was cancelled"),
                moneyOf(record_));
    }

    void dispute() {
        const bool isFormal = !isOneOf(status_, Status::Inquiry, Status::Closed);
        say(record_.createdAt,
            fmt::format("{}. {}", isFormal ? Lang::tr("Disputed the payment") : Lang::tr("An inquiry was opened"),
                        explainReason(record_.reason)),
            moneyOf(record_));
        if (isOneOf(status_, Status::Won, Status::Lost))
            say(record_.lastEventAt, status_ == Status::Won ? Lang::tr("The dispute was decided for the merchant")
                                                            : Lang::tr("The dispute was decided for the customer"));
        else if (status_ == Status::Closed)
            say(record_.lastEventAt, Lang::tr("The inquiry was closed"));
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
