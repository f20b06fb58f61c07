#include "core/model/lang.h"
#include "core/providers/stripe/reading.h"

#include <algorithm>

namespace paydesk::stripe {
namespace {

constexpr std::array<std::pair<std::string_view, Status>, 8> subscriptionStatuses{
    {{"incomplete", Status::Pending},
     {"trialing", Status::Trialing},
     {"active", Status::Active},
     {"past_due", Status::Grace},
     {"unpaid", Status::OnHold},
     {"paused", Status::Paused},
     {"canceled", Status::Ended},
     {"incomplete_expired", Status::Ended}}};

JsonView priceOf(JsonView item) {
    return item["price"] ? item["price"] : item["plan"];
}

std::optional<MinorUnits> costOf(JsonView item, const std::optional<Currency>& currency) {
    const JsonView price = priceOf(item);
    // A price with several currencies shows only its default one's amount.
    const bool isInCurrency = !price["currency"] || currencyIn(price["currency"]) == currency;
    const auto each = amountIn(price["unit_amount"] ? price["unit_amount"] : price["amount"], currency);
    const std::int64_t quantity = item["quantity"].integer().value_or(1);
    if (quantity < 0 || (each && *each > 0 && quantity > largestAmount / 1000 / *each))
        item["quantity"].refuse(Lang::tr("small enough to multiply by the price"));
    return each && isInCurrency ? std::optional(*each * quantity) : std::nullopt;
}

void readItems(JsonView list, Terms& terms) {
    if (!list["data"])
        return;
    Particulars& particulars = terms.particulars;
    ItemList& items = terms.items.emplace(ItemList{.complete = list["has_more"].flag() != true});
    std::optional<Instant> start;
    std::optional<Instant> end;
    for (const JsonView item : list["data"].elements()) {
        const JsonView price = priceOf(item);
        particulars.currency = either(particulars.currency, currencyIn(price["currency"]));
        items.items.push_back({ownId(item), idOf(price["product"]), item["quantity"].integer(),
                               costOf(item, particulars.currency),
                               either(price["product"]["name"].text(), price["nickname"].text())});
        // Items may have periods of different lengths, and the subscription renews with the shortest.
        keepGreatest(start, timeIn(item["current_period_start"]));
        keepLeast(end, timeIn(item["current_period_end"]));
    }
    terms.periodStart = either(terms.periodStart, start);
    terms.periodEnd = either(terms.periodEnd, end);
    if (items.items.empty())
        return;
    particulars.description = either(particulars.description, items.items.front().description);
    if (items.complete && std::ranges::all_of(items.items, [](const Item& item) { return item.amount.has_value(); })) {
        terms.amount = 0;
        for (const Item& item : items.items)
            *terms.amount += item.amount.value_or(0);
    }
}

Terms termsOf(JsonView subscription, Particulars particulars) {
    particulars.description = subscription["description"].text();
    Terms terms{
        .status = lookUp(subscription["status"], subscriptionStatuses),
        .activeFrom = either(timeIn(subscription["start_date"]), timeIn(subscription["created"])),
        .trialEndsAt = timeIn(subscription["trial_end"]),
        .periodStart = timeIn(subscription["current_period_start"]),
        .periodEnd = timeIn(subscription["current_period_end"]),
        .endedAt = timeIn(subscription["ended_at"]),
        .particulars = std::move(particulars),
        .createdAt = timeIn(subscription["created"]),
    };
    readItems(subscription["items"], terms);
    const auto cancelAt = timeIn(subscription["cancel_at"]);
    terms.renews = subscription["cancel_at_period_end"].flag() != true && !(cancelAt && cancelAt <= terms.periodEnd);
    return terms;
}

/// Puts `previous_attributes` back. An element of an array may hold only what changed in it.
void restore(json::value& value, const json::value& previous) {
    if (value.is_object() && previous.is_object()) {
        for (const auto& [name, member] : previous.get_object())
            restore(value.get_object()[name], member);
    } else if (value.is_array() && previous.is_array()) {
        json::array& elements = value.get_array();
        elements.resize(previous.get_array().size());
        for (std::size_t index = 0; index < elements.size(); ++index)
            restore(elements[index], previous.get_array()[index]);
    } else {
        value = previous;
    }
}

std::optional<Terms> termsBefore(const Reading& reading) {
    json::value before = reading.subject.raw();
    restore(before, reading.previous.raw());
    Parsed unused;
    Reading aside{unused, reading.when, reading.live};
    try {
        return termsOf(JsonView(before), aside.particularsOf(JsonView(before)));
    } catch (const InputError&) {
        // The earlier state only helps to break a tie, and is no reason to refuse the present one.
        return std::nullopt;
    }
}

ItemList linesOf(JsonView lines, const std::optional<Currency>& currency) {
    ItemList list{.complete = lines["has_more"].flag() != true};
    for (const JsonView line : lines["data"].elements()) {
        list.items.push_back(
            {ownId(line), either(idOf(line["pricing"]["price_details"]["product"]), idOf(priceOf(line)["product"])),
             line["quantity"].integer(), signedAmountIn(line["amount"], currency), line["description"].text()});
    }
    return list;
}

/// Before 2025-03-31 an invoice named its payment itself.
void stateInvoiceStep(Reading& reading, JsonView invoice, const Particulars& particulars, bool isPaid) {
    const auto intent = either(reading.follow(invoice["payment_intent"]), idOf(invoice["charge"]["payment_intent"]));
    const auto payment = either(intent, reading.follow(invoice["charge"]));
    if (!payment)
        return;
    StepFact step{.id = ownId(invoice),
                  .role = StepRole::Witness,
                  .phase = Phase::Pending,
                  .amount = amountIn(invoice["amount_due"], particulars.currency),
                  .createdAt = timeIn(invoice["created"])};
    if (isPaid) {
        step.phase = Phase::Captured;
        step.captured = amountIn(invoice["amount_paid"], particulars.currency);
        step.capturedAt = timeIn(invoice["status_transitions"]["paid_at"]);
    } else if (reading.isSubjectOf(invoice, "invoice.payment_action_required")) {
        step.phase = Phase::RequiresAction;
    } else if (reading.isSubjectOf(invoice, "invoice.payment_failed")) {
        step.phase = Phase::Failed;
    }
    stateStep(reading, *payment,
              {.currency = particulars.currency, .live = particulars.live, .invoice = particulars.invoice},
              std::move(step));
}

} // namespace

void readSubscription(Reading& reading, JsonView subscription) {
    SubscriptionFact fact{.terms = termsOf(subscription, reading.particularsOf(subscription)),
                          .isCreation = reading.isSubjectOf(subscription, "customer.subscription.created")};
    if (reading.isSubjectOf(subscription, "customer.subscription.deleted"))
        fact.terms.status = Status::Ended;
    fact.isFinal = fact.terms.status == Status::Ended;
    if (reading.previous.isObject() && &subscription.raw() == &reading.subject.raw())
        fact.before = termsBefore(reading);
    fact.canceledAt = timeIn(subscription["canceled_at"]);
    reading.state(Kind::Subscription, ownId(subscription), std::move(fact));
    reading.attachMetadata(subscription);
    reading.readObject(subscription["latest_invoice"]);
}

void readInvoice(Reading& reading, JsonView invoice) {
    Particulars particulars = reading.particularsOf(invoice);
    particulars.invoice = ownId(invoice);
    if (invoice["billing_reason"].is("subscription_update"))
        particulars.isProration = true;
    particulars.invoiceNumber = invoice["number"].text();
    particulars.receiptNumber = invoice["receipt_number"].text();
    particulars.customerName = invoice["customer_name"].text();
    particulars.customerEmail = invoice["customer_email"].text();
    particulars.subscription = either(reading.follow(invoice["subscription"]),
                                      reading.follow(invoice["parent"]["subscription_details"]["subscription"]));
    reading.mention(Kind::Subscription, particulars.subscription);
    const bool isPaid = invoice["status"].is("paid") && invoice["paid_out_of_band"].flag() != true &&
                        amountIn(invoice["amount_paid"], particulars.currency) > 0;
    stateInvoiceStep(reading, invoice, particulars, isPaid);
    reading.readList(invoice["payments"]);
    if (particulars.customer && (particulars.customerName || particulars.customerEmail))
        reading.state(
            Kind::Customer, *particulars.customer,
            CustomerFact{{.customerName = particulars.customerName, .customerEmail = particulars.customerEmail}});
    auto items =
        invoice["lines"]["data"] ? std::optional(linesOf(invoice["lines"], particulars.currency)) : std::nullopt;
    reading.state(Kind::Invoice, ownId(invoice),
                  InvoiceFact{std::move(particulars), std::move(items), std::nullopt, true, isPaid});
}

void readInvoicePayment(Reading& reading, JsonView invoicePayment) {
    Particulars particulars = reading.particularsOf(invoicePayment);
    particulars.invoice = reading.follow(invoicePayment["invoice"]);
    const JsonView means = invoicePayment["payment"];
    const auto payment = either(reading.follow(means["payment_intent"]), reading.follow(means["charge"]));
    if (!payment)
        return;
    StepFact step{.id = ownId(invoicePayment),
                  .role = StepRole::Witness,
                  .phase = Phase::Pending,
                  .amount = amountIn(invoicePayment["amount_requested"], particulars.currency),
                  .createdAt = timeIn(invoicePayment["created"])};
    if (invoicePayment["status"].is("paid")) {
        step.phase = Phase::Captured;
        step.captured = amountIn(invoicePayment["amount_paid"], particulars.currency);
        step.capturedAt = timeIn(invoicePayment["status_transitions"]["paid_at"]);
    }
    stateStep(reading, *payment, std::move(particulars), std::move(step));
}

} // namespace paydesk::stripe
