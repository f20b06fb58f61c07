#include "core/providers/payload.h"

#include "core/base/crypto.h"
#include "core/model/lang.h"
#include "core/providers/apple/parser.h"
#include "core/providers/apple/signed_data.h"
#include "core/providers/google/parser.h"
#include "core/providers/google/push.h"
#include "core/providers/stripe/parser.h"
#include "core/providers/stripe/secrets.h"

#include <QRegularExpression>
#include <algorithm>

namespace paydesk {

std::optional<RecordKey> Parsed::subject() const {
    for (const Fact& fact : facts) {
        if (isOneOf(fact.record.kind, Kind::Payment, Kind::Subscription))
            return fact.record;
    }
    if (!mentions.empty())
        return mentions.front();
    return facts.empty() ? std::nullopt : std::optional(facts.front().record);
}

Parsed parsePayload(Provider provider, const json::value& payload) {
    Parsed parsed;
    try {
        constexpr std::array parsers{stripe::parse, apple::parse, google::parse};
        parsers.at(static_cast<std::size_t>(provider))(JsonView(payload), parsed);
    } catch (const InputError& error) {
        if (const auto subject = parsed.subject())
            parsed.mentions = {*subject};
        parsed.facts.clear();
        parsed.lookup.reset();
        parsed.hasFailed = true;
        parsed.note = Lang::tr("Not understood: {}.", error.what());
    }
    if (parsed.eventId.empty())
        parsed.eventId = "sha256:" + toHex(sha256(json::serialize(payload)).substr(0, 16));
    return parsed;
}

void removeSecrets(Provider provider, json::value& payload) {
    if (provider == Provider::Stripe)
        stripe::removeSecrets(payload);
}

std::string withoutSecrets(std::string_view text) {
    static const QRegularExpression secret(
        R"((?<![\w%])[\w%]*?_secret_[\w%]*+|https?:[^\s"]*+|(?<=secret")\s*+:\s*+"[^"]*+"?)");
    return QString::fromUtf8(text).replace(secret, "[removed]").toStdString();
}

Provider openImported(json::value& entry) {
    if (JsonView(entry).has("object"))
        return Provider::Stripe;
    if (apple::recognises(JsonView(entry))) {
        apple::openUnverified(entry);
        return Provider::Apple;
    }
    if (google::recognises(JsonView(entry))) {
        google::decodeData(entry);
        return Provider::Google;
    }
    return Provider::Stripe;
}

json::value wrapAnswer(Instant askedAt, json::array objects) {
    return json::object{
        {"object", "paydesk.answer"}, {"asked_at_us", toMicros(askedAt)}, {"objects", std::move(objects)}};
}

std::optional<Instant> askedAtOf(JsonView payload) {
    if (!payload["object"].is("paydesk.answer"))
        return std::nullopt;
    return std::clamp(fromMicros(payload["asked_at_us"].integer().value_or(0)), Instant{}, lastInstant);
}

std::optional<std::string> idIn(JsonView place) {
    auto id = place.text();
    if (id && id->size() > longestId)
        place.refuse(Lang::tr("at most {} bytes long", longestId));
    return id;
}

std::optional<Currency> currencyIn(JsonView place) {
    const auto code = place.text();
    const auto currency = code ? Currency::parse(*code) : std::nullopt;
    if (code && !currency)
        place.refuse(Lang::tr("three letters"));
    return currency;
}

std::optional<Instant> millisecondsIn(JsonView place) {
    const auto count = place.looseInteger();
    if (count && (*count < 0 || *count / 1000 > toSeconds(lastInstant)))
        place.refuse(Lang::tr("a time in milliseconds since 1970"));
    return count ? std::optional(Instant(std::chrono::milliseconds(*count))) : std::nullopt;
}

} // namespace paydesk
