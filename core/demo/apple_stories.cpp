#include "core/demo/store_stories.h"

namespace paydesk::demo {
namespace {

std::int64_t millis(Instant instant) {
    return toMicros(instant) / 1000;
}

class Teller {
public:
    explicit Teller(Stage& stage) : stage_(stage), dice_(stage.dice) {}

    void purchase() {
        buy(pickAppPurchase(dice_));
        notify("ONE_TIME_CHARGE");
        endPayment(dice_.percent(15) ? askForRefund() : 0);
    }

    const Product& subscribe() {
        renewal_ = {{"environment", "Production"}, {"autoRenewStatus", 1}};
        const Product& plan = pickAppPlan(dice_);
        buy(plan);
        notify("SUBSCRIBED", "INITIAL_BUY");
        return plan;
    }

    void subscription() {
        const Product& plan = subscribe();
        Status status = Status::Active;
        for (std::int64_t payments = 1; status == Status::Active; ++payments) {
            const MinorUnits refunded = dice_.percent(6) ? askForRefund() : 0;
            endPayment(refunded);
            if (refunded > 0)
                status = Status::Refunded;
            else if (payments == stage_.mostPayments ||
                     std::max(stage_.now, expiresAt_) + 5 * stage_.day + 5s > stage_.horizon)
                break;
            else
                status = nextPeriod(plan);
        }
        stage_.story.endings.push_back({{originalId_, Provider::Apple, Kind::Subscription}, status});
    }

private:
    bool isRenewing() const { return !renewal_.empty(); }

    void buy(const Product& product) {
        id_ = std::to_string(dice_.between(2'000'000'000'000'000, 2'999'999'999'999'999));
        if (originalId_.empty()) {
            originalId_ = id_;
            firstBoughtAt_ = stage_.now;
        }
        const Currency currency = stage_.buyer.currency;
        price_ = product.priceIn(currency);
        expiresAt_ = stage_.now + 30 * stage_.day;
        status_ = 1;
        transaction_ = {{"transactionId", id_},
                        {"originalTransactionId", originalId_},
                        {"bundleId", appId},
                        {"productId", product.id},
                        {"purchaseDate", millis(stage_.now)},
                        {"originalPurchaseDate", millis(firstBoughtAt_)},
                        {"quantity", 1},
                        {"type", isRenewing() ? "Auto-Renewable Subscription" : "Non-Consumable"},
                        {"appAccountToken", stage_.buyer.account},
                        {"inAppOwnershipType", "PURCHASED"},
                        {"environment", "Production"},
                        {"price", price_ * 1000 / currency.minorPerMajor()},
                        {"currency", currency.code()}};
        if (isRenewing())
            transaction_["expiresDate"] = millis(expiresAt_);
    }

    void notify(std::string_view type, std::string_view subtype = {}) {
        json::object data{{"appAppleId", appAppleId},
                          {"bundleId", appId},
                          {"environment", "Production"},
                          {"transactionInfo", transaction_}};
        if (isRenewing()) {
            data["renewalInfo"] = renewal_;
            data["status"] = status_;
        }
        if (type == "CONSUMPTION_REQUEST")
            data["consumptionRequestReason"] = "UNINTENDED_PURCHASE";
        json::object notification{{"notificationType", type},
                                  {"notificationUUID", dice_.uuid()},
                                  {"data", std::move(data)},
                                  {"version", "2.0"},
                                  {"signedDate", millis(stage_.now)}};
        if (!subtype.empty())
            notification["subtype"] = subtype;
        stage_.story.happenings.push_back({stage_.now, Provider::Apple, std::move(notification)});
        stage_.now += 5ms;
    }

    void endPayment(MinorUnits refunded) {
        stage_.story.endings.push_back({{id_, Provider::Apple, Kind::Payment},
                                        refunded == price_ ? Status::Refunded : Status::Captured,
                                        refunded,
                                        isRenewing() ? std::optional(originalId_) : std::nullopt});
    }

    /// Returns what stays refunded.
    MinorUnits askForRefund() {
        const auto end = [&](Kind kind, Status status) {
            stage_.story.endings.push_back({{id_, Provider::Apple, kind}, status, std::nullopt, id_});
        };
        stage_.waitDays(1, 5);
        if (dice_.percent(70)) {
            notify("CONSUMPTION_REQUEST");
            end(Kind::Dispute, Status::Closed);
            stage_.waitDays(1, 2);
        }
        if (dice_.percent(25)) {
            notify("REFUND_DECLINED");
            return 0;
        }
        const bool isHalf = price_ % 2 == 0 && dice_.percent(40);
        const json::object unrefunded = transaction_;
        transaction_.insert({{"revocationDate", millis(stage_.now)},
                             {"revocationReason", 0},
                             {"revocationPercentage", isHalf ? 50'000 : 100'000}});
        status_ = 5;
        notify("REFUND");
        const bool isReversed = dice_.percent(15);
        end(Kind::Refund, isReversed ? Status::Reversed : Status::Succeeded);
        if (!isReversed)
            return isHalf ? price_ / 2 : price_;
        stage_.waitDays(1, 3);
        transaction_ = unrefunded;
        status_ = 1;
        notify("REFUND_REVERSED");
        return 0;
    }

    Status nextPeriod(const Product& plan) {
        const bool cancels = dice_.percent(18);
        if (cancels) {
            renewal_["autoRenewStatus"] = 0;
            notify("DID_CHANGE_RENEWAL_STATUS", "AUTO_RENEW_DISABLED");
        }
        stage_.now = std::max(stage_.now, expiresAt_);
        if (cancels) {
            status_ = 2;
            notify("EXPIRED", "VOLUNTARY");
            return Status::Ended;
        }
        const bool fails = dice_.percent(12);
        if (fails) {
            status_ = 4;
            renewal_["gracePeriodExpiresDate"] = millis(stage_.now + 16 * stage_.day);
            notify("DID_FAIL_TO_RENEW", "GRACE_PERIOD");
            stage_.waitDays(1, 4);
            renewal_.erase("gracePeriodExpiresDate");
        }
        buy(plan);
        notify("DID_RENEW", fails ? "BILLING_RECOVERY" : "");
        return Status::Active;
    }

    Stage& stage_;
    Dice& dice_;
    std::string id_;
    std::string originalId_;
    MinorUnits price_ = 0;
    int status_ = 1;
    Instant firstBoughtAt_;
    Instant expiresAt_;
    json::object transaction_;
    json::object renewal_;
};

} // namespace

void tellAppleStory(Stage& stage) {
    if (stage.dice.percent(50))
        Teller(stage).subscription();
    else
        Teller(stage).purchase();
}

void tellAppleSubscribing(Stage& stage) {
    Teller(stage).subscribe();
}

} // namespace paydesk::demo
