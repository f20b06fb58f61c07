#include "core/base/clock.h"
#include "core/demo/stripe_stand_in.h"
#include "core/providers/stripe/parser.h"

#include <QUrlQuery>
#include <fmt/format.h>

namespace paydesk::demo {
namespace {

std::string textOf(const json::object& object, std::string_view name) {
    return std::string(object.at(name).as_string());
}

void assign(json::object& object, const json::object& members) {
    for (const auto& [name, value] : members)
        object[name] = value;
}

} // namespace

HttpResponse StripeStandIn::answerPost(const HttpRequest& request) {
    Form form;
    for (const auto& [name, value] : QUrlQuery(QString::fromUtf8(request.body)).queryItems(QUrl::FullyDecoded))
        form.emplace(name.toStdString(), value.toStdString());
    const std::string key(request.header("Idempotency-Key"));
    if (key.empty())
        return carryOut(request.path, form);
    if (!answered_.contains(key))
        answered_[key] = {std::string(request.body), carryOut(request.path, form)};
    return answered_.at(key).first == request.body ? answered_.at(key).second : failure(400, "idempotency_error");
}

HttpResponse StripeStandIn::carryOut(std::string_view path, const Form& form) {
    if (path == "/v1/payment_intents")
        return createIntent(form);
    if (path == "/v1/refunds")
        return createRefund(form);
    const QStringList parts = QString::fromUtf8(path).split('/', Qt::SkipEmptyParts);
    const json::object* found = parts.size() == 4 ? find("payment_intent", parts[2].toStdString()) : nullptr;
    if (found == nullptr)
        return failure(404, "resource_missing");
    json::object intent = *found;
    if (!textOf(intent, "status").starts_with("requires_"))
        return failure(400, "payment_intent_unexpected_state");
    if (parts[3] == "confirm")
        return confirm(intent, form);
    assign(intent, {{"status", "canceled"}, {"next_action", nullptr}});
    return announce("payment_intent.canceled", intent);
}

json::object StripeStandIn::make(std::string_view prefix, std::string_view kind, const Form& form,
                                 json::object members) {
    json::object metadata;
    for (const auto& [name, value] : form) {
        if (name.starts_with("metadata["))
            metadata[name.substr(9, name.size() - 10)] = value;
    }
    assign(members, {{"id", fmt::format("{}_{}", prefix, dice_.letters(24))},
                     {"object", kind},
                     {"created", toSeconds(systemNow())},
                     {"livemode", true},
                     {"metadata", metadata}});
    return members;
}

HttpResponse StripeStandIn::announce(std::string_view type, const json::object& object) {
    learn(unsent_.emplace_back(
        make("evt", "event", {},
             {{"api_version", stripe::pinnedApiVersion}, {"type", type}, {"data", json::object{{"object", object}}}})));
    return {200, json::serialize(object)};
}

HttpResponse StripeStandIn::createIntent(const Form& form) {
    if (!form.contains("amount") || !form.contains("currency"))
        return failure(400, "parameter_missing");
    if (std::stoll(form.at("amount")) < 50)
        return failure(400, "amount_too_small");
    json::object intent = make("pi", "payment_intent", form,
                               {{"amount", std::stoll(form.at("amount"))},
                                {"amount_received", 0},
                                {"currency", form.at("currency")},
                                {"status", "requires_payment_method"}});
    intent["client_secret"] = textOf(intent, "id") + "_secret_" + dice_.letters(25);
    if (form.contains("customer"))
        intent["customer"] = form.at("customer");
    const HttpResponse created = announce("payment_intent.created", intent);
    return form.contains("confirm") ? confirm(intent, form) : created;
}

/// The payment method's name chooses the outcome, as with Stripe's test cards.
HttpResponse StripeStandIn::confirm(json::object intent, const Form& form) {
    const std::string method = form.contains("payment_method") ? form.at("payment_method") : "";
    assign(intent, {{"next_action", nullptr}, {"last_payment_error", nullptr}});
    if (method == "pm_card_threeDSecure2Required") {
        const json::object redirect{
            {"url", "https://hooks.stripe.com/3d_secure_2/hosted?payment_intent_client_secret=" +
                        textOf(intent, "client_secret")}};
        assign(intent, {{"status", "requires_action"},
                        {"next_action", json::object{{"type", "redirect_to_url"}, {"redirect_to_url", redirect}}}});
        return announce("payment_intent.requires_action", intent);
    }
    if (method == "pm_sepaDebit") {
        intent["status"] = "processing";
        return announce("payment_intent.processing", intent);
    }
    const bool isDeclined = method == "pm_card_chargeDeclined";
    const json::value received = isDeclined ? json::value(0) : intent.at("amount");
    const json::object charge =
        make("ch", "charge", {},
             {{"amount", intent.at("amount")},
              {"amount_captured", received},
              {"amount_refunded", 0},
              {"captured", !isDeclined},
              {"currency", intent.at("currency")},
              {"payment_intent", intent.at("id")},
              {"status", isDeclined ? "failed" : "succeeded"},
              {"payment_method_details",
               json::object{{"type", "card"},
                            {"card", json::object{{"brand", "visa"}, {"last4", isDeclined ? "0002" : "4242"}}}}}});
    announce(isDeclined ? "charge.failed" : "charge.succeeded", charge);
    assign(intent, {{"latest_charge", charge.at("id")},
                    {"amount_received", received},
                    {"status", isDeclined ? "requires_payment_method" : "succeeded"}});
    if (!isDeclined)
        return announce("payment_intent.succeeded", intent);
    json::object error{{"type", "card_error"}, {"code", "card_declined"}, {"message", "Your card was declined."}};
    intent["last_payment_error"] = error;
    announce("payment_intent.payment_failed", intent);
    error["payment_intent"] = intent;
    return {402, json::serialize(json::object{{"error", error}})};
}

HttpResponse StripeStandIn::createRefund(const Form& form) {
    const json::object* intent =
        form.contains("payment_intent") ? find("payment_intent", form.at("payment_intent")) : nullptr;
    const json::value* link = intent != nullptr ? intent->if_contains("latest_charge") : nullptr;
    const json::object* found = link != nullptr && link->is_string() ? find("charge", link->get_string()) : nullptr;
    if (found == nullptr)
        return failure(400, "resource_missing");
    json::object charge = *found;
    const std::int64_t refunded = charge.at("amount_refunded").as_int64();
    const std::int64_t left = charge.at("amount_captured").as_int64() - refunded;
    const std::int64_t amount = form.contains("amount") ? std::stoll(form.at("amount")) : left;
    if (left == 0 || amount > left)
        return failure(400, left == 0 ? "charge_already_refunded" : "amount_too_large");
    const HttpResponse made = announce("refund.created", make("re", "refund", form,
                                                              {{"amount", amount},
                                                               {"currency", charge.at("currency")},
                                                               {"charge", charge.at("id")},
                                                               {"payment_intent", form.at("payment_intent")},
                                                               {"status", "succeeded"}}));
    charge["amount_refunded"] = refunded + amount;
    announce("charge.refunded", charge);
    return made;
}

} // namespace paydesk::demo
