#include "core/demo/store_stories.h"

#include "core/providers/payload.h"

#include <fmt/format.h>

namespace paydesk::demo {
namespace {

enum class Change : std::uint8_t { Recovered = 1, Renewed = 2, Canceled = 3, Purchased = 4, OnHold = 5, Expired = 13 };

class Teller {
public:
    explicit Teller(Stage& stage)
        : stage_(stage), dice_(stage.dice), token_(fmt::format("{}.AO-J1O{}", dice_.letters(24), dice_.letters(60))),
          firstOrder_(fmt::format("GPA.{}-{}-{}-{}", dice_.between(3300, 3399), dice_.between(1000, 9999),
                                  dice_.between(1000, 9999), dice_.between(10000, 99999))) {}

    void purchase() {
        product_ = &pickAppPurchase(dice_);
        placeOrder(firstOrder_, "oneTimePurchaseDetails");
        resource_ = {{"orderId", firstOrder_},
                     {"purchaseStateContext", json::object{{"purchaseState", "PURCHASED"}}},
                     {"obfuscatedExternalAccountId", stage_.buyer.account},
                     {"purchaseCompletionTime", time()},
                     {"acknowledgementState",
                      dice_.percent(97) ? "ACKNOWLEDGEMENT_STATE_ACKNOWLEDGED" : "ACKNOWLEDGEMENT_STATE_PENDING"}};
        push("oneTimeProductNotification", {{"notificationType", 1}, {"sku", product_->id}});
        settleOrder(15);
    }

    void subscription() {
        isRenewing_ = true;
        product_ = &pickAppPlan(dice_);
        resource_ = {
            {"startTime", time()},
            {"acknowledgementState", "ACKNOWLEDGEMENT_STATE_ACKNOWLEDGED"},
            {"externalAccountIdentifiers", json::object{{"obfuscatedExternalAccountId", stage_.buyer.account}}}};
        Status status = Status::Active;
        Change change = Change::Purchased;
        for (std::int64_t payments = 1;; ++payments) {
            placeOrder(payments == 1 ? firstOrder_ : fmt::format("{}..{}", firstOrder_, payments - 2),
                       "subscriptionDetails");
            expiresAt_ = stage_.now + 30 * stage_.day;
            move(change, "ACTIVE");
            settleOrder(5);
            if (payments == stage_.mostPayments ||
                std::max(stage_.now, expiresAt_) + 5 * stage_.day + 5s > stage_.horizon)
                break;
            const bool cancels = dice_.percent(18);
            if (cancels)
                move(Change::Canceled, "CANCELED");
            stage_.now = std::max(stage_.now, expiresAt_);
            if (cancels) {
                move(Change::Expired, "EXPIRED");
                status = Status::Ended;
                break;
            }
            change = dice_.percent(12) ? Change::Recovered : Change::Renewed;
            if (change == Change::Recovered) {
                move(Change::OnHold, "ON_HOLD");
                stage_.waitDays(1, 4);
            }
        }
        stage_.story.endings.push_back({{token_, Provider::Google, Kind::Subscription}, status});
    }

private:
    std::string time() const { return toRfc3339(std::chrono::floor<std::chrono::milliseconds>(stage_.now)); }
    MinorUnits price() const { return product_->priceIn(stage_.buyer.currency); }

    json::object money(MinorUnits minor) const {
        const Currency currency = stage_.buyer.currency;
        const MinorUnits unit = currency.minorPerMajor();
        return {{"currencyCode", currency.code()},
                {"units", std::to_string(minor / unit)},
                {"nanos", minor % unit * (1'000'000'000 / unit)}};
    }

    void placeOrder(const std::string& id, std::string_view details) {
        orderId_ = id;
        order_ = {{"orderId", id},
                  {"purchaseToken", token_},
                  {"state", "PROCESSED"},
                  {"createTime", time()},
                  {"total", money(price())},
                  {"lineItems", json::array{json::object{{"productId", product_->id},
                                                         {"productTitle", product_->name},
                                                         {"total", money(price())},
                                                         {details, json::object()}}}},
                  {"orderHistory", json::object{{"processedEvent", json::object{{"eventTime", time()}}}}}};
    }

    void push(std::string_view kind, json::object details) {
        details["purchaseToken"] = token_;
        const json::object data{{"version", "1.0"},
                                {"packageName", appId},
                                {"eventTimeMillis", std::to_string(toMicros(stage_.now) / 1000)},
                                {kind, std::move(details)}};
        const json::object purchase{{"purchaseToken", token_},
                                    {isRenewing_ ? "subscription" : "product", resource_},
                                    {"orders", json::array{order_}}};
        stage_.story.happenings.push_back(
            {stage_.now, Provider::Google,
             json::object{{"message", json::object{{"data", data},
                                                   {"messageId", std::to_string(dice_.between(
                                                                     1'000'000'000'000'000, 9'999'999'999'999'999))}}}},
             wrapAnswer(stage_.now + 1ms, json::array{purchase})});
        stage_.now += 5ms;
    }

    void move(Change change, std::string_view state) {
        resource_["subscriptionState"] = fmt::format("SUBSCRIPTION_STATE_{}", state);
        resource_["lineItems"] = json::array{json::object{
            {"productId", product_->id},
            {"expiryTime", toRfc3339(expiresAt_)},
            {"latestSuccessfulOrderId", orderId_},
            {"autoRenewingPlan", json::object{{"autoRenewEnabled", !isOneOf(change, Change::Canceled, Change::Expired)},
                                              {"recurringPrice", money(price())}}}}};
        push("subscriptionNotification", {{"notificationType", static_cast<int>(change)}});
    }

    /// Perhaps the order is refunded, in part or in full, or charged back.
    void settleOrder(int chanceOfTrouble) {
        auto& endings = stage_.story.endings;
        Ending payment{{orderId_, Provider::Google, Kind::Payment},
                       Status::Captured,
                       0,
                       isRenewing_ ? std::optional(token_) : std::nullopt};
        if (dice_.percent(chanceOfTrouble)) {
            stage_.waitDays(1, 6);
            const std::int64_t kind = dice_.between(1, 4);
            if (kind == 1) {
                push("pendingRefundReviewNotification", {{"orderId", orderId_}, {"refundReason", 7}});
                stage_.waitDays(1, 2);
            }
            json::object& history = order_["orderHistory"].as_object();
            const MinorUnits amount = kind == 2 ? price() / 2 : price();
            const json::object details{{"total", money(amount)}};
            if (kind == 2)
                history["partialRefundEvents"] = json::array{json::object{
                    {"createTime", time()}, {"state", "PROCESSED_SUCCESSFULLY"}, {"refundDetails", details}}};
            else
                history["refundEvent"] = json::object{{"eventTime", time()},
                                                      {"refundReason", kind == 1 ? "CHARGEBACK" : "OTHER"},
                                                      {"refundDetails", details}};
            order_["state"] = kind == 2 ? "PARTIALLY_REFUNDED" : "REFUNDED";
            push("voidedPurchaseNotification",
                 {{"orderId", orderId_}, {"productType", isRenewing_ ? 1 : 2}, {"refundType", kind == 2 ? 2 : 1}});
            endings.push_back(
                {{kind == 2 ? orderId_ + ":1" : orderId_, Provider::Google, kind == 1 ? Kind::Dispute : Kind::Refund},
                 kind == 1 ? Status::Lost : Status::Succeeded,
                 std::nullopt,
                 orderId_});
            payment.status = kind == 1 ? Status::ChargedBack : kind == 2 ? Status::Captured : Status::Refunded;
            payment.amountRefunded = kind == 1 ? 0 : amount;
        }
        endings.push_back(std::move(payment));
    }

    Stage& stage_;
    Dice& dice_;
    std::string token_;
    std::string firstOrder_;
    std::string orderId_;
    const Product* product_ = nullptr;
    bool isRenewing_ = false;
    Instant expiresAt_;
    json::object resource_;
    json::object order_;
};

} // namespace

void tellGoogleStory(Stage& stage) {
    if (stage.dice.percent(50))
        Teller(stage).subscription();
    else
        Teller(stage).purchase();
}

} // namespace paydesk::demo
