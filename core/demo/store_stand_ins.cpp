#include "core/demo/store_stand_ins.h"

#include "core/base/clock.h"
#include "core/demo/store_stories.h"

#include <QUrlQuery>
#include <fmt/format.h>

namespace paydesk::demo {
namespace {

constexpr std::size_t applePageSize = 20;
constexpr std::string_view googleAccessToken = "stand-in-access";

HttpResponse ok(const json::value& body) {
    return {200, json::serialize(body)};
}

HttpResponse appleError(int code) {
    return {code / 10000, json::serialize(json::object{{"errorCode", code}, {"errorMessage", "See the code."}})};
}

HttpResponse googleError(int status, std::string_view reason) {
    return {status,
            json::serialize(json::object{
                {"error", json::object{{"code", status}, {"errors", json::array{json::object{{"reason", reason}}}}}}})};
}

std::string decoded(std::string_view text) {
    return QByteArray::fromPercentEncoding(QByteArrayView(text).toByteArray()).toStdString();
}

bool isValidToken(std::string_view compact, const Key& key, std::string_view claim, std::string_view value) {
    try {
        const Jws token(compact);
        const json::value claims = token.payload();
        return token.isSignedBy(key) && JsonView(claims)[claim].is(value) &&
               JsonView(claims)["exp"].integer() > toSeconds(systemNow());
    } catch (const InputError&) {
        return false;
    }
}

template <class Sign>
HttpResponse applePage(const std::vector<const json::value*>& all, std::size_t first, std::string_view list,
                       std::string_view cursor, const Sign& sign) {
    const std::size_t end = std::min(all.size(), first + applePageSize);
    json::array page;
    for (std::size_t index = first; index < end; ++index)
        page.emplace_back(sign(*all[index]));
    return ok(json::object{{list, std::move(page)}, {"hasMore", end < all.size()}, {cursor, std::to_string(end)}});
}

} // namespace

AppleSettings AppleStandIn::settings(const std::string& base) const {
    return {std::string(appId), appAppleId,        {"Production"}, {signer_.root()},
            "STANDIN001",       "stand-in-issuer", toPem(apiKey_), base};
}

void AppleStandIn::learn(const json::value& notification) {
    notifications_.push_back(notification);
    const JsonView data = JsonView(notification)["data"];
    const JsonView transaction = data["transactionInfo"];
    transactions_[transaction["transactionId"].requiredText()] = transaction.raw();
    json::value& latest = latest_[transaction["originalTransactionId"].requiredText()];
    if (transaction["purchaseDate"].integer() >= JsonView(latest)["transactionInfo"]["purchaseDate"].integer())
        latest = data.raw();
}

bool AppleStandIn::isAuthorised(const HttpRequest& request) const {
    const std::string_view header = request.header("Authorization");
    return header.starts_with("Bearer ") && isValidToken(header.substr(7), apiKey_, "bid", appId);
}

std::string AppleStandIn::signedNow(json::value transaction) const {
    transaction.as_object()["signedDate"] = toMicros(systemNow()) / 1000;
    return signer_.sign(transaction);
}

HttpResponse AppleStandIn::transactionsLike(const json::value& transaction, bool onlyRefunded,
                                            std::size_t first) const {
    std::vector<const json::value*> all;
    for (const auto& [id, other] : transactions_) {
        if (other.at("originalTransactionId") == transaction.at("originalTransactionId") &&
            (!onlyRefunded || JsonView(other)["revocationDate"]))
            all.push_back(&other);
    }
    return applePage(all, first, "signedTransactions", "revision",
                     [&](const json::value& one) { return signedNow(one); });
}

HttpResponse AppleStandIn::statusOf(const json::value& transaction) const {
    const std::string originalId = JsonView(transaction)["originalTransactionId"].requiredText();
    const JsonView data(latest_.at(originalId));
    if (!data["renewalInfo"])
        return ok(json::object{{"data", json::array()}});
    const json::object last{{"originalTransactionId", originalId},
                            {"status", data["status"].raw()},
                            {"signedTransactionInfo", signedNow(data["transactionInfo"].raw())},
                            {"signedRenewalInfo", signedNow(data["renewalInfo"].raw())}};
    return ok(json::object{{"data", json::array{json::object{{"lastTransactions", json::array{last}}}}}});
}

HttpResponse AppleStandIn::notificationsIn(JsonView window, std::size_t first) const {
    std::vector<const json::value*> all;
    for (const json::value& notification : notifications_) {
        const auto at = JsonView(notification)["signedDate"].integer();
        if (at >= window["startDate"].integer() && at < window["endDate"].integer())
            all.push_back(&notification);
    }
    return applePage(all, first, "notificationHistory", "paginationToken", [&](const json::value& one) {
        return json::object{{"signedPayload", signer_.signNotification(one)}};
    });
}

HttpResponse AppleStandIn::answer(const HttpRequest& request) const {
    if (!isAuthorised(request))
        return {401};
    const QUrlQuery query(QString::fromUtf8(request.query));
    const std::size_t first = (query.queryItemValue("revision") + query.queryItemValue("paginationToken")).toULong();
    const std::string_view call = request.path.substr(0, request.path.rfind('/'));
    if (request.path == "/inApps/v1/notifications/history" && request.method == "POST")
        return notificationsIn(JsonView(parseJson(request.body)), first);
    // An order here has the id of its one transaction.
    const auto found = transactions_.find(decoded(request.path.substr(call.size() + 1)));
    if (call == "/inApps/v1/lookup")
        return ok(found == transactions_.end()
                      ? json::object{{"status", 1}}
                      : json::object{{"status", 0}, {"signedTransactions", json::array{signedNow(found->second)}}});
    if (found == transactions_.end())
        return appleError(4040010);
    if (call == "/inApps/v1/transactions")
        return ok(json::object{{"signedTransactionInfo", signedNow(found->second)}});
    if (call == "/inApps/v1/subscriptions")
        return statusOf(found->second);
    return isOneOf(call, "/inApps/v2/history", "/inApps/v2/refund/lookup")
               ? transactionsLike(found->second, call.ends_with("lookup"), first)
               : appleError(4000000);
}

HttpResponse AppleStandIn::tooManyRequests() {
    HttpResponse response = appleError(4290000);
    response.headers = {{"Retry-After", std::to_string(toSeconds(systemNow() + 1s) * 1000)}};
    return response;
}

GoogleSettings GoogleStandIn::settings(const std::string& base) const {
    return {std::string(appId),
            "https://shop.example/webhooks/google",
            "push@shop.example",
            "play@shop.example",
            "demo",
            toPem(signer_.key()),
            base + "/token",
            base + "/certs",
            base};
}

void GoogleStandIn::learn(JsonView purchase) {
    const std::string token = purchase["purchaseToken"].requiredText();
    if (purchase["subscription"] || purchase["gone"])
        resources_["purchases/subscriptionsv2/tokens/" + token] = purchase["subscription"].raw();
    if (purchase["product"])
        resources_["purchases/productsv2/tokens/" + token] = purchase["product"].raw();
    for (const JsonView order : purchase["orders"].elements())
        resources_["orders/" + order["orderId"].requiredText()] = order.raw();
}

HttpResponse GoogleStandIn::grantToken(const HttpRequest& request) const {
    const std::string assertion = QUrlQuery(QString::fromUtf8(request.body)).queryItemValue("assertion").toStdString();
    if (!isValidToken(assertion, signer_.key(), "scope", "https://www.googleapis.com/auth/androidpublisher"))
        return {400, R"({"error":"invalid_grant"})"};
    return ok(json::object{{"access_token", googleAccessToken}, {"expires_in", 3600}});
}

HttpResponse GoogleStandIn::voided(const HttpRequest& request) const {
    const QUrlQuery query(QString::fromUtf8(request.query));
    const auto number = [&](const char* name) { return query.queryItemValue(name).toLongLong(); };
    json::array orders;
    for (auto place = resources_.upper_bound("orders/" + query.queryItemValue("token").toStdString());
         place != resources_.end() && place->first.starts_with("orders/"); ++place) {
        const JsonView history = JsonView(place->second)["orderHistory"];
        const auto partials = history["partialRefundEvents"].elements();
        const auto at =
            fromRfc3339((partials.empty() ? history["refundEvent"]["eventTime"] : partials.back()["createTime"])
                            .text()
                            .value_or(""));
        if (at && toMicros(*at) / 1000 >= number("startTime") && toMicros(*at) / 1000 <= number("endTime"))
            orders.push_back(json::object{{"orderId", place->second.at("orderId")}});
        if (std::ssize(orders) == std::max(number("maxResults"), 1LL))
            return ok(json::object{{"voidedPurchases", orders},
                                   {"tokenPagination", json::object{{"nextPageToken", place->second.at("orderId")}}}});
    }
    return ok(json::object{{"voidedPurchases", orders}});
}

HttpResponse GoogleStandIn::answer(const HttpRequest& request) const {
    if (request.path == "/certs")
        return {200, json::serialize(signer_.publicKeys()), {{"Cache-Control", "public, max-age=3600"}}};
    if (request.path == "/token")
        return grantToken(request);
    const std::string prefix = fmt::format("/androidpublisher/v3/applications/{}/", appId);
    if (request.header("Authorization") != fmt::format("Bearer {}", googleAccessToken) ||
        !request.path.starts_with(prefix))
        return googleError(401, "permissionDenied");
    const std::string name = decoded(request.path.substr(prefix.size()));
    if (name == "purchases/voidedpurchases")
        return voided(request);
    const auto found = resources_.find(name);
    if (found == resources_.end())
        return googleError(404, "notFound");
    return found->second.is_null() ? googleError(410, "subscriptionNoLongerAvailable") : ok(found->second);
}

HttpResponse GoogleStandIn::tooManyRequests() {
    return googleError(403, "quotaExceeded");
}

} // namespace paydesk::demo
