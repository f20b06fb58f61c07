#include "core/demo/stripe_stand_in.h"

#include <QUrlQuery>
#include <algorithm>

namespace paydesk::demo {
namespace {

/// Lists within an object are cut to this length, as Stripe's are.
constexpr std::size_t embeddedItems = 10;

constexpr auto failure = StripeStandIn::failure;

std::string valueOf(const QUrlQuery& query, const char* name) {
    return query.queryItemValue(name, QUrl::FullyDecoded).toStdString();
}

HttpResponse pageOf(const json::array& all, const QUrlQuery& query) {
    const auto limit = std::clamp(query.hasQueryItem("limit") ? query.queryItemValue("limit").toInt() : 10, 1, 100);
    const auto* next = all.begin();
    if (const std::string after = valueOf(query, "starting_after"); !after.empty()) {
        next = std::ranges::find_if(all, [&](const json::value& one) { return JsonView(one)["id"].is(after); });
        if (next++ == all.end())
            return failure(400, "resource_missing");
    }
    const auto* end = next + std::min<std::ptrdiff_t>(limit, all.end() - next);
    return {200, json::serialize(json::object{
                     {"object", "list"}, {"data", json::array(next, end)}, {"has_more", end != all.end()}})};
}

HttpResponse pageWithin(const json::object* owner, std::string_view list, const QUrlQuery& query) {
    return owner != nullptr ? pageOf(owner->at(list).at("data").as_array(), query) : failure(404, "resource_missing");
}

bool matches(const json::value& value, const QUrlQuery& query) {
    const JsonView object(value);
    const auto agrees = [&](const char* name, JsonView place) {
        return !query.hasQueryItem(name) || place.is(valueOf(query, name));
    };
    if (const auto created = object["created"].integer();
        query.hasQueryItem("created[gte]") && (created < query.queryItemValue("created[gte]").toLongLong() ||
                                               created >= query.queryItemValue("created[lt]").toLongLong()))
        return false;
    if (object["object"].is("subscription") && object["status"].is("canceled") && valueOf(query, "status") != "all")
        return false;
    return agrees("payment_intent", object["payment_intent"]) && agrees("charge", object["charge"]) &&
           agrees("invoice", object["invoice"]) &&
           agrees("payment[payment_intent]", object["payment"]["payment_intent"]);
}

} // namespace

void StripeStandIn::learn(const json::value& payload) {
    const JsonView given(payload);
    const JsonView object = given["object"].is("event") ? given["data"]["object"] : given;
    if (given["object"].is("event"))
        events_.emplace(given["created"].integer().value_or(0), json::serialize(payload));
    byKind_[object["object"].requiredText()][object["id"].requiredText()] = object.raw().as_object();
}

const json::object* StripeStandIn::find(std::string_view kind, std::string_view id) const {
    const auto objects = byKind_.find(kind);
    if (objects == byKind_.end())
        return nullptr;
    const auto found = objects->second.find(id);
    return found == objects->second.end() ? nullptr : &found->second;
}

json::object StripeStandIn::shown(json::object object, bool expandsCharge) const {
    for (const std::string_view name : {"items", "lines"}) {
        if (json::value* list = object.if_contains(name);
            list != nullptr && list->at("data").as_array().size() > embeddedItems) {
            list->at("data").as_array().resize(embeddedItems);
            list->at("has_more") = true;
        }
    }
    if (json::value* link = object.if_contains("latest_charge");
        expandsCharge && link != nullptr && link->is_string()) {
        if (const json::object* charge = find("charge", link->get_string()))
            *link = *charge;
    }
    return object;
}

HttpResponse StripeStandIn::answer(const HttpRequest& request) {
    if (request.header("Authorization") != std::string("Bearer ").append(apiKey))
        return failure(401, "api_key_invalid");
    if (request.method == "POST")
        return answerPost(request);
    const QUrlQuery query(QString::fromUtf8(request.query).replace("%5B", "[").replace("%5D", "]"));
    const QStringList path = QString::fromUtf8(request.path).split('/', Qt::SkipEmptyParts);
    if (request.method != "GET" || path.size() < 2)
        return failure(404, "url_invalid");
    const std::string kind = path[1].chopped(1).toStdString();
    if (kind == "event") {
        json::array all;
        const auto end = events_.lower_bound(query.queryItemValue("created[lt]").toLongLong());
        for (auto event = events_.lower_bound(query.queryItemValue("created[gte]").toLongLong());
             event != events_.end() && (end == events_.end() || event->first < end->first); ++event)
            all.push_back(parseJson(event->second));
        std::reverse(all.begin(), all.end());
        return pageOf(all, query);
    }
    if (kind == "subscription_item")
        return pageWithin(find("subscription", valueOf(query, "subscription")), "items", query);
    if (path.size() == 2) {
        json::array all;
        if (const auto objects = byKind_.find(kind); objects != byKind_.end()) {
            for (const auto& [id, object] : objects->second) {
                if (json::value candidate = object; matches(candidate, query))
                    all.push_back(std::move(candidate));
            }
        }
        return pageOf(all, query);
    }
    const json::object* object = find(kind, QByteArray::fromPercentEncoding(path[2].toUtf8()).toStdString());
    if (path.size() > 3)
        return pageWithin(object, "lines", query);
    return object != nullptr
               ? HttpResponse{200, json::serialize(shown(*object, valueOf(query, "expand[]") == "latest_charge"))}
               : failure(404, "resource_missing");
}

HttpResponse StripeStandIn::failure(int status, std::string_view code) {
    return {status,
            json::serialize(json::object{{"error", json::object{{"type", "invalid_request_error"}, {"code", code}}}})};
}

HttpResponse StripeStandIn::tooManyRequests() {
    return failure(429, "rate_limit");
}

} // namespace paydesk::demo
