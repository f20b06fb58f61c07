#include "core/providers/stripe/api.h"

#include "core/providers/stripe/parser.h"
#include "core/providers/stripe/reading.h"

#include <fmt/format.h>

namespace paydesk::stripe {
namespace {

void diagnose(const HttpReply& reply, JsonView body, Diagnosis& diagnosis) {
    if (const JsonView code = body["error"]["code"]; code.isText())
        diagnosis.code = code.text().value_or("");
    if (const std::string_view advice = reply.header("stripe-should-retry"); !advice.empty())
        diagnosis.worthRetrying = advice == "true";
}

/// A fifth of Stripe's limit in live mode and most of it in test mode: the merchant's own calls need the rest.
constexpr int requestsPerSecond = 20;

void append(json::array& objects, const json::array& more) {
    objects.insert(objects.end(), more.begin(), more.end());
}

} // namespace

Api::Api(StripeSettings settings) : settings_(std::move(settings)), client_({"Stripe", requestsPerSecond, diagnose}) {}

OutgoingRequest Api::requestFor(const std::string& path) const {
    return {settings_.apiBase + "/v1/" + path,
            {{"Authorization", "Bearer " + settings_.apiKey}, {"Stripe-Version", std::string(pinnedApiVersion)}}};
}

json::value Api::get(const std::string& path) {
    return client_.call(requestFor(path), stop_);
}

json::array Api::list(const std::string& path) {
    json::array all;
    client_.page(
        [&](const auto& cursor) {
            return requestFor(path + "limit=100" + (cursor ? "&starting_after=" + urlEncode(*cursor) : ""));
        },
        [&](JsonView page) {
            const auto objects = page["data"].elements();
            for (const JsonView object : objects)
                all.push_back(object.raw());
            return page["has_more"].flag() == true && !objects.empty() ? idOf(objects.back()) : std::nullopt;
        },
        stop_);
    return all;
}

void Api::completeList(json::value& object, std::string_view member, const std::string& path) {
    if (JsonView(object)[member]["has_more"].flag() == true)
        object.as_object()[member] = json::object{{"object", "list"}, {"data", list(path)}, {"has_more", false}};
}

json::value Api::fetchInvoice(const std::string& id) {
    json::value invoice = get("invoices/" + urlEncode(id));
    completeList(invoice, "lines", fmt::format("invoices/{}/lines?", urlEncode(id)));
    return invoice;
}

void Api::fetchPayment(const std::string& id, json::array& objects) {
    const bool isIntent = id.starts_with("pi_");
    objects.push_back(get(isIntent ? fmt::format("payment_intents/{}?expand%5B%5D=latest_charge", urlEncode(id))
                                   : "charges/" + urlEncode(id)));
    const std::string owner = fmt::format("{}={}&", isIntent ? "payment_intent" : "charge", urlEncode(id));
    append(objects, list("refunds?" + owner));
    append(objects, list("disputes?" + owner));
    if (!isIntent)
        return;
    for (const json::value& link : list(fmt::format(
             "invoice_payments?payment%5Btype%5D=payment_intent&payment%5Bpayment_intent%5D={}&", urlEncode(id)))) {
        objects.push_back(link);
        if (const auto invoice = idOf(JsonView(link)["invoice"]))
            objects.push_back(fetchInvoice(*invoice));
    }
}

json::array Api::fetch(const RecordKey& key, const std::stop_token& stop) {
    stop_ = stop;
    json::array objects;
    if (key.kind == Kind::Subscription) {
        json::value subscription = get("subscriptions/" + urlEncode(key.id));
        completeList(subscription, "items", fmt::format("subscription_items?subscription={}&", urlEncode(key.id)));
        objects.push_back(subscription);
    } else if (key.kind == Kind::Invoice) {
        objects.push_back(fetchInvoice(key.id));
        append(objects, list(fmt::format("invoice_payments?invoice={}&", urlEncode(key.id))));
    } else {
        fetchPayment(key.id, objects);
    }
    return objects;
}

void Api::probe() {
    get("payment_intents?limit=1");
}

} // namespace paydesk::stripe
