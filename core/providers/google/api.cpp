#include "core/providers/google/api.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/providers/payload.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk::google {
namespace {

/// Google allows 3,000 a minute for each group of calls, and the merchant's own calls need their share.
constexpr int requestsPerSecond = 40;

void diagnose(const HttpReply& /*reply*/, JsonView body, Diagnosis& diagnosis) {
    // The token endpoint has errors of its own form, and answers a wrong key with 400.
    if (body["error"].isText()) {
        diagnosis.code = body["error"].text().value_or("");
        if (diagnosis.trouble == ApiTrouble::Refused)
            diagnosis.trouble = ApiTrouble::BadKey;
    } else if (const JsonView errors = body["error"]["errors"];
               errors.raw().is_array() && !errors.elements().empty() && errors.elements().front()["reason"].isText()) {
        diagnosis.code = errors.elements().front()["reason"].text().value_or("");
        if (isOneOf(diagnosis.code, "quotaExceeded", "rateLimitExceeded", "userRateLimitExceeded",
                    "dailyLimitExceeded"))
            diagnosis = {ApiTrouble::Outage, true, diagnosis.retryAfter, diagnosis.code};
    }
}

std::string subscriptionPath(const std::string& token) {
    return "purchases/subscriptionsv2/tokens/" + urlEncode(token);
}

std::string productPath(const std::string& token) {
    return "purchases/productsv2/tokens/" + urlEncode(token);
}

} // namespace

Api::Api(const GoogleSettings& settings)
    : settings_(settings), key_(privateKeyFromPem(settings.privateKey)),
      client_({"Google", requestsPerSecond, diagnose}) {}

void Api::signIn() {
    const std::int64_t now = toSeconds(systemNow());
    const std::string assertion =
        signJws(json::object{{"alg", "RS256"}, {"typ", "JWT"}, {"kid", settings_.privateKeyId}},
                json::object{{"iss", settings_.clientEmail},
                             {"scope", "https://www.googleapis.com/auth/androidpublisher"},
                             {"aud", settings_.tokenUri},
                             {"iat", now},
                             {"exp", now + 3600}},
                key_);
    try {
        const json::value answer =
            client_.call({settings_.tokenUri,
                          {},
                          "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Ajwt-bearer&assertion=" + assertion},
                         stop_);
        accessToken_ = JsonView(answer)["access_token"].requiredText();
        signInAgainAt_ = fromSeconds(
            now + std::clamp<std::int64_t>(JsonView(answer)["expires_in"].looseInteger().value_or(0), 0, 3600) - 120);
    } catch (const ApiError& error) {
        // Whatever the token endpoint lacks, it is not the purchase.
        throw ApiError(error.trouble() == ApiTrouble::Outage ? ApiTrouble::Outage : ApiTrouble::BadKey, error.what(),
                       error.retryAfter());
    }
}

json::value Api::get(const std::string& path) {
    if (systemNow() >= signInAgainAt_)
        signIn();
    try {
        return client_.call({fmt::format("{}/androidpublisher/v3/applications/{}/{}", settings_.apiBase,
                                         urlEncode(settings_.packageName), path),
                             {{"Authorization", "Bearer " + accessToken_}}},
                            stop_);
    } catch (const ApiError& error) {
        if (error.trouble() == ApiTrouble::BadKey)
            signInAgainAt_ = {};
        throw;
    }
}

std::optional<json::value> Api::getIfThere(const std::string& path) {
    try {
        return get(path);
    } catch (const ApiError& error) {
        if (isOneOf(error.trouble(), ApiTrouble::Outage, ApiTrouble::BadKey))
            throw;
        return std::nullopt;
    }
}

void Api::addOrder(JsonView id, json::object& purchase) {
    const auto orderId = id.text();
    json::array& orders = purchase.at("orders").as_array();
    if (!orderId ||
        std::ranges::any_of(orders, [&](const json::value& order) { return JsonView(order)["orderId"].is(*orderId); }))
        return;
    if (const auto order = getIfThere("orders/" + urlEncode(*orderId)))
        orders.push_back(*order);
}

json::array Api::fetch(const RecordKey& key, const std::stop_token& stop) {
    stop_ = stop;
    json::object purchase{{"purchaseToken", key.id}, {"orders", json::array()}};
    std::optional<json::value> subscription;
    std::optional<json::value> product;
    if (key.kind == Kind::Subscription) {
        try {
            subscription = get(subscriptionPath(key.id));
        } catch (const ApiError& error) {
            if (error.trouble() != ApiTrouble::Gone)
                throw;
            purchase["gone"] = true;
        }
    } else if (key.kind == Kind::Purchase) {
        product = get(productPath(key.id));
    } else {
        // Only the purchase says whose an order is, and whether it was a test.
        const json::value order = get("orders/" + urlEncode(key.id));
        purchase.at("orders").as_array().push_back(order);
        purchase["purchaseToken"] = JsonView(order)["purchaseToken"].raw();
        const auto lines = JsonView(order)["lineItems"].elements();
        const auto token = JsonView(order)["purchaseToken"].text();
        if (token && (lines.empty() || !lines.front()["subscriptionDetails"]))
            product = getIfThere(productPath(*token));
        if (token && !product)
            subscription = getIfThere(subscriptionPath(*token));
    }
    if (subscription) {
        purchase["subscription"] = *subscription;
        for (const JsonView line : JsonView(*subscription)["lineItems"].elements())
            addOrder(line["latestSuccessfulOrderId"], purchase);
    }
    if (product) {
        purchase["product"] = *product;
        addOrder(JsonView(*product)["orderId"], purchase);
    }
    return {std::move(purchase)};
}

void Api::probe() {
    get("purchases/voidedpurchases?maxResults=1");
}

HistoryPage Api::history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) {
    stop_ = stop;
    const auto [since, limit] = window.within(std::chrono::days(30), Lang::tr("It lists voided ones"));
    HistoryPage page{.limit = Lang::tr("Google lists no purchases, so one whose token was never seen is not found. {}",
                                       limit.value_or("")),
                     .needsKnownSubscriptions = true};
    if (since >= window.until)
        return page;
    const json::value answer = get(fmt::format(
        "purchases/voidedpurchases?type=1&includeQuantityBasedPartialRefund=true&maxResults=50&startTime={}&endTime={}{}",
        toMicros(since) / 1000, toMicros(window.until) / 1000, cursor.empty() ? "" : "&token=" + urlEncode(cursor)));
    for (const JsonView voided : JsonView(answer)["voidedPurchases"].elements()) {
        if (const auto order = idIn(voided["orderId"]))
            page.toFetch.push_back({*order, Provider::Google, Kind::Payment});
    }
    page.next = JsonView(answer)["tokenPagination"]["nextPageToken"].text();
    return page;
}

std::optional<RecordKey> Api::keyFor(const std::string& id) const {
    return RecordKey{id, Provider::Google, id.starts_with("GPA.") ? Kind::Payment : Kind::Subscription};
}

} // namespace paydesk::google
