#include "core/providers/apple/parser.h"

#include "core/model/lang.h"

#include <QByteArray>
#include <algorithm>

namespace paydesk::apple {
namespace {

/// `revocationPercentage` counts thousandths of a percent.
constexpr std::int64_t wholeShare = 100'000;

bool carriesState(std::string_view type) {
    return isOneOf(type, "SUBSCRIBED", "DID_RENEW", "ONE_TIME_CHARGE", "DID_CHANGE_RENEWAL_STATUS",
                   "DID_CHANGE_RENEWAL_PREF", "DID_FAIL_TO_RENEW", "GRACE_PERIOD_EXPIRED", "EXPIRED", "REFUND",
                   "REFUND_REVERSED", "REFUND_DECLINED", "CONSUMPTION_REQUEST", "REVOKE", "RENEWAL_EXTENDED",
                   "OFFER_REDEEMED", "PRICE_INCREASE");
}

RecordKey keyOf(Kind kind, JsonView id) {
    return {idIn(id).value_or(id.requiredText()), Provider::Apple, kind};
}

/// One transaction, with what its notification or the API says around it.
class Account {
public:
    Account(JsonView container, JsonView transaction, std::string type, std::string subtype, When when)
        : container_(container), transaction_(transaction), renewal_(container["renewalInfo"]), type_(std::move(type)),
          subtype_(std::move(subtype)), when_(when), currency_(currencyIn(transaction["currency"])),
          purchasedAt_(millisecondsIn(transaction["purchaseDate"])),
          revokedAt_(millisecondsIn(transaction["revocationDate"])) {}

    bool isRenewing() const { return transaction_["type"].is("Auto-Renewable Subscription"); }
    bool isShared() const { return transaction_["inAppOwnershipType"].is("FAMILY_SHARED"); }
    RecordKey payment() const { return keyOf(Kind::Payment, transaction_["transactionId"]); }
    RecordKey subscription() const { return keyOf(Kind::Subscription, transaction_["originalTransactionId"]); }

    void state(Parsed& parsed) const {
        // What a notification says of a subscription is of the subscription; a refund and its request are of the
        // payment.
        const bool isAboutMoney = type_.starts_with("REFUND") || type_ == "CONSUMPTION_REQUEST";
        if (isRenewing() && !isAboutMoney)
            stateSubscription(parsed);
        if (!isShared())
            statePayment(parsed);
        if (isRenewing() && isAboutMoney)
            stateSubscription(parsed);
    }

private:
    /// Apple counts thousandths in every currency.
    std::optional<MinorUnits> price() const {
        const auto thousandths = transaction_["price"].integer();
        if (thousandths && (*thousandths < 0 || *thousandths > 10'000'000'000'000))
            transaction_["price"].refuse(Lang::tr("a price in thousandths"));
        return thousandths && currency_ ? std::optional((*thousandths * currency_->minorPerMajor() + 500) / 1000)
                                        : std::nullopt;
    }

    bool isRefunded() const {
        const bool onlyUpgraded = transaction_["isUpgraded"].flag() == true && !transaction_["revocationReason"];
        return !isShared() && type_ != "REFUND_REVERSED" &&
               (type_ == "REFUND" ||
                (revokedAt_ && !onlyUpgraded && !transaction_["revocationType"].is("FAMILY_REVOKE")));
    }

    Particulars particulars() const {
        return {.currency = currency_,
                .live = transaction_["environment"].is("Production"),
                .customer = idIn(transaction_["appAccountToken"])};
    }

    std::optional<ItemList> items() const {
        const auto product = transaction_["productId"].text();
        return product ? std::optional(
                             ItemList{{{*product, product, transaction_["quantity"].integer(), price(), std::nullopt}}})
                       : std::nullopt;
    }

    void statePayment(Parsed& parsed) const {
        const RecordKey key = payment();
        Particulars about = particulars();
        about.description = transaction_["productId"].text();
        if (isRenewing())
            about.subscription = subscription().id;
        const auto add = [&](auto object) {
            parsed.facts.push_back({key, when_, PaymentFact{about, items(), std::move(object)}});
        };
        add(StepFact{.id = key.id,
                     .role = StepRole::Intent,
                     .phase = Phase::Captured,
                     .amount = price(),
                     .captured = price(),
                     .createdAt = purchasedAt_,
                     .capturedAt = purchasedAt_,
                     .method = "App Store"});
        if (isRefunded()) {
            const std::int64_t share = std::clamp<std::int64_t>(
                transaction_["revocationPercentage"].integer().value_or(wholeShare), 0, wholeShare);
            const auto paid = price();
            const auto reason = transaction_["revocationReason"].integer();
            add(RefundFact{.id = key.id,
                           .status = Status::Succeeded,
                           .amount = paid ? std::optional((*paid * share + wholeShare / 2) / wholeShare) : std::nullopt,
                           .currency = currency_,
                           .createdAt = revokedAt_.value_or(when_.at),
                           .reason = reason ? std::optional(reason == 1 ? "app_problem" : "other") : std::nullopt,
                           .isWhole = share == wholeShare});
        } else if (type_ == "REFUND_REVERSED") {
            add(RefundFact{.id = key.id, .status = Status::Reversed, .currency = currency_});
        }
        if (type_ == "CONSUMPTION_REQUEST") {
            const auto reason = container_["consumptionRequestReason"].text();
            add(DisputeFact{.id = key.id,
                            .status = Status::Inquiry,
                            .amount = price(),
                            .currency = currency_,
                            .createdAt = when_.at,
                            .reason = reason ? std::optional(QByteArray::fromStdString(*reason).toLower().toStdString())
                                             : std::nullopt,
                            .respondBy = when_.at + 12h});
        } else if (isRefunded() || type_ == "REFUND_DECLINED") {
            add(DisputeFact{.id = key.id, .status = Status::Closed, .onlyIfOpened = true});
        }
    }

    /// As Apple numbers it: 1 active, 2 expired, 3 billing retry, 4 grace period, 5 revoked.
    std::int64_t statusNumber(const std::optional<Instant>& expiresAt) const {
        if (const auto given = container_["status"].integer())
            return *given;
        if (type_ == "REVOKE" || (revokedAt_ && type_ != "REFUND_REVERSED"))
            return 5;
        if (type_ == "DID_FAIL_TO_RENEW" || type_ == "GRACE_PERIOD_EXPIRED")
            return subtype_ == "GRACE_PERIOD" ? 4 : 3;
        return type_ == "EXPIRED" || (expiresAt && *expiresAt < when_.at) ? 2 : 1;
    }

    void stateSubscription(Parsed& parsed) const {
        constexpr std::array statuses{Status::Active, Status::Ended, Status::OnHold, Status::Grace, Status::Ended};
        const auto expiresAt = millisecondsIn(transaction_["expiresDate"]);
        const std::int64_t number = statusNumber(expiresAt);
        if (number < 1 || number > std::ssize(statuses))
            container_["status"].refuse("from 1 to 5");
        const bool isTrial = transaction_["offerDiscountType"].is("FREE_TRIAL") ||
                             (transaction_["offerType"].integer() == 1 && price() == 0);
        const auto autoRenew = renewal_["autoRenewStatus"].integer();
        SubscriptionFact fact{
            .terms = {.status =
                          number == 1 && isTrial ? Status::Trialing : statuses.at(static_cast<std::size_t>(number - 1)),
                      .amount = price(),
                      .renews = autoRenew ? std::optional(*autoRenew == 1) : std::nullopt,
                      .activeFrom = either(millisecondsIn(transaction_["originalPurchaseDate"]),
                                           payment().id == subscription().id ? purchasedAt_ : std::nullopt),
                      .trialEndsAt = isTrial ? expiresAt : std::nullopt,
                      .periodStart = purchasedAt_,
                      .periodEnd = expiresAt,
                      .graceEndsAt = millisecondsIn(renewal_["gracePeriodExpiresDate"]),
                      .endedAt = type_ == "REFUND_REVERSED" ? expiresAt : revokedAt_,
                      .items = items(),
                      .particulars = particulars()},
            .period = purchasedAt_,
        };
        // A subscription that stays active had only a part refunded, or has a later period that has yet to arrive.
        const bool goesOn =
            number == 1 &&
            (expiresAt < when_.at || transaction_["revocationPercentage"].integer().value_or(wholeShare) < wholeShare);
        if ((isRefunded() && !goesOn) || type_ == "REFUND_REVERSED")
            fact.refunded = isRefunded();
        if (subtype_ == "AUTO_RENEW_DISABLED")
            fact.canceledAt = when_.at;
        parsed.facts.push_back({subscription(), when_, std::move(fact)});
    }

    JsonView container_;
    JsonView transaction_;
    JsonView renewal_;
    std::string type_;
    std::string subtype_;
    When when_;
    std::optional<Currency> currency_;
    std::optional<Instant> purchasedAt_;
    std::optional<Instant> revokedAt_;
};

void readNotification(JsonView notification, Parsed& parsed) {
    parsed.eventId = idIn(notification["notificationUUID"]).value_or("");
    const std::string type = notification["notificationType"].requiredText();
    const std::string subtype = notification["subtype"].text().value_or("");
    parsed.type = subtype.empty() ? type : type + '/' + subtype;
    parsed.apiVersion = notification["version"].text();
    parsed.occurredAt = millisecondsIn(notification["signedDate"]);
    const JsonView data = notification["data"];
    if (!data["transactionInfo"]) {
        parsed.note = Lang::tr("For information: it holds no transaction.");
        return;
    }
    if (!parsed.occurredAt)
        throw InputError(Lang::tr("the notification has no \"signedDate\""));
    const Account account(data, data["transactionInfo"], type, subtype, {Dating::Event, *parsed.occurredAt});
    parsed.mentions = {account.isRenewing() ? account.subscription() : account.payment()};
    if (carriesState(type))
        account.state(parsed);
    if (parsed.facts.empty())
        parsed.note = account.isShared() ? Lang::tr("For information: a purchase shared by a family is no payment.")
                                         : Lang::tr("For information: it changes no record.");
}

/// A transaction alone, or beside its subscription's status. Apple signs these when it is asked, which dates them.
void readTransaction(JsonView object, const std::optional<Instant>& askedAt, Parsed& parsed) {
    const JsonView transaction = object["transactionInfo"] ? object["transactionInfo"] : object;
    const auto at = either(millisecondsIn(transaction["signedDate"]), askedAt);
    parsed.occurredAt = either(askedAt, at);
    Account(object, transaction, {}, {}, at ? When{Dating::Answer, *at} : When{Dating::Undated}).state(parsed);
}

} // namespace

void parse(JsonView payload, Parsed& parsed) {
    if (const auto askedAt = askedAtOf(payload)) {
        parsed.type = "api.answer";
        for (const JsonView object : payload["objects"].elements())
            readTransaction(object, askedAt, parsed);
    } else if (payload.has("notificationType")) {
        readNotification(payload, parsed);
    } else {
        parsed.type = "transaction";
        readTransaction(payload, std::nullopt, parsed);
    }
}

bool recognises(JsonView entry) {
    return entry.isText() || entry.has("signedPayload") || entry.has("notificationUUID") ||
           entry.has("signedTransactionInfo") || entry.has("transactionId");
}

} // namespace paydesk::apple
