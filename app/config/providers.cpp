#include "app/config/providers.h"

#include "core/model/lang.h"
#include "core/providers/apple/signed_data.h"

#include <QString>
#include <QTextStream>

namespace paydesk {
namespace {

std::string readText(const Section& section, std::string_view key) {
    return QTextStream(QByteArray::fromStdString(section.readFile(key, section.requiredText(key))))
        .readAll()
        .toStdString();
}

StripeSettings readStripe(const Section& section) {
    StripeSettings stripe;
    for (const std::string& secret : section.texts("webhook_secrets"))
        stripe.webhookSecrets.push_back(section.resolve("webhook_secrets", secret));
    if (stripe.webhookSecrets.empty())
        section.refuse("webhook_secrets", Lang::tr("is missing"));
    stripe.apiKey = section.secret("api_key").value_or("");
    stripe.apiBase = section.providerUrl("api_base").value_or(stripe.apiBase);
    stripe.accountKey = section.text("customer_metadata_key");
    return stripe;
}

AppleSettings readApple(const Section& section) {
    AppleSettings apple{.bundleId = section.requiredText("bundle_id")};
    if (section.has("environments"))
        apple.environments = section.texts("environments");
    for (const std::string& environment : apple.environments) {
        if (!isOneOf(environment, "Production", "Sandbox"))
            section.refuse("environments", Lang::tr("may hold only \"Production\" and \"Sandbox\""));
        if (environment == "Production" && !section.has("app_apple_id"))
            section.refuse("app_apple_id", Lang::tr("is missing; App Store Connect shows it as the app's Apple ID"));
    }
    apple.appAppleId = section.integer("app_apple_id", 1, 999'999'999'999).value_or(0);
    for (const std::string& path : section.texts("extra_roots")) {
        if (!apple::isCertificate(apple.extraRoots.emplace_back(section.readFile("extra_roots", path))))
            section.refuse("extra_roots", Lang::tr("names {}, which is no certificate in DER or PEM", path));
    }
    apple.apiBase = section.providerUrl("api_base").value_or("");
    if (!section.has("key_id") && !section.has("issuer_id") && !section.has("private_key_file"))
        return apple;
    apple.keyId = section.requiredText("key_id");
    apple.issuerId = section.requiredText("issuer_id");
    apple.privateKey = readText(section, "private_key_file");
    try {
        privateKeyFromPem(apple.privateKey);
    } catch (const InputError& error) {
        section.refuse("private_key_file", Lang::tr("holds {}", error.what()));
    }
    return apple;
}

GoogleSettings readGoogle(const Section& section) {
    GoogleSettings google{section.requiredText("package_name"), section.requiredText("push_audience"),
                          section.requiredText("push_service_account")};
    google.jwksUrl = section.providerUrl("jwks_url").value_or(google.jwksUrl);
    google.apiBase = section.providerUrl("api_base").value_or(google.apiBase);
    try {
        const json::value file = parseJson(readText(section, "service_account_file"));
        const JsonView account(file);
        google.clientEmail = account["client_email"].requiredText();
        google.privateKeyId = account["private_key_id"].text().value_or("");
        google.privateKey = account["private_key"].requiredText();
        google.tokenUri = section.checkedProviderUrl("service_account_file", account["token_uri"].requiredText());
        privateKeyFromPem(google.privateKey);
    } catch (const InputError& error) {
        section.refuse("service_account_file", Lang::tr("is no service account's key file: {}", error.what()));
    }
    return google;
}

} // namespace

ProviderSettings readProviderSections(const Section& top) {
    ProviderSettings providers;
    if (const auto section = top.section("stripe", {"webhook_secrets", "api_key", "api_base", "customer_metadata_key"}))
        providers.stripe = readStripe(*section);
    if (const auto section = top.section("apple", {"bundle_id", "app_apple_id", "environments", "extra_roots", "key_id",
                                                   "issuer_id", "private_key_file", "api_base"}))
        providers.apple = readApple(*section);
    if (const auto section = top.section("google", {"package_name", "push_audience", "push_service_account",
                                                    "service_account_file", "jwks_url", "api_base"}))
        providers.google = readGoogle(*section);
    return providers;
}

} // namespace paydesk
