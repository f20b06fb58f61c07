#include "core/providers/stripe/parser.h"

#include "core/model/lang.h"
#include "core/providers/stripe/reading.h"

#include <algorithm>
#include <set>

namespace paydesk::stripe {
namespace {

bool carriesState(std::string_view type) {
    static const std::set<std::string_view> types{"payment_intent.created",
                                                  "payment_intent.requires_action",
                                                  "payment_intent.processing",
                                                  "payment_intent.succeeded",
                                                  "payment_intent.canceled",
                                                  "payment_intent.amount_capturable_updated",
                                                  "payment_intent.payment_failed",
                                                  "payment_intent.partially_funded",
                                                  "charge.succeeded",
                                                  "charge.failed",
                                                  "charge.pending",
                                                  "charge.captured",
                                                  "charge.expired",
                                                  "charge.refunded",
                                                  "charge.updated",
                                                  "refund.created",
                                                  "refund.updated",
                                                  "refund.failed",
                                                  "charge.refund.updated",
                                                  "charge.dispute.created",
                                                  "charge.dispute.updated",
                                                  "charge.dispute.closed",
                                                  "charge.dispute.funds_withdrawn",
                                                  "charge.dispute.funds_reinstated",
                                                  "customer.subscription.created",
                                                  "customer.subscription.updated",
                                                  "customer.subscription.paused",
                                                  "customer.subscription.resumed",
                                                  "customer.subscription.trial_will_end",
                                                  "customer.subscription.deleted",
                                                  "customer.subscription.pending_update_applied",
                                                  "customer.subscription.pending_update_expired",
                                                  "invoice.finalized",
                                                  "invoice.updated",
                                                  "invoice.paid",
                                                  "invoice.payment_succeeded",
                                                  "invoice.payment_failed",
                                                  "invoice.payment_action_required",
                                                  "invoice_payment.paid",
                                                  "checkout.session.completed",
                                                  "checkout.session.async_payment_succeeded",
                                                  "checkout.session.async_payment_failed",
                                                  "checkout.session.expired",
                                                  "customer.created",
                                                  "customer.updated"};
    return types.contains(type);
}

void readCustomer(Reading& reading, JsonView customer) {
    reading.state(Kind::Customer, ownId(customer),
                  CustomerFact{{.customerName = customer["name"].text(), .customerEmail = customer["email"].text()}});
    reading.attachMetadata(customer);
}

using ObjectReader = void (*)(Reading&, JsonView);

ObjectReader readerOf(JsonView object) {
    constexpr std::array<std::pair<std::string_view, ObjectReader>, 9> readers{{{"payment_intent", readIntent},
                                                                                {"charge", readCharge},
                                                                                {"checkout.session", readSession},
                                                                                {"refund", readRefund},
                                                                                {"dispute", readDispute},
                                                                                {"subscription", readSubscription},
                                                                                {"invoice", readInvoice},
                                                                                {"invoice_payment", readInvoicePayment},
                                                                                {"customer", readCustomer}}};
    const JsonView kind = object["object"];
    const auto* found = std::ranges::find_if(readers, [&](const auto& reader) { return kind.is(reader.first); });
    return found != readers.end() ? found->second : nullptr;
}

/// An unknown object may use the same names for anything, so only text counts as a link here.
void mentionLinks(Reading& reading, JsonView object) {
    const auto linkTo = [&](std::string_view kind) {
        const JsonView link = object["object"].is(kind) ? object["id"] : object[kind];
        return link.isText() ? idIn(link) : std::nullopt;
    };
    for (const JsonView place :
         {object["id"], object["customer"], object["email"], object["customer_email"], object["receipt_email"],
          object["billing_details"]["email"], object["customer_details"]["email"]}) {
        if (const auto text = place.isText() ? place.text() : std::nullopt)
            reading.parsed.people.push_back(*text);
    }
    reading.mention(Kind::Payment, either(linkTo("payment_intent"), linkTo("charge")));
    reading.mention(Kind::Subscription,
                    either(linkTo("subscription"), idOf(object["parent"]["subscription_details"]["subscription"])));
}

void readSubject(Reading& reading, bool mayChange) {
    const JsonView object = reading.subject;
    Parsed& parsed = reading.parsed;
    const bool isReadable = mayChange && readerOf(object) != nullptr;
    if (isReadable && object["id"]) {
        try {
            reading.readObject(object);
        } catch (const InputError&) {
            mentionLinks(reading, object);
            throw;
        }
    } else if (isReadable) {
        parsed.isIncomplete = true;
        parsed.note = Lang::tr("The {} has no id, so it cannot be recorded.", object["object"].requiredText());
    }
    if (parsed.facts.empty()) {
        mentionLinks(reading, object);
        if (parsed.note.empty())
            parsed.note = Lang::tr("For information: it changes no record.");
    }
    // What was expanded within the subject was read on the way, but the subject's record comes first.
    const Kind own = object["object"].is("subscription") ? Kind::Subscription : Kind::Payment;
    std::ranges::stable_partition(parsed.facts, [&](const Fact& fact) { return fact.record.kind == own; });
}

void readEvent(JsonView event, Parsed& parsed) {
    parsed.eventId = idIn(event["id"]).value_or("");
    parsed.type = event["type"].requiredText();
    parsed.apiVersion = event["api_version"].text();
    parsed.occurredAt = timeIn(event["created"]);
    if (!parsed.occurredAt)
        throw InputError(Lang::tr("the event has no \"created\" time"));
    Reading reading{parsed,
                    {Dating::Event, *parsed.occurredAt},
                    event["livemode"].flag(),
                    event["data"]["object"],
                    event["data"]["previous_attributes"]};
    const bool mayChange = carriesState(*parsed.type);
    if (mayChange && readerOf(reading.subject) == nullptr)
        throw InputError(Lang::tr("the event does not hold the object that its type promises"));
    readSubject(reading, mayChange);
}

} // namespace

void parse(JsonView payload, Parsed& parsed) {
    if (const auto askedAt = askedAtOf(payload)) {
        parsed.type = "api.answer";
        parsed.apiVersion = pinnedApiVersion;
        parsed.occurredAt = askedAt;
        // Events have whole seconds, so within its second an answer may be older or newer than they are.
        Reading reading{parsed, {Dating::Answer, fromSeconds(toSeconds(*askedAt))}};
        for (const JsonView object : payload["objects"].elements())
            reading.readObject(object);
    } else if (payload["object"].is("v2.core.event")) {
        parsed.eventId = idIn(payload["id"]).value_or("");
        parsed.type = payload["type"].text();
        parsed.note = Lang::tr("A thin event holds no object. Send snapshot events to this endpoint.");
    } else if (payload["object"].is("event") || (!payload["object"] && payload["data"]["object"])) {
        readEvent(payload, parsed);
    } else {
        parsed.type = payload["object"].isText() ? payload["object"].text() : std::nullopt;
        Reading reading{parsed, {Dating::Undated}, std::nullopt, payload};
        readSubject(reading, true);
        if (!parsed.type || payload["data"]["object"]) {
            parsed.isIncomplete = true;
            parsed.note = Lang::tr("It is not recognised as a provider's event or object, so it makes no record.");
        }
    }
}

MinorUnits toMinorUnits(std::int64_t stripeAmount, Currency currency) {
    if (isOneOf(currency.code(), "ISK", "UGX"))
        return stripeAmount / 100;
    return currency.code() == "MGA" ? stripeAmount * 100 : stripeAmount;
}

bool Reading::reportsReleases(JsonView object) const {
    // An object without an event has no version, but the same version took away its link to an invoice.
    return parsed.apiVersion ? *parsed.apiVersion < "2025-03-31" : object.has("invoice");
}

void Reading::attachMetadata(JsonView object) {
    const auto add = [&](std::string_view name, JsonView value) {
        if (auto text = value.isText() ? value.text() : std::nullopt;
            text && text->size() <= longestId && !name.empty())
            parsed.facts.back().metadata.emplace_back(name, std::move(*text));
    };
    if (const JsonView metadata = object["metadata"]; metadata.isObject()) {
        for (const auto& [name, value] : metadata.raw().get_object())
            add(name, JsonView(value));
    }
    add("client_reference_id", object["client_reference_id"]);
}

void Reading::mention(Kind kind, const std::optional<std::string>& id) {
    if (id)
        parsed.mentions.push_back({*id, Provider::Stripe, kind});
}

std::optional<std::string> Reading::follow(JsonView link) {
    readObject(link);
    return idOf(link);
}

void Reading::readObject(JsonView object) {
    if (const ObjectReader reader = readerOf(object); reader != nullptr && object["id"])
        reader(*this, object);
}

void Reading::readList(JsonView list) {
    for (const JsonView object : list["data"].elements())
        readObject(object);
}

Particulars Reading::particularsOf(JsonView object) {
    Particulars particulars{.currency = currencyIn(object["currency"]),
                            .live = either(object["livemode"].flag(), live),
                            .customer = follow(object["customer"])};
    for (const std::string_view name : orderKeys) {
        if (const JsonView reference = object["metadata"][name]; reference.isText() && !particulars.order)
            particulars.order = reference.text();
    }
    return particulars;
}

std::optional<std::string> idOf(JsonView link) {
    return idIn(link.isObject() ? link["id"] : link);
}

std::string ownId(JsonView object) {
    return idIn(object["id"]).value_or(object["id"].requiredText());
}

std::optional<Instant> timeIn(JsonView place) {
    const auto seconds = place.integer();
    if (seconds && (*seconds < 0 || *seconds > toSeconds(lastInstant)))
        place.refuse(Lang::tr("a time in seconds since 1970"));
    return seconds ? std::optional(fromSeconds(*seconds)) : std::nullopt;
}

std::optional<MinorUnits> signedAmountIn(JsonView place, const std::optional<Currency>& currency) {
    constexpr std::int64_t largest = 999'999'999'999;
    const auto amount = place.integer();
    if (amount && (*amount > largest || *amount < -largest))
        place.refuse(Lang::tr("at most 12 digits long"));
    return amount && currency ? toMinorUnits(*amount, *currency) : amount;
}

std::optional<MinorUnits> amountIn(JsonView place, const std::optional<Currency>& currency) {
    const auto amount = signedAmountIn(place, currency);
    if (amount && *amount < 0)
        place.refuse(Lang::tr("zero or more"));
    return amount;
}

} // namespace paydesk::stripe
