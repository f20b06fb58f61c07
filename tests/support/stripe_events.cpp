#include "tests/support/stripe_events.h"

#include "core/base/clock.h"

#include <QRandomGenerator>
#include <fmt/format.h>

namespace paydesk::test {
namespace {

json::object base(std::string_view id, std::string_view kind) {
    return {{"id", id}, {"object", kind}, {"created", start()}, {"currency", "usd"}, {"livemode", true}};
}

} // namespace

std::int64_t start() {
    static const std::int64_t seconds = toSeconds(systemNow()) - 3600;
    return seconds;
}

json::object with(json::object object, const json::object& members) {
    for (const auto& [name, value] : members)
        object[name] = value;
    return object;
}

json::object listOf(json::array objects, bool hasMore) {
    return {{"object", "list"}, {"data", std::move(objects)}, {"has_more", hasMore}};
}

json::object eventOf(std::string_view type, std::int64_t after, json::object object, json::object previous) {
    json::object data{{"object", std::move(object)}};
    if (!previous.empty())
        data["previous_attributes"] = std::move(previous);
    return {{"id", fmt::format("evt_{:x}", QRandomGenerator::global()->generate64())},
            {"object", "event"},
            {"api_version", "2025-03-31.basil"},
            {"created", start() + after},
            {"livemode", true},
            {"type", type},
            {"data", std::move(data)}};
}

json::object olderEvent(std::string_view type, std::int64_t after, json::object object) {
    return with(eventOf(type, after, std::move(object)), {{"api_version", "2024-06-20"}});
}

json::object intent(std::string_view id, std::string_view status, const json::object& more) {
    json::object object =
        with(base(id, "payment_intent"),
             {{"status", status}, {"amount", 10000}, {"client_secret", fmt::format("{}_secret_NeverKept", id)}});
    object = with(object, more);
    const json::value received = status == "succeeded" ? object["amount"] : json::value(0);
    object.emplace("amount_received", received);
    return object;
}

json::object charge(std::string_view id, std::string_view intent, const json::object& more) {
    return with(with(base(id, "charge"), {{"payment_intent", intent},
                                          {"status", "succeeded"},
                                          {"captured", true},
                                          {"amount", 10000},
                                          {"amount_captured", 10000},
                                          {"amount_refunded", 0}}),
                more);
}

json::object refund(std::string_view id, std::string_view intent, std::int64_t amount, std::string_view status) {
    json::object object = with(
        base(id, "refund"), {{"amount", amount}, {"status", status}, {"charge", "ch_1"}, {"payment_intent", intent}});
    object.erase("livemode");
    return object;
}

json::object dispute(std::string_view id, std::string_view intent, std::string_view status, const json::object& more) {
    return with(with(base(id, "dispute"), {{"amount", 10000},
                                           {"status", status},
                                           {"reason", "fraudulent"},
                                           {"charge", "ch_1"},
                                           {"payment_intent", intent},
                                           {"evidence_details", json::object{{"due_by", start() + 7 * day}}}}),
                more);
}

json::object item(std::string_view id, std::string_view product, const json::value& price, std::int64_t periodAfter) {
    return {{"id", id},
            {"quantity", 1},
            {"current_period_start", start() + periodAfter},
            {"current_period_end", start() + periodAfter + 30 * day},
            {"price", json::object{{"product", product}, {"currency", "usd"}, {"unit_amount", price}}}};
}

json::object subscription(std::string_view id, std::string_view status, const json::object& more) {
    return with(with(base(id, "subscription"), {{"status", status},
                                                {"customer", "cus_1"},
                                                {"start_date", start()},
                                                {"cancel_at_period_end", false},
                                                {"items", listOf({item("si_1", "prod_basic")})}}),
                more);
}

json::object invoice(std::string_view id, std::string_view subscription, const json::object& more) {
    const json::object line{{"id", "il_1"},
                            {"amount", 10000},
                            {"quantity", 1},
                            {"pricing", json::object{{"price_details", json::object{{"product", "prod_basic"}}}}}};
    return with(
        with(base(id, "invoice"),
             {{"status", "paid"},
              {"amount_due", 10000},
              {"amount_paid", 10000},
              {"customer", "cus_1"},
              {"lines", listOf({line})},
              {"parent", json::object{{"subscription_details", json::object{{"subscription", subscription}}}}}}),
        more);
}

json::object invoicePayment(std::string_view invoice, std::string_view intent) {
    return with(base("inpay_1", "invoice_payment"),
                {{"invoice", invoice},
                 {"status", "paid"},
                 {"amount_paid", 10000},
                 {"amount_requested", 10000},
                 {"payment", json::object{{"type", "payment_intent"}, {"payment_intent", intent}}}});
}

json::object capture(std::string_view intentId, std::int64_t after) {
    return eventOf("payment_intent.succeeded", after, intent(intentId, "succeeded"));
}

json::object paidBy(std::string_view name, std::string_view email, std::string_view lastFour) {
    const json::object checks{{"cvc_check", "pass"}, {"address_postal_code_check", "fail"}};
    const json::object card{{"brand", "visa"},
                            {"last4", lastFour},
                            {"checks", checks},
                            {"three_d_secure", json::object{{"result", "authenticated"}}}};
    return {{"billing_details",
             json::object{{"name", name}, {"email", email}, {"address", json::object{{"line1", "7 Linden Lane"}}}}},
            {"payment_method_details", json::object{{"type", "card"}, {"card", card}}}};
}

} // namespace paydesk::test
