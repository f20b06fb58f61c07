#include "core/model/lang.h"
#include "core/providers/google/parser.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk::google {
namespace {

constexpr std::array<std::pair<std::string_view, Status>, 8> subscriptionStates{
    {{"SUBSCRIPTION_STATE_PENDING", Status::Pending},
     {"SUBSCRIPTION_STATE_ACTIVE", Status::Active},
     {"SUBSCRIPTION_STATE_CANCELED", Status::Active},
     {"SUBSCRIPTION_STATE_IN_GRACE_PERIOD", Status::Grace},
     {"SUBSCRIPTION_STATE_ON_HOLD", Status::OnHold},
     {"SUBSCRIPTION_STATE_PAUSED", Status::Paused},
     {"SUBSCRIPTION_STATE_EXPIRED", Status::Ended},
     {"SUBSCRIPTION_STATE_PENDING_PURCHASE_CANCELED", Status::Ended}}};

constexpr std::array<std::pair<std::string_view, Phase>, 6> orderStates{{{"PENDING", Phase::Pending},
                                                                         {"PROCESSED", Phase::Captured},
                                                                         {"CANCELED", Phase::Canceled},
                                                                         {"PENDING_REFUND", Phase::Captured},
                                                                         {"PARTIALLY_REFUNDED", Phase::Captured},
                                                                         {"REFUNDED", Phase::Captured}}};

constexpr std::array<std::pair<std::string_view, Phase>, 3> productStates{
    {{"PURCHASED", Phase::Captured}, {"CANCELLED", Phase::Canceled}, {"PENDING", Phase::Pending}}};

std::optional<Instant> timeIn(JsonView place) {
    const auto text = place.text();
    const auto time = text ? fromRfc3339(*text) : std::nullopt;
    if (text && (!time || *time < Instant{} || *time > lastInstant))
        place.refuse(Lang::tr("a time in RFC 3339"));
    return time;
}

std::optional<MinorUnits> amountIn(JsonView money) {
    constexpr std::int64_t nanosPerUnit = 1'000'000'000;
    const auto currency = currencyIn(money["currencyCode"]);
    if (!currency)
        return std::nullopt;
    const std::int64_t units = money["units"].looseInteger().value_or(0);
    const std::int64_t nanos = money["nanos"].looseInteger().value_or(0);
    if (units < 0 || units > 999'999'999'999 || nanos < 0 || nanos >= nanosPerUnit)
        money.refuse(Lang::tr("an amount of zero or more, with at most 12 digits"));
    return units * currency->minorPerMajor() + (nanos * currency->minorPerMajor() + nanosPerUnit / 2) / nanosPerUnit;
}

/// Google refunds a new purchase that the app has not acknowledged within three days.
std::optional<Instant> acknowledgeBy(JsonView purchase, const std::optional<Instant>& completedAt) {
    if (purchase["acknowledgementState"].is("ACKNOWLEDGEMENT_STATE_ACKNOWLEDGED"))
        return Instant{};
    const bool isPending = purchase["acknowledgementState"].is("ACKNOWLEDGEMENT_STATE_PENDING");
    return isPending && completedAt ? std::optional(*completedAt + std::chrono::days(3)) : std::nullopt;
}

class PurchaseReader {
public:
    PurchaseReader(JsonView purchase, const When& when, Parsed& parsed)
        : purchase_(purchase), subscription_(purchase["subscription"]), product_(purchase["product"]), when_(when),
          parsed_(parsed), token_(idIn(purchase["purchaseToken"])) {}

    void read() {
        if (subscription_)
            owner_ = {.live = !subscription_["testPurchase"],
                      .customer = idIn(subscription_["externalAccountIdentifiers"]["obfuscatedExternalAccountId"])};
        else if (product_)
            owner_ = {.live = !product_["testPurchaseContext"],
                      .customer = idIn(product_["obfuscatedExternalAccountId"])};
        if (subscription_)
            readSubscription();
        if (purchase_["gone"])
            endSubscription(token(), std::nullopt);
        for (const JsonView order : purchase_["orders"].elements())
            readOrder(order);
        if (product_ && product_["orderId"])
            readProduct();
    }

private:
    std::string token() const { return token_ ? *token_ : purchase_["purchaseToken"].requiredText(); }

    template <class Body> void state(Kind kind, std::string id, Body body) {
        parsed_.facts.push_back({{std::move(id), Provider::Google, kind}, when_, std::move(body)});
    }

    void endSubscription(std::string token, const std::optional<Instant>& at) {
        state(Kind::Subscription, std::move(token),
              SubscriptionFact{.terms = {.status = Status::Ended, .endedAt = at, .particulars = {.live = owner_.live}},
                               .isFinal = true});
    }

    JsonView orderNamed(const std::string& id) const {
        const auto orders = purchase_["orders"].elements();
        const auto found = std::ranges::find_if(orders, [&](JsonView order) { return order["orderId"].is(id); });
        return found != orders.end() ? *found : JsonView();
    }

    void readLine(JsonView line, Terms& terms) {
        const JsonView price = line["autoRenewingPlan"]["recurringPrice"];
        const std::string product = line["productId"].requiredText();
        terms.items.value().items.push_back({product, product, 1, amountIn(price), std::nullopt});
        terms.particulars.currency = either(terms.particulars.currency, currencyIn(price["currencyCode"]));
        if (const auto amount = amountIn(price))
            terms.amount = terms.amount.value_or(0) + *amount;
        terms.renews = terms.renews == true || line["autoRenewingPlan"]["autoRenewEnabled"].flag() == true;
        keepGreatest(terms.periodEnd, timeIn(line["expiryTime"]));
        if (line["offerPhase"]["freeTrial"] && terms.status == Status::Active) {
            terms.status = Status::Trialing;
            terms.trialEndsAt = timeIn(line["expiryTime"]);
        }
        const auto orderId = idIn(line["latestSuccessfulOrderId"]);
        if (!orderId)
            return;
        keepGreatest(terms.periodStart, timeIn(orderNamed(*orderId)["createTime"]));
        if (!orderNamed(*orderId)) {
            Particulars about = owner_;
            about.subscription = token();
            stateLater_.push_back(
                {{*orderId, Provider::Google, Kind::Payment},
                 when_,
                 PaymentFact{about, ItemList{{{product, product}}},
                             StepFact{.id = "purchase", .role = StepRole::Witness, .phase = Phase::Captured}}});
        }
    }

    void readSubscription() {
        const JsonView word = subscription_["subscriptionState"];
        Terms terms{.status = lookUp(word, subscriptionStates),
                    .renews = false,
                    .activeFrom = timeIn(subscription_["startTime"]),
                    .items = ItemList{},
                    .particulars = owner_};
        terms.particulars.acknowledgeBy = acknowledgeBy(subscription_, terms.activeFrom);
        for (const JsonView line : subscription_["lineItems"].elements())
            readLine(line, terms);
        if (word.is("SUBSCRIPTION_STATE_CANCELED"))
            terms.renews = false;
        const auto startedAt = terms.activeFrom;
        const bool isCompleted =
            terms.status != Status::Pending && !word.is("SUBSCRIPTION_STATE_PENDING_PURCHASE_CANCELED");
        state(Kind::Subscription, token(),
              SubscriptionFact{.terms = std::move(terms),
                               .canceledAt = timeIn(
                                   subscription_["canceledStateContext"]["userInitiatedCancellation"]["cancelTime"])});
        if (const auto linked = idIn(subscription_["linkedPurchaseToken"]); linked && isCompleted)
            endSubscription(*linked, startedAt);
        std::ranges::move(stateLater_, std::back_inserter(parsed_.facts));
    }

    /// The product knows no price, and speaks only where its order is not to be had.
    void readProduct() {
        const std::string orderId = idIn(product_["orderId"]).value_or(product_["orderId"].requiredText());
        if (orderNamed(orderId))
            return;
        const auto completedAt = timeIn(product_["purchaseCompletionTime"]);
        Particulars about = owner_;
        about.acknowledgeBy = acknowledgeBy(product_, completedAt);
        ItemList items;
        for (const JsonView line : product_["productLineItem"].elements())
            items.items.push_back({line["productId"].requiredText(), line["productId"].text(),
                                   line["productOfferDetails"]["quantity"].looseInteger()});
        const Phase phase = lookUp(product_["purchaseStateContext"]["purchaseState"], productStates);
        state(Kind::Payment, orderId,
              PaymentFact{
                  about, items,
                  StepFact{.id = "purchase", .role = StepRole::Witness, .phase = phase, .createdAt = completedAt}});
    }

    void readOrder(JsonView order) {
        const std::string id = idIn(order["orderId"]).value_or(order["orderId"].requiredText());
        Particulars about = owner_;
        about.currency = currencyIn(order["total"]["currencyCode"]);
        ItemList items;
        bool isPeriod = subscription_ || purchase_["gone"];
        for (const JsonView line : order["lineItems"].elements()) {
            items.items.push_back({line["productId"].requiredText(), line["productId"].text(),
                                   line["oneTimePurchaseDetails"]["quantity"].looseInteger().value_or(1),
                                   amountIn(line["total"]), line["productTitle"].text()});
            about.description =
                either(about.description, either(line["productTitle"].text(), line["productId"].text()));
            isPeriod = isPeriod || line["subscriptionDetails"];
        }
        about.subscription = isPeriod ? token_ : std::nullopt;
        StepFact step{.id = id,
                      .role = StepRole::Intent,
                      .phase = lookUp(order["state"], orderStates),
                      .amount = amountIn(order["total"]),
                      .createdAt = timeIn(order["createTime"]),
                      .method = "Google Play"};
        if (step.phase == Phase::Captured) {
            step.captured = step.amount;
            step.capturedAt = either(timeIn(order["orderHistory"]["processedEvent"]["eventTime"]), step.createdAt);
        }
        about.acknowledgeBy =
            acknowledgeBy(product_, either(timeIn(product_["purchaseCompletionTime"]), step.capturedAt));
        state(Kind::Payment, id, PaymentFact{about, items, step});
        readRefunds(order, id, about.currency, step.amount.value_or(0));
    }

    void readRefunds(JsonView order, const std::string& id, const std::optional<Currency>& currency, MinorUnits left) {
        const auto add = [&](auto claim) { state(Kind::Payment, id, PaymentFact{{}, {}, std::move(claim)}); };
        auto partials = order["orderHistory"]["partialRefundEvents"].elements();
        // They have no ids, so each is known by its place in time.
        std::ranges::stable_sort(partials, {}, [](JsonView partial) { return timeIn(partial["createTime"]); });
        int number = 0;
        for (const JsonView partial : partials) {
            const auto amount = amountIn(partial["refundDetails"]["total"]);
            left -= amount.value_or(0);
            add(RefundFact{.id = fmt::format("{}:{}", id, ++number),
                           .status = partial["state"].is("PENDING") ? Status::Pending : Status::Succeeded,
                           .amount = amount,
                           .currency = currency,
                           .createdAt = timeIn(partial["createTime"])});
        }
        const JsonView event = order["orderHistory"]["refundEvent"];
        if ((!event && !order["state"].is("REFUNDED")) || (left <= 0 && !partials.empty()))
            return;
        const MinorUnits amount = std::min(amountIn(event["refundDetails"]["total"]).value_or(left), left);
        const auto at = either(timeIn(event["eventTime"]), timeIn(order["lastEventTime"]));
        if (event["refundReason"].is("CHARGEBACK")) {
            add(DisputeFact{.id = id,
                            .status = Status::Lost,
                            .amount = amount,
                            .currency = currency,
                            .createdAt = at,
                            .reason = "chargeback"});
        } else {
            add(RefundFact{.id = id,
                           .status = Status::Succeeded,
                           .amount = amount,
                           .currency = currency,
                           .createdAt = at,
                           .isWhole = amount == left});
            add(DisputeFact{.id = id, .status = Status::Closed, .onlyIfOpened = true});
        }
    }

    JsonView purchase_;
    JsonView subscription_;
    JsonView product_;
    When when_;
    Parsed& parsed_;
    std::optional<std::string> token_;
    Particulars owner_;
    std::vector<Fact> stateLater_; ///< The subscription comes first, since the answer is about it.
};

} // namespace

void readPurchase(JsonView purchase, const When& when, Parsed& parsed) {
    PurchaseReader(purchase, when, parsed).read();
    if (parsed.facts.empty())
        parsed.note = Lang::tr("The purchase has no order yet, so there is no payment to record.");
}

} // namespace paydesk::google
