#include "core/providers/google/push.h"

#include "core/model/lang.h"
#include "core/net/api_client.h"
#include "core/providers/jws.h"

#include <QRegularExpression>

#include <mutex>

namespace paydesk::google {
namespace {

constexpr std::int64_t skewSeconds = 300;
/// Anyone can name a key that does not exist, and must not be able to make Paydesk ask Google each time.
constexpr Duration betweenFetches = 10s;
/// Old keys are better than none while Google cannot be reached.
constexpr Duration usableAfterExpiry = 24h;

struct KeySet {
    std::map<std::string, Key> byId;
    Duration maxAge{};
};

KeySet fetchKeys(const std::string& url) {
    static const QRegularExpression maxAge(R"(max-age=(\d{1,6}))");
    ApiClient client({Lang::tr("Google's key server"), 10});
    const json::value answer = client.call({.url = url, .timeout = 3s}, {});
    const auto match = maxAge.match(QString::fromUtf8(client.lastReply().header("cache-control")));
    KeySet keys{{}, match.hasMatch() ? std::chrono::seconds(match.captured(1).toInt()) : 1h};
    try {
        for (const JsonView key : JsonView(answer)["keys"].elements()) {
            if (key["kty"].is("RSA"))
                keys.byId[key["kid"].requiredText()] = rsaKeyFrom(key["n"].requiredText(), key["e"].requiredText());
        }
    } catch (const InputError& error) {
        throw ApiError(ApiTrouble::Outage, Lang::tr("Google's keys are unreadable: {}", error.what()));
    }
    if (keys.byId.empty())
        throw ApiError(ApiTrouble::Outage, Lang::tr("Google's key server listed no key"));
    return keys;
}

class KeyCache {
public:
    explicit KeyCache(std::string url) : url_(std::move(url)) {}

    Key find(const std::string& id, const WebhookRequest& request) {
        std::unique_lock lock(mutex_);
        if ((!keys_.contains(id) || request.now >= expiresAt_) && request.now >= nextFetchAt_) {
            if (!request.mayWait)
                throw MustWait();
            lock.unlock();
            refresh(request.now);
            lock.lock();
        }
        const auto found = keys_.find(id);
        if (found != keys_.end() && request.now < expiresAt_ + usableAfterExpiry)
            return found->second;
        if (!failure_.empty())
            throw CannotVerify(failure_);
        throw NotAuthentic(Lang::tr("The token names a key that Google does not list."));
    }

private:
    void refresh(Instant now) {
        std::optional<KeySet> fetched;
        std::string failure;
        try {
            fetched = fetchKeys(url_);
        } catch (const ApiError& error) {
            failure = error.what();
        }
        const std::scoped_lock lock(mutex_);
        failure_ = failure;
        nextFetchAt_ = now + (fetched ? betweenFetches : betweenFetches / 4);
        if (fetched) {
            keys_ = std::move(fetched->byId);
            expiresAt_ = now + fetched->maxAge;
        }
    }

    std::string url_;
    std::mutex mutex_;
    std::map<std::string, Key> keys_;
    Instant expiresAt_;
    Instant nextFetchAt_;
    std::string failure_;
};

void checkClaims(JsonView claims, const GoogleSettings& settings, Instant now) {
    if (!claims["iss"].is("https://accounts.google.com") && !claims["iss"].is("accounts.google.com"))
        throw NotAuthentic(Lang::tr("The token was not issued by Google."));
    if (!claims["aud"].is(settings.pushAudience))
        throw NotAuthentic(Lang::tr("The token's audience is not google.push_audience."));
    if (!claims["email"].is(settings.pushServiceAccount) || claims["email_verified"].flag() != true)
        throw NotAuthentic(Lang::tr("The token is not that of google.push_service_account."));
    const auto issuedAt = claims["iat"].integer();
    if (!issuedAt || *issuedAt > toSeconds(now) + skewSeconds || claims["exp"].integer() < toSeconds(now) - skewSeconds)
        throw NotAuthentic(Lang::tr("The token has expired, or is not valid yet."));
}

void checkToken(const WebhookRequest& request, const GoogleSettings& settings, KeyCache& keys) {
    constexpr std::string_view scheme = "Bearer ";
    const std::string_view authorization = request.header("Authorization");
    if (!authorization.starts_with(scheme))
        throw NotAuthentic(Lang::tr("The push has no token: turn on authentication in the Pub/Sub subscription."));
    try {
        const Jws token(authorization.substr(scheme.size()));
        const json::value header = token.header();
        if (!JsonView(header)["alg"].is("RS256") ||
            !token.isSignedBy(keys.find(JsonView(header)["kid"].requiredText(), request)))
            throw NotAuthentic(Lang::tr("The token's signature does not match."));
        checkClaims(JsonView(token.payload()), settings, request.now);
    } catch (const InputError& error) {
        throw NotAuthentic(Lang::tr("The token is malformed: {}.", error.what()));
    }
}

} // namespace

Verifier makeVerifier(const GoogleSettings& settings) {
    return [settings, keys = std::make_shared<KeyCache>(settings.jwksUrl)](const WebhookRequest& request) {
        checkToken(request, settings, *keys);
        Authentic authentic{Lang::tr("Google's token for the push account"), std::nullopt};
        try {
            json::value push = parseJson(request.body);
            decodeData(push);
            // The token does not cover the body, and one topic may carry several apps.
            if (const JsonView data = JsonView(push)["message"]["data"];
                data.isObject() && !data["packageName"].is(settings.packageName))
                push.as_object()[foreignMark] = true;
            // Only a push may be taken for one: an order or an answer would be believed.
            if (!JsonView(push).has("message"))
                push = json::object{{"message", json::object{{"data", json::serialize(push)}}}};
            authentic.unpacked = std::move(push);
        } catch (const InputError&) {
            authentic.unpacked.reset();
        }
        return authentic;
    };
}

void probeKeys(const GoogleSettings& settings) {
    fetchKeys(settings.jwksUrl);
}

void decodeData(json::value& push) {
    const JsonView data = JsonView(push)["message"]["data"];
    if (!data.isText())
        return;
    try {
        const json::value notification = parseJson(fromBase64(data.requiredText()));
        push.at("message").at("data") = notification;
    } catch (const InputError&) {
        return; // It stays as it came, and the parser says that it is no notification.
    }
}

} // namespace paydesk::google
