#include "core/support/no_access.h"

#include "core/base/clock.h"
#include "core/checkout/saga.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/outbox/consumers.h"
#include "core/support/access.h"
#include "core/support/customers.h"
#include "core/support/wording.h"

#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

std::string weAreOnIt() {
    return Lang::tr(
        "We have your payment. It has not reached your account because of a fault on our side, which we are putting right. You do not need to pay again.");
}

std::string weAreAsking() {
    return Lang::tr(
        "We have no confirmation of your payment yet, and are checking with the payment provider. Please do not pay again meanwhile.");
}

std::string allWell() {
    return Lang::tr(
        "We have your payment, and your account has been told of it. Please sign out and in again, and check that you use the account that you paid with.");
}

Repair resyncOf(const RecordKey& key) {
    return {Lang::tr("Ask {}", titleOf(key.provider)),
            RunSpec{.kind = RunKind::Resync, .ids = {key.id}, .filter = {.provider = key.provider}}};
}

class Tracer {
public:
    Tracer(Connection& database, const QTimeZone& zone, RecordDetail purchase)
        : database_(database), zone_(zone), purchase_(std::move(purchase)), record_(purchase_.record),
          provider_(capitalised(titleOf(record_.key.provider))) {
        if (record_.key.kind == Kind::Payment && record_.parent)
            subscription_ = loadDetail(database, {*record_.parent, record_.key.provider, Kind::Subscription});
    }

    AccessChain trace() {
        for (const auto link : {&Tracer::arrival, &Tracer::entitlement, &Tracer::fulfilment, &Tracer::announcement}) {
            if (auto chain = (this->*link)())
                return std::move(*chain);
        }
        return {};
    }

private:
    std::string timeOf(Instant time) const { return formatTime(time, zone_); }
    const RecordDetail& grantor() const { return subscription_ ? *subscription_ : purchase_; }

    AccessChain breaks(std::optional<Link> link, std::string sentence, std::string summary,
                       std::optional<Repair> repair = {}) const {
        return {record_, link, std::move(sentence), std::move(repair), std::move(summary)};
    }

    /// Word that should give access, and has not come or not been recorded.
    std::optional<AccessChain> arrival() {
        const Record& granted = grantor().record;
        const bool isUnpaid =
            isOneOf(record_.status, Status::Pending, Status::RequiresAction, Status::Authorized, Status::Failed);
        const bool hasLapsed =
            granted.key.kind == Kind::Subscription && !hasAccess(granted, systemNow()) &&
            isOneOf(granted.status, Status::Pending, Status::Trialing, Status::Active, Status::Grace);
        const bool lacksSubscription = record_.key.kind == Kind::Payment && record_.parent && !subscription_;
        if (!isUnpaid && !hasLapsed && !lacksSubscription &&
            !isOneOf(granted.status, Status::OnHold, Status::Paused, Status::Ended))
            return std::nullopt;
        if (auto unrecorded = either(findUnrecorded(purchase_), findUnrecorded(grantor())))
            return unrecorded;
        if (record_.status == Status::Failed)
            return breaks(
                Link::Received,
                Lang::tr("{} last said that the payment was declined, and no success has arrived.", provider_),
                Lang::tr(
                    "Your payment was declined, so no money was taken. Please try again, perhaps with another card."),
                resyncOf(record_.key));
        if (!isUnpaid && !hasLapsed && !lacksSubscription)
            return std::nullopt;
        const RecordKey missing = isUnpaid ? record_.key
                                  : lacksSubscription
                                      ? RecordKey{record_.parent.value(), record_.key.provider, Kind::Subscription}
                                      : granted.key;
        const Instant expected =
            (isUnpaid || lacksSubscription ? record_.createdAt : either(granted.accessUntil, granted.createdAt))
                .value_or(Instant{});
        // A refused delivery's body is not kept, so only its time ties it to this purchase.
        if (const auto refusal = database_.scalar<std::string>(
                "SELECT reason FROM deliveries WHERE verdict = 'rejected' AND received_at >= ? AND received_at < ? AND provider = ? ORDER BY received_at LIMIT 1",
                {expected, expected + 15min, record_.key.provider}))
            return breaks(
                Link::Verified,
                Lang::tr("The confirmation is missing, and a delivery from {} was refused just when it was due: {}",
                         titleOf(missing.provider), *refusal),
                weAreAsking(), resyncOf(missing));
        return breaks(Link::Received,
                      isUnpaid ? Lang::tr("{} has not said that this was paid: it is still \"{}\".", provider_,
                                          inWords(record_.status.value()))
                      : lacksSubscription
                          ? Lang::tr("The payment has arrived, but {} has said nothing of its subscription.",
                                     titleOf(missing.provider))
                          : explainAccess(granted, systemNow(), [&](Instant time) { return timeOf(time); }),
                      isUnpaid || !lacksSubscription ? weAreAsking() : weAreOnIt(), resyncOf(missing));
    }

    std::optional<AccessChain> findUnrecorded(const RecordDetail& detail) const {
        for (auto entry = detail.timeline.rbegin(); entry != detail.timeline.rend(); ++entry) {
            const auto& delivery = entry->delivery;
            if (!delivery || !isOneOf(delivery->verdict, Verdict::Failed, Verdict::Waiting))
                continue;
            return breaks(Link::Recorded,
                          Lang::tr("{} sent {} at {}, but it is not recorded. {}", provider_,
                                   delivery->type.value_or(Lang::tr("word")), timeOf(delivery->receivedAt),
                                   formatSentence(delivery->reason, zone_)),
                          weAreAsking(),
                          delivery->verdict == Verdict::Failed
                              ? Repair{Lang::tr("Replay the delivery"),
                                       RunSpec{.kind = RunKind::Replay, .deliveries = {delivery->id}}}
                              : resyncOf(detail.record.key));
        }
        return std::nullopt;
    }

    std::optional<AccessChain> entitlement() {
        const Record& granted = grantor().record;
        if (granted.key.kind == Kind::Subscription && !hasAccess(granted, systemNow())) {
            const std::string summary =
                granted.status == Status::OnHold
                    ? Lang::tr(
                          "Your subscription is on hold because its renewal could not be paid. Please check your payment details.")
                : granted.status == Status::Paused   ? Lang::tr("Your subscription is paused.")
                : granted.status == Status::Refunded ? Lang::tr("Your subscription was refunded, which ended it.")
                                                     : Lang::tr("Your subscription has ended.");
            return breaks(Link::Entitled,
                          explainAccess(granted, systemNow(), [&](Instant time) { return timeOf(time); }), summary,
                          resyncOf(granted.key));
        }
        if (isOneOf(granted.status, Status::Canceled, Status::Refunded, Status::ChargedBack))
            return breaks(
                Link::Entitled, Lang::tr("The payment was {}, so it gives no access.", inWords(granted.status.value())),
                granted.status == Status::Canceled
                    ? Lang::tr("This payment was cancelled before any money was taken.")
                    : Lang::tr("The money for this purchase has been returned to you, so it no longer gives access."));
        if (!customerOf(database_, granted.key) && !granted.order && !granted.customerEmail)
            return breaks(Link::Entitled, Lang::tr("It is paid, but names no customer, so nobody was given access."),
                          weAreOnIt(),
                          Repair{Lang::tr("Assign it to a customer"), std::nullopt,
                                 Request{Action::Assign, toString(granted.key)}});
        return std::nullopt;
    }

    /// A checkout tells the merchant's systems by a call of its own.
    std::optional<AccessChain> fulfilment() {
        for (const Saga& saga : sagasOfPayment(database_, record_.key.id)) {
            if (saga.status == SagaStatus::Fulfilled)
                return breaks(
                    std::nullopt,
                    Lang::tr("Every link holds: your fulfilment accepted the order, so look for the fault there."),
                    allWell());
            if (saga.needsFulfilment && !saga.hasEnded())
                return breaks(Link::Delivered, Lang::tr("Its checkout has not been fulfilled. {}", saga.note),
                              weAreOnIt(),
                              saga.status == SagaStatus::Stuck
                                  ? std::optional(Repair{Lang::tr("Retry the checkout"), std::nullopt,
                                                         retrySagaRequest(saga.id, {})})
                                  : std::nullopt);
        }
        return std::nullopt;
    }

    /// The newest message that gives access, and all after it.
    std::vector<MessageInfo> decisiveMessages() const {
        std::vector<MessageInfo> messages;
        for (const TimelineEntry& entry : grantor().timeline) {
            for (const MessageInfo& message : entry.messages) {
                if (isOneOf(message.type, "payment.captured", "subscription.started", "subscription.renewed",
                            "subscription.resumed"))
                    messages = {message};
                else if (!messages.empty())
                    messages.push_back(message);
            }
        }
        return messages;
    }

    std::optional<AccessChain> announcement() {
        const Record& granted = grantor().record;
        const auto messages = decisiveMessages();
        const Repair redeliver{Lang::tr("Send it again"),
                               RunSpec{.kind = RunKind::Redeliver, .records = {granted.key}}};
        if (messages.empty() && granted.archived)
            return breaks(
                Link::Queued,
                Lang::tr("The record is archived, so your systems were not told of it. Grant access by hand."),
                weAreOnIt(),
                Repair{Lang::tr("Restore it"), std::nullopt, Request{Action::Restore, toString(granted.key)}});
        if (messages.empty())
            return breaks(
                Link::Queued,
                Lang::tr(
                    "It was recorded as history, by an import or a first load, so your systems were not told of it. Grant access by hand."),
                weAreOnIt());
        // A message waits behind its record's earlier ones, so the oldest that is stuck is the cause.
        for (const auto& [number, dispatches] : grantor().dispatches) {
            for (const Dispatch& dispatch : dispatches) {
                const bool isDecisive = std::ranges::find(messages, number, &MessageInfo::number) != messages.end();
                if (dispatch.state == DispatchState::Skipped
                        ? isDecisive
                        : dispatch.state != DispatchState::Delivered && number <= messages.back().number)
                    return undelivered(dispatch, redeliver);
            }
        }
        const MessageInfo& message = messages.front();
        if (const auto found = grantor().dispatches.find(message.number); found != grantor().dispatches.end())
            return breaks(std::nullopt,
                          Lang::tr("Every link holds: \"{}\" took {} at {}, so look for the fault there.",
                                   found->second.front().consumer, message.type,
                                   timeOf(found->second.front().deliveredAt.value())),
                          allWell(), redeliver);
        if (!database_.scalar("SELECT id FROM outbox WHERE id = ?", {message.number}))
            return breaks(
                std::nullopt,
                Lang::tr(
                    "No link is known to be broken: {} was announced too long ago for its delivery to be on record.",
                    message.type),
                allWell());
        for (const Subscriber& subscriber : loadSubscribers(database_)) {
            if (subscriber.wants(message.type, granted.live != false))
                return breaks(
                    Link::Queued,
                    Lang::tr("{} was announced before \"{}\" was set up to get it.", message.type, subscriber.name),
                    weAreOnIt(),
                    Repair{Lang::tr("Send it now"),
                           RunSpec{.kind = RunKind::Redeliver, .records = {granted.key}, .consumer = subscriber.name}});
        }
        return granted.live == false
                   ? breaks(Link::Queued,
                            Lang::tr("It is a test purchase, and no consumer takes messages about test money."),
                            Lang::tr("This was a test purchase, for which no money was taken."))
                   : breaks(Link::Queued, Lang::tr("No consumer is set up to get {}.", message.type), weAreOnIt());
    }

    AccessChain undelivered(const Dispatch& dispatch, const Repair& redeliver) {
        const auto say = [&](const std::string& what, std::optional<Repair> repair) {
            return breaks(Link::Delivered, dispatch.error ? fmt::format("{}: {}.", what, *dispatch.error) : what + '.',
                          weAreOnIt(), std::move(repair));
        };
        const std::string& consumer = dispatch.consumer;
        if (isOneOf(dispatch.state, DispatchState::Skipped, DispatchState::Skipping))
            return say(Lang::tr("The message to \"{}\" was skipped by an operator", consumer), redeliver);
        if (dispatch.state == DispatchState::Dead)
            return say(Lang::tr("The message to \"{}\" kept failing and is parked", consumer),
                       Repair{Lang::tr("Try it again"), std::nullopt,
                              Request{Action::RetryDead, consumer, dispatch.queueNumber}});
        if (database_.scalar<bool>("SELECT paused FROM consumers WHERE name = ?", {consumer}) == true)
            return say(Lang::tr("The message to \"{}\" waits, since that consumer is paused", consumer),
                       Repair{Lang::tr("Resume the consumer"), std::nullopt, Request{Action::Resume, consumer}});
        return say(dispatch.error
                       ? Lang::tr("The message to \"{}\" is being tried again", consumer)
                       : Lang::tr("The message to \"{}\" is still in its queue; the Outbox page says why", consumer),
                   std::nullopt);
    }

    Connection& database_;
    const QTimeZone& zone_;
    RecordDetail purchase_;
    const Record& record_;
    std::string provider_;
    std::optional<RecordDetail> subscription_;
};

} // namespace

AccessChain explainNoAccess(Connection& database, const RecordKey& key, const QTimeZone& zone) {
    AccessChain chain{std::nullopt, Link::Received,
                      Lang::tr("Nothing about this has been recorded from {}.", titleOf(key.provider)), resyncOf(key),
                      weAreAsking()};
    database.snapshot([&] {
        const auto named = findRecord(database, key);
        if (auto detail = named ? loadDetail(database, ownerOf(*named)) : std::nullopt)
            chain = Tracer(database, zone, std::move(*detail)).trace();
    });
    return chain;
}

AccessChain explainNoAccess(Connection& database, const std::string& customer, const QTimeZone& zone) {
    const auto records = recordsOfCustomer(database, customer, false);
    if (records.empty())
        return {std::nullopt, Link::Received,
                Lang::tr("No purchase of this customer has arrived. Ask for the receipt, and search for its id."),
                std::nullopt, weAreAsking()};
    // Someone who paid may have tried again in vain since, and it is the payment that they ask about.
    const Instant newest = records.front().createdAt.value_or(Instant{});
    const auto paid = std::ranges::find_if(
        records, [&](const Record& record) { return record.amountCaptured > 0 && record.createdAt >= newest - 24h; });
    return explainNoAccess(database, (paid != records.end() ? *paid : records.front()).key, zone);
}

} // namespace paydesk
