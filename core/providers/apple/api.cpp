#include "core/providers/apple/api.h"

#include "core/base/clock.h"
#include "core/model/lang.h"

#include <QByteArray>

namespace paydesk::apple {
namespace {

/// The lowest of Apple's limits, which is that on refunds and orders.
constexpr int requestsPerSecond = 10;

void diagnose(const HttpReply& reply, JsonView body, Diagnosis& diagnosis) {
    if (const JsonView code = body["errorCode"]; code.raw().is_int64()) {
        diagnosis.code = json::serialize(code.raw());
        // These say "not found", but mean "not yet".
        if (isOneOf(code.integer(), 4040002, 4040004, 4040006))
            diagnosis = {ApiTrouble::Outage, true, std::nullopt, diagnosis.code};
    }
    // Apple's Retry-After is a time in milliseconds since 1970.
    if (const std::int64_t at = QByteArrayView(reply.header("retry-after")).toLongLong();
        at > 0 && at / 1000 < toSeconds(lastInstant))
        diagnosis.retryAfter = std::max(Instant(std::chrono::milliseconds(at)) - systemNow(), Duration{});
}

std::optional<std::string> cursorOf(JsonView page, std::string_view name) {
    return page["hasMore"].flag() == true ? page[name].text() : std::nullopt;
}

} // namespace

Api::Api(const AppleSettings& settings)
    : settings_(settings), key_(privateKeyFromPem(settings.privateKey)), signedData_(settings),
      client_({"Apple", requestsPerSecond, diagnose}) {
    if (!settings.apiBase.empty()) {
        bases_ = {settings.apiBase};
        return;
    }
    for (const std::string& environment : settings.environments)
        bases_.emplace_back(environment == "Production" ? "https://api.storekit.apple.com"
                                                        : "https://api.storekit-sandbox.apple.com");
}

OutgoingRequest Api::requestFor(const std::string& url, std::optional<std::string> body) const {
    const std::int64_t now = toSeconds(systemNow());
    const std::string token = signJws(json::object{{"alg", "ES256"}, {"kid", settings_.keyId}, {"typ", "JWT"}},
                                      json::object{{"iss", settings_.issuerId},
                                                   {"aud", "appstoreconnect-v1"},
                                                   {"bid", settings_.bundleId},
                                                   {"iat", now},
                                                   {"exp", now + 300}},
                                      key_);
    return {url, {{"Authorization", "Bearer " + token}, {"Content-Type", "application/json"}}, std::move(body)};
}

template <class Ask> auto Api::inAnyEnvironment(const Ask& ask) {
    for (std::size_t index = 0;; ++index) {
        try {
            return ask(bases_.at(index) + "/inApps/");
        } catch (const ApiError& error) {
            if (error.trouble() != ApiTrouble::Missing || index + 1 == bases_.size())
                throw;
        }
    }
}

json::value Api::get(const std::string& path) {
    return inAnyEnvironment([&](const std::string& base) { return client_.call(requestFor(base + path), stop_); });
}

void Api::addTransactions(JsonView answer, json::array& transactions) {
    for (const JsonView one : answer["signedTransactions"].elements())
        transactions.push_back(signedData_.openTransaction(one.requiredText()));
}

json::array Api::transactionPages(const std::string& path) {
    return inAnyEnvironment([&](const std::string& base) {
        json::array transactions;
        client_.page(
            [&](const auto& revision) {
                return requestFor(base + path + (revision ? "?revision=" + urlEncode(*revision) : ""));
            },
            [&](JsonView page) {
                addTransactions(page, transactions);
                return cursorOf(page, "revision");
            },
            stop_);
        return transactions;
    });
}

json::value Api::transaction(const std::string& id) {
    return signedData_.openTransaction(
        JsonView(get("v1/transactions/" + urlEncode(id)))["signedTransactionInfo"].requiredText());
}

json::value Api::subscriptionStatus(const std::string& originalId) {
    const json::value answer = get("v1/subscriptions/" + urlEncode(originalId));
    for (const JsonView group : JsonView(answer)["data"].elements()) {
        for (const JsonView last : group["lastTransactions"].elements()) {
            if (last["originalTransactionId"].is(originalId)) {
                json::object status = last.raw().as_object();
                signedData_.openNested(status);
                return status;
            }
        }
    }
    throw ApiError(ApiTrouble::Missing, Lang::tr("Apple knows the customer, but no such subscription"));
}

json::array Api::transactions(const std::string& anyId) {
    return transactionPages("v2/history/" + urlEncode(anyId));
}

json::array Api::refunds(const std::string& anyId) {
    return transactionPages("v2/refund/lookup/" + urlEncode(anyId));
}

json::array Api::order(const std::string& orderId) {
    const json::value answer = get("v1/lookup/" + urlEncode(orderId));
    if (JsonView(answer)["status"].integer() != 0)
        throw ApiError(ApiTrouble::Missing, Lang::tr("Apple does not know that order"));
    json::array transactions;
    addTransactions(JsonView(answer), transactions);
    return transactions;
}

HistoryPage Api::history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) {
    stop_ = stop;
    // The environment's number, then Apple's token.
    const std::size_t environment = cursor.empty() ? 0 : static_cast<std::size_t>(cursor.front() - '0');
    const bool isSandbox = settings_.apiBase.empty() && settings_.environments.at(environment) == "Sandbox";
    const auto [since, limit] =
        window.within(std::chrono::days(isSandbox ? 30 : 180), Lang::tr("Apple keeps notifications"));
    HistoryPage page{.limit = limit};
    if (since < window.until) {
        const json::value answer =
            client_.call(requestFor(bases_.at(environment) + "/inApps/v1/notifications/history" +
                                        (cursor.size() > 1 ? "?paginationToken=" + urlEncode(cursor.substr(1)) : ""),
                                    json::serialize(json::object{{"startDate", toMicros(since) / 1000},
                                                                 {"endDate", toMicros(window.until) / 1000}})),
                         stop_);
        for (const JsonView entry : JsonView(answer)["notificationHistory"].elements()) {
            try {
                page.payloads.push_back(signedData_.openNotification(entry["signedPayload"].requiredText()));
            } catch (const NotAuthentic& error) {
                page.refused.emplace_back(error.what());
            }
        }
        if (const auto token = cursorOf(JsonView(answer), "paginationToken"))
            page.next = std::to_string(environment) + *token;
    }
    if (!page.next && environment + 1 < bases_.size())
        page.next = std::to_string(environment + 1);
    return page;
}

std::optional<RecordKey> Api::keyFor(const std::string& id) const {
    // A transaction's id is all digits. What a customer reads from a receipt is an order's.
    return RecordKey{id, Provider::Apple,
                     id.find_first_not_of("0123456789") == std::string::npos ? Kind::Payment : Kind::Purchase};
}

json::array Api::fetch(const RecordKey& key, const std::stop_token& stop) {
    stop_ = stop;
    json::array objects;
    if (key.kind == Kind::Purchase) {
        for (const json::value& bought : order(key.id)) {
            for (const json::value& object :
                 fetch({JsonView(bought)["transactionId"].requiredText(), Provider::Apple, Kind::Payment}, stop))
                objects.push_back(object);
        }
        return objects;
    }
    std::string originalId = key.id;
    if (key.kind != Kind::Subscription) {
        objects.push_back(transaction(key.id));
        if (!JsonView(objects.front())["type"].is("Auto-Renewable Subscription"))
            return objects;
        originalId = JsonView(objects.front())["originalTransactionId"].requiredText();
    } else {
        for (const json::value& one : transactions(key.id)) {
            if (JsonView(one)["originalTransactionId"].is(key.id))
                objects.push_back(one);
        }
    }
    // Asked last, so that it is the newest word on the latest period: a transaction alone cannot tell grace from
    // expiry.
    objects.push_back(subscriptionStatus(originalId));
    return objects;
}

void Api::probe() {
    history({systemNow() - 2s, systemNow() - 1s, systemNow()}, {}, {});
}

} // namespace paydesk::apple
