#pragma once

#include "core/providers/payload.h"

// What the readers of Stripe's objects share.
namespace paydesk::stripe {

struct Reading {
    Parsed& parsed;
    When when;
    std::optional<bool> live;
    JsonView subject;  ///< The event's own object, as against those expanded within it.
    JsonView previous; ///< The subject's `previous_attributes`.

    /// Whether `object` is the subject of an event of one of these types.
    template <class... Types> bool isSubjectOf(JsonView object, const Types&... types) const {
        return &object.raw() == &subject.raw() && isOneOf(parsed.type, types...);
    }
    /// Whether released holds are reported as refunds, as they were before 2025-03-31.
    bool reportsReleases(JsonView object) const;

    template <class Body> void state(Kind kind, std::string id, Body body) {
        parsed.facts.push_back({{std::move(id), Provider::Stripe, kind}, when, std::move(body)});
    }
    /// Gives the last fact the merchant's keys and values on `object`.
    void attachMetadata(JsonView object);
    void mention(Kind kind, const std::optional<std::string>& id);

    /// The id behind a link, which may be an id, an expanded object or null. An expanded object is read too.
    std::optional<std::string> follow(JsonView link);
    void readObject(JsonView object);
    void readList(JsonView list);
    /// Currency, mode, customer and the merchant's order reference.
    Particulars particularsOf(JsonView object);
};

std::optional<std::string> idOf(JsonView link);
std::string ownId(JsonView object);
std::optional<Instant> timeIn(JsonView place);
std::optional<MinorUnits> amountIn(JsonView place, const std::optional<Currency>& currency);
/// An invoice's lines may be credits.
std::optional<MinorUnits> signedAmountIn(JsonView place, const std::optional<Currency>& currency);

Phase phaseOfIntent(const Reading& reading, JsonView intent);
void readIntent(Reading& reading, JsonView intent);
void readCharge(Reading& reading, JsonView charge);
void readSession(Reading& reading, JsonView session);
void readRefund(Reading& reading, JsonView refund);
void readDispute(Reading& reading, JsonView dispute);
void readSubscription(Reading& reading, JsonView subscription);
void readInvoice(Reading& reading, JsonView invoice);
void readInvoicePayment(Reading& reading, JsonView invoicePayment);

/// States a step of a payment, and links the payment to the invoice that it names.
void stateStep(Reading& reading, const std::string& payment, Particulars particulars, StepFact step);

} // namespace paydesk::stripe
