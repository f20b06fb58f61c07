#include "core/providers/stripe/api.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/providers/stripe/parser.h"
#include "core/providers/stripe/reading.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk::stripe {
namespace {

void diagnose(const HttpReply& reply, JsonView body, Diagnosis& diagnosis) {
    if (const JsonView code = body["error"]["code"]; code.isText())
        diagnosis.code = code.text().value_or("");
    if (const std::string_view advice = reply.header("stripe-should-retry"); !advice.empty())
        diagnosis.worthRetrying = advice == "true";
}

void append(json::array& objects, const json::array& more) {
    objects.insert(objects.end(), more.begin(), more.end());
}

} // namespace

Api::Api(StripeSettings settings, int requestsPerSecond)
    : settings_(std::move(settings)), client_({"Stripe", requestsPerSecond, diagnose}) {}

OutgoingRequest Api::requestFor(const std::string& path) const {
    return {settings_.apiBase + "/v1/" + path,
            {{"Authorization", "Bearer " + settings_.apiKey}, {"Stripe-Version", std::string(pinnedApiVersion)}}};
}

json::value Api::get(const std::string& path) {
    return client_.call(requestFor(path), stop_);
}

json::array Api::list(const std::string& path) {
    json::array all;
    page(path, [&](JsonView object) {
        all.push_back(object.raw());
        return true;
    });
    return all;
}

void Api::page(const std::string& path, const std::function<bool(JsonView)>& take) {
    client_.page(
        [&](const auto& cursor) {
            return requestFor(path + "limit=100" + (cursor ? "&starting_after=" + urlEncode(*cursor) : ""));
        },
        [&](JsonView page) {
            const auto objects = page["data"].elements();
            return std::ranges::all_of(objects, take) && page["has_more"].flag() == true && !objects.empty()
                       ? idOf(objects.back())
                       : std::nullopt;
        },
        stop_);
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
    } else if (isOneOf(key.kind, Kind::Customer, Kind::Refund, Kind::Dispute)) {
        objects.push_back(get(fmt::format("{}s/{}", nameOf(key.kind), urlEncode(key.id))));
        const JsonView claim(objects.front());
        if (const auto payment = either(idOf(claim["payment_intent"]), idOf(claim["charge"])))
            fetchPayment(*payment, objects);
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

HistoryPage Api::loadAccount(const std::string& cursor) {
    constexpr auto lists = names("customers?", "subscriptions?status=all&", "invoices?", "payment_intents?", "charges?",
                                 "invoice_payments?", "refunds?", "disputes?");
    // The list's number, then the last id taken from it.
    const std::size_t stage = cursor.empty() ? 0 : static_cast<std::size_t>(cursor.front() - '0');
    const Instant askedAt = systemNow();
    const json::value answer = get(fmt::format(
        "{}limit=100{}", lists.at(stage), cursor.size() > 1 ? "&starting_after=" + urlEncode(cursor.substr(1)) : ""));
    HistoryPage page;
    const auto objects = JsonView(answer)["data"].elements();
    for (const JsonView object : objects)
        page.payloads.push_back(wrapAnswer(askedAt, json::array{object.raw()}));
    if (JsonView(answer)["has_more"].flag() == true && !objects.empty())
        page.next = std::to_string(stage) + ownId(objects.back());
    else if (stage + 1 < lists.size())
        page.next = std::to_string(stage + 1);
    return page;
}

HistoryPage Api::history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) {
    stop_ = stop;
    if (!window.since)
        return loadAccount(cursor);
    const auto [since, limit] = window.within(std::chrono::days(30), Lang::tr("Stripe keeps events"));
    HistoryPage page{
        .limit = limit ? std::optional(Lang::tr("{} A backfill of everything loads the present state instead.", *limit))
                       : std::nullopt};
    const json::value answer = get(fmt::format("events?created%5Bgte%5D={}&created%5Blt%5D={}&limit=100{}",
                                               toSeconds(since), toSeconds(window.until + 999'999us),
                                               cursor.empty() ? "" : "&starting_after=" + urlEncode(cursor)));
    const auto events = JsonView(answer)["data"].elements();
    for (const JsonView event : events)
        page.payloads.push_back(event.raw());
    if (JsonView(answer)["has_more"].flag() == true && !events.empty())
        page.next = ownId(events.back());
    return page;
}

std::optional<RecordKey> Api::keyFor(const std::string& id) const {
    constexpr std::array<std::pair<std::string_view, Kind>, 10> prefixes{{{"pi_", Kind::Payment},
                                                                          {"ch_", Kind::Payment},
                                                                          {"py_", Kind::Payment},
                                                                          {"sub_", Kind::Subscription},
                                                                          {"in_", Kind::Invoice},
                                                                          {"re_", Kind::Refund},
                                                                          {"pyr_", Kind::Refund},
                                                                          {"du_", Kind::Dispute},
                                                                          {"dp_", Kind::Dispute},
                                                                          {"cus_", Kind::Customer}}};
    const auto* found =
        std::ranges::find_if(prefixes, [&](const auto& prefix) { return id.starts_with(prefix.first); });
    return found != prefixes.end() ? std::optional(RecordKey{id, Provider::Stripe, found->second}) : std::nullopt;
}

} // namespace paydesk::stripe
