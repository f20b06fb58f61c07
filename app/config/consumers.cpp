#include "app/config/consumers.h"

#include "core/model/decide.h"
#include "core/model/lang.h"

#include <QRegularExpression>
#include <QUrl>
#include <algorithm>

namespace paydesk {
namespace {

std::string readKey(const Section& section) {
    const std::string secret = section.resolve("secret", section.requiredText("secret"));
    const auto key =
        QByteArray::fromBase64Encoding(QByteArray::fromStdString(secret.substr(secret.starts_with("whsec_") ? 6 : 0)),
                                       QByteArray::AbortOnBase64DecodingErrors);
    if (!key || key.decoded.size() < 16)
        section.refuse(
            "secret",
            Lang::tr(
                "must be whsec_ and at least 16 bytes in base64; make one with: echo whsec_$(openssl rand -base64 32)"));
    return key.decoded.toStdString();
}

ConsumerSettings readConsumer(const Section& section) {
    static const QRegularExpression plainName(R"(\A[\w.-]{1,60}\z)");
    ConsumerSettings consumer{.name = section.requiredText("name"),
                              .url = section.resolve("url", section.requiredText("url"))};
    if (!plainName.match(QString::fromStdString(consumer.name)).hasMatch())
        section.refuse("name", Lang::tr("may hold only letters, digits and _ . -, and at most 60 of them"));
    const QUrl url(QString::fromStdString(consumer.url), QUrl::StrictMode);
    if (url.host().isEmpty() || !isOneOf(url.scheme(), "http", "https", "amqp", "amqps"))
        section.refuse("url", Lang::tr("must be an http://, https://, amqp:// or amqps:// address"));
    if (consumer.isAmqp())
        consumer.exchange = section.requiredText("exchange");
    else if (section.has("exchange"))
        section.refuse("exchange", Lang::tr("is only for an amqp:// address"));
    else
        consumer.key = readKey(section);
    if (section.has("types"))
        consumer.types = section.texts("types");
    for (const std::string& pattern : consumer.types) {
        if (std::ranges::none_of(messageTypes, [&](std::string_view type) { return matchesType(pattern, type); }))
            section.refuse(
                "types",
                Lang::tr("has \"{}\", which matches no message; write a type such as payment.captured, or payment.*",
                         pattern));
    }
    consumer.test = section.flag("test").value_or(false);
    consumer.attempts = static_cast<int>(section.integer("attempts", 1, 1000).value_or(consumer.attempts));
    consumer.concurrency = static_cast<int>(section.integer("concurrency", 1, 256).value_or(consumer.concurrency));
    consumer.timeout = std::chrono::seconds(section.integer("timeout_seconds", 1, 300).value_or(consumer.timeout / 1s));
    return consumer;
}

} // namespace

std::vector<ConsumerSettings> readConsumers(const Section& top) {
    std::vector<ConsumerSettings> consumers;
    for (const Section& section : top.sections("consumers", {"name", "url", "secret", "exchange", "types", "test",
                                                             "attempts", "concurrency", "timeout_seconds"})) {
        ConsumerSettings consumer = readConsumer(section);
        if (std::ranges::find(consumers, consumer.name, &ConsumerSettings::name) != consumers.end())
            section.refuse("name", Lang::tr("is that of an earlier consumer"));
        consumers.push_back(std::move(consumer));
    }
    return consumers;
}

CheckoutSettings readCheckout(const Section& top) {
    CheckoutSettings checkout;
    const auto section = top.section("checkout", {"fulfil_url", "secret", "abandon_minutes", "attempts"});
    if (!section)
        return checkout;
    if (section->has("fulfil_url") || section->has("secret")) {
        checkout.fulfilUrl = section->resolve("fulfil_url", section->requiredText("fulfil_url"));
        const QUrl url(QString::fromStdString(checkout.fulfilUrl), QUrl::StrictMode);
        if (url.host().isEmpty() || !isOneOf(url.scheme(), "http", "https"))
            section->refuse("fulfil_url", Lang::tr("must be an http:// or https:// address"));
        checkout.key = readKey(*section);
    }
    checkout.abandonAfter =
        std::chrono::minutes(section->integer("abandon_minutes", 1, 43200).value_or(checkout.abandonAfter / 1min));
    checkout.attempts = static_cast<int>(section->integer("attempts", 1, 1000).value_or(checkout.attempts));
    return checkout;
}

} // namespace paydesk
