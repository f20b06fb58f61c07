#include "core/providers/google/parser.h"

#include "core/model/lang.h"
#include "core/providers/google/push.h"

#include <fmt/format.h>

namespace paydesk::google {
namespace {

RecordKey keyOf(Kind kind, JsonView id) {
    return {idIn(id).value_or(id.requiredText()), Provider::Google, kind};
}

std::string subscriptionType(std::int64_t code) {
    constexpr auto known =
        names("", "RECOVERED", "RENEWED", "CANCELED", "PURCHASED", "ON_HOLD", "IN_GRACE_PERIOD", "RESTARTED",
              "PRICE_CHANGE_CONFIRMED", "DEFERRED", "PAUSED", "PAUSE_SCHEDULE_CHANGED", "REVOKED", "EXPIRED", "", "",
              "", "ITEMS_CHANGED", "CANCELLATION_SCHEDULED", "PRICE_CHANGE_UPDATED", "PENDING_PURCHASE_CANCELED", "",
              "PRICE_STEP_UP_CONSENT_UPDATED");
    const std::string_view name = code >= 0 && code < std::ssize(known) ? known.at(static_cast<std::size_t>(code)) : "";
    return name.empty() ? fmt::format("SUBSCRIPTION_{}", code) : fmt::format("SUBSCRIPTION_{}", name);
}

void readReview(JsonView review, Parsed& parsed) {
    if (!parsed.occurredAt)
        throw InputError(Lang::tr("the notification has no \"eventTimeMillis\""));
    const RecordKey payment = keyOf(Kind::Payment, review["orderId"]);
    const DisputeFact inquiry{.id = payment.id,
                              .status = Status::Inquiry,
                              .createdAt = parsed.occurredAt,
                              .reason = review["refundReason"].looseInteger() == 7 ? "chargeback" : "refund_review",
                              .respondBy = *parsed.occurredAt + 24h};
    parsed.facts.push_back({payment, {Dating::Event, *parsed.occurredAt}, PaymentFact{{}, {}, inquiry}});
    parsed.lookup = payment;
}

void readNotification(JsonView notification, bool isForeign, Parsed& parsed) {
    if (!notification.isObject())
        throw InputError(Lang::tr("the push holds no notification in JSON"));
    parsed.apiVersion = notification["version"].text();
    parsed.occurredAt = millisecondsIn(notification["eventTimeMillis"]);
    parsed.note = Lang::tr("Google says only that something changed; what changed comes from its API.");
    if (isForeign) {
        parsed.note = Lang::tr("For information: it is for another package than google.package_name.");
    } else if (const JsonView subscription = notification["subscriptionNotification"]) {
        parsed.type = subscriptionType(subscription["notificationType"].looseInteger().value_or(0));
        parsed.lookup = keyOf(Kind::Subscription, subscription["purchaseToken"]);
    } else if (const JsonView product = notification["oneTimeProductNotification"]) {
        parsed.type = product["notificationType"].looseInteger() == 2 ? "ONE_TIME_PRODUCT_CANCELED"
                                                                      : "ONE_TIME_PRODUCT_PURCHASED";
        parsed.lookup = keyOf(Kind::Purchase, product["purchaseToken"]);
    } else if (const JsonView voided = notification["voidedPurchaseNotification"]) {
        parsed.type = "VOIDED_PURCHASE";
        parsed.lookup = keyOf(Kind::Payment, voided["orderId"]);
    } else if (const JsonView review = notification["pendingRefundReviewNotification"]) {
        parsed.type = "PENDING_REFUND_REVIEW";
        readReview(review, parsed);
    } else {
        parsed.type = notification["testNotification"] ? "TEST" : "UNKNOWN";
        parsed.note = Lang::tr("For information: it changes no record.");
    }
    if (parsed.lookup)
        parsed.mentions = {*parsed.lookup};
}

} // namespace

void parse(JsonView payload, Parsed& parsed) {
    if (const JsonView message = payload["message"]; payload.has("message")) {
        parsed.eventId = either(idIn(message["messageId"]), idIn(message["message_id"])).value_or("");
        readNotification(message["data"], payload.has(foreignMark), parsed);
    } else if (const auto askedAt = askedAtOf(payload)) {
        parsed.type = "api.answer";
        parsed.occurredAt = askedAt;
        for (const JsonView purchase : payload["objects"].elements())
            readPurchase(purchase, {Dating::Answer, *askedAt}, parsed);
    } else if (payload.has("eventTimeMillis")) {
        readNotification(payload, false, parsed);
    } else if (payload.has("orderId") && payload.has("state")) {
        parsed.type = "order";
        const json::value purchase =
            json::object{{"purchaseToken", payload["purchaseToken"].raw()}, {"orders", json::array{payload.raw()}}};
        readPurchase(JsonView(purchase), {Dating::Undated}, parsed);
    } else {
        parsed.isIncomplete = true;
        parsed.note =
            Lang::tr("A purchase does not hold its own token, so it cannot be recorded; import its order instead.");
    }
}

bool recognises(JsonView entry) {
    const JsonView kind = entry["kind"];
    return entry["message"].has("data") || entry.has("eventTimeMillis") ||
           (entry.has("orderId") && entry.has("purchaseToken")) ||
           (kind.isText() && kind.raw().get_string().starts_with("androidpublisher#"));
}

} // namespace paydesk::google
