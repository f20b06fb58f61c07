#include "core/providers/payload.h"

#include "core/base/crypto.h"
#include "core/providers/stripe/parser.h"
#include "core/providers/stripe/secrets.h"

#include <QRegularExpression>
#include <fmt/format.h>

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

Parsed parsePayload(Provider /*provider*/, const json::value& payload) {
    Parsed parsed;
    try {
        stripe::parse(JsonView(payload), parsed);
    } catch (const InputError& error) {
        if (const auto subject = parsed.subject())
            parsed.mentions = {*subject};
        parsed.facts.clear();
        parsed.hasFailed = true;
        parsed.note = fmt::format("Not understood: {}.", error.what());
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

Provider recognise(const json::value& /*entry*/) {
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
        place.refuse(fmt::format("at most {} bytes long", longestId));
    return id;
}

} // namespace paydesk
