#include "tests/support/store_events.h"

#include "core/base/clock.h"
#include "core/demo/store_stories.h"
#include "core/providers/payload.h"
#include "tests/support/stripe_events.h"

#include <QUuid>
#include <fmt/format.h>

namespace paydesk::test {
namespace {

std::string timeAt(std::int64_t after) {
    return toRfc3339(fromSeconds(start() + after));
}

std::string newId() {
    return QUuid::createUuid().toString(QUuid::WithoutBraces).toStdString();
}

json::object euros() {
    return {{"currencyCode", "EUR"}, {"units", "4"}, {"nanos", 990'000'000}};
}

} // namespace

std::int64_t millisAfter(double seconds) {
    return start() * 1000 + std::llround(seconds * 1000);
}

json::object applePeriod(std::string_view id, std::string_view originalId, double after, const json::object& more) {
    return with({{"transactionId", id},
                 {"originalTransactionId", originalId},
                 {"bundleId", demo::appId},
                 {"environment", "Production"},
                 {"productId", "pro.monthly"},
                 {"quantity", 1},
                 {"type", "Auto-Renewable Subscription"},
                 {"inAppOwnershipType", "PURCHASED"},
                 {"price", 9990},
                 {"currency", "USD"},
                 {"appAccountToken", "user-1"},
                 {"purchaseDate", millisAfter(after)},
                 {"expiresDate", millisAfter(after + 30 * day)}},
                more);
}

json::object applePurchase(std::string_view id, const json::object& more) {
    return with(
        applePeriod(id, id, 0, {{"type", "Non-Consumable"}, {"productId", "lifetime"}, {"expiresDate", nullptr}}),
        more);
}

json::object revoked(json::object transaction, double after, const json::object& more) {
    return with(with(std::move(transaction), {{"revocationDate", millisAfter(after)}, {"revocationReason", 0}}), more);
}

json::object appleNotification(std::string_view kind, double after, const json::object& transaction, int status,
                               const json::object& renewal) {
    const json::value& environment = transaction.at("environment");
    json::object data{{"bundleId", demo::appId},
                      {"appAppleId", demo::appAppleId},
                      {"environment", environment},
                      {"transactionInfo", transaction}};
    if (!transaction.at("expiresDate").is_null())
        data = with(data, {{"status", status},
                           {"renewalInfo", with({{"environment", environment}, {"autoRenewStatus", 1}}, renewal)}});
    const std::size_t slash = kind.find('/');
    return {{"notificationType", kind.substr(0, slash)},
            {"subtype", slash == std::string_view::npos ? "" : kind.substr(slash + 1)},
            {"notificationUUID", newId()},
            {"signedDate", millisAfter(after)},
            {"data", data}};
}

json::object googleOrder(std::string_view id, std::string_view token, const json::object& more) {
    return with({{"orderId", id},
                 {"purchaseToken", token},
                 {"state", "PROCESSED"},
                 {"total", euros()},
                 {"createTime", timeAt(0)},
                 {"lineItems", json::array{json::object{{"productId", "pro"}, {"total", euros()}}}}},
                more);
}

json::object googleSubscription(std::string_view token, std::string_view state, std::string_view order,
                                const json::object& more) {
    const json::object line{
        {"productId", "pro"},
        {"expiryTime", timeAt(30 * day)},
        {"latestSuccessfulOrderId", order},
        {"autoRenewingPlan", json::object{{"autoRenewEnabled", state == "ACTIVE"}, {"recurringPrice", euros()}}}};
    return {
        {"purchaseToken", token},
        {"orders", order.empty() ? json::array() : json::array{googleOrder(order, token)}},
        {"subscription", with({{"startTime", timeAt(0)},
                               {"subscriptionState", fmt::format("SUBSCRIPTION_STATE_{}", state)},
                               {"lineItems", json::array{line}},
                               {"externalAccountIdentifiers", json::object{{"obfuscatedExternalAccountId", "user-1"}}}},
                              more)}};
}

json::object googleProduct(std::string_view token, const json::object& order, const json::object& more) {
    return {{"purchaseToken", token},
            {"orders", json::array{order}},
            {"product", with({{"orderId", order.at("orderId")},
                              {"purchaseStateContext", json::object{{"purchaseState", "PURCHASED"}}},
                              {"purchaseCompletionTime", timeAt(0)},
                              {"obfuscatedExternalAccountId", "user-1"}},
                             more)}};
}

json::value googleAnswer(double after, const json::object& purchase) {
    return wrapAnswer(fromMicros(millisAfter(after) * 1000), json::array{purchase});
}

json::object googlePush(const json::object& notification) {
    const std::string data = json::serialize(
        with({{"packageName", demo::appId}, {"eventTimeMillis", std::to_string(millisAfter(60))}}, notification));
    return {{"message",
             json::object{{"data", QByteArray::fromStdString(data).toBase64().constData()}, {"messageId", newId()}}}};
}

std::string storeConfig(const demo::StandIn& standIn, const QTemporaryDir& folder) {
    const ProviderSettings settings = standIn.settings();
    const AppleSettings& apple = settings.apple.value();
    const GoogleSettings& google = settings.google.value();
    const auto file = [&](const char* name, const std::string& contents) {
        writeFile(folder.filePath(name), QByteArray::fromStdString(contents));
        return folder.filePath(name).toStdString();
    };
    const json::object account{
        {"client_email", google.clientEmail}, {"private_key", google.privateKey}, {"token_uri", google.tokenUri}};
    return fmt::format("api_key = '{}'\napi_base = '{}'\n", settings.stripe.value().apiKey, apple.apiBase) +
           fmt::format(
               "[apple]\nbundle_id = '{}'\napp_apple_id = {}\nenvironments = ['Production', 'Sandbox']\nextra_roots = ['{}']\nkey_id = 'k'\n"
               "issuer_id = 'i'\nprivate_key_file = '{}'\napi_base = '{}'\n",
               apple.bundleId, apple.appAppleId, file("root.der", apple.extraRoots.front()),
               file("apple.p8", apple.privateKey), apple.apiBase) +
           fmt::format(
               "[google]\npackage_name = '{}'\npush_audience = '{}'\npush_service_account = '{}'\nservice_account_file = '{}'\njwks_url = '{}'\napi_base = '{}'\n",
               google.packageName, google.pushAudience, google.pushServiceAccount,
               file("play.json", json::serialize(account)), google.jwksUrl, google.apiBase);
}

std::string googleToken(const demo::StandIn& standIn, const json::object& claims, std::string_view keyId) {
    const GoogleSettings google = standIn.settings().google.value();
    const std::int64_t now = toSeconds(systemNow());
    return "Bearer " + standIn.googleSigner().sign(with({{"iss", "https://accounts.google.com"},
                                                         {"aud", google.pushAudience},
                                                         {"email", google.pushServiceAccount},
                                                         {"email_verified", true},
                                                         {"iat", now - 900},
                                                         {"exp", now + 2700}},
                                                        claims),
                                                   keyId);
}

OutgoingRequest appleWebhook(const Service& service, const demo::StandIn& standIn, const json::value& opened) {
    return {service.request("/webhooks/apple").url,
            {},
            json::serialize(json::object{{"signedPayload", standIn.appleSigner().signNotification(opened)}})};
}

OutgoingRequest googleWebhook(const Service& service, const demo::StandIn& standIn, const json::value& push) {
    return {service.request("/webhooks/google").url, {{"Authorization", googleToken(standIn)}}, json::serialize(push)};
}

} // namespace paydesk::test
