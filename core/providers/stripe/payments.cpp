#include "core/model/lang.h"
#include "core/providers/stripe/reading.h"

#include <fmt/format.h>

#include <span>

namespace paydesk::stripe {
namespace {

constexpr std::array<std::pair<std::string_view, Phase>, 9> intentPhases{
    {{"requires_payment_method", Phase::Pending},
     {"requires_source", Phase::Pending},
     {"requires_confirmation", Phase::Pending},
     {"requires_action", Phase::RequiresAction},
     {"requires_source_action", Phase::RequiresAction},
     {"processing", Phase::Processing},
     {"requires_capture", Phase::Authorized},
     {"succeeded", Phase::Captured},
     {"canceled", Phase::Canceled}}};

constexpr std::array<std::pair<std::string_view, Phase>, 4> chargePhases{{{"pending", Phase::Processing},
                                                                          {"failed", Phase::Failed},
                                                                          {"succeeded", Phase::Authorized},
                                                                          {"paid", Phase::Authorized}}};

constexpr std::array<std::pair<std::string_view, Status>, 5> refundStatuses{{{"pending", Status::Pending},
                                                                             {"requires_action", Status::Pending},
                                                                             {"succeeded", Status::Succeeded},
                                                                             {"failed", Status::Failed},
                                                                             {"canceled", Status::Canceled}}};

constexpr std::array<std::pair<std::string_view, Status>, 9> disputeStatuses{
    {{"warning_needs_response", Status::Inquiry},
     {"warning_under_review", Status::Inquiry},
     {"warning_closed", Status::Closed},
     {"needs_response", Status::Open},
     {"under_review", Status::UnderReview},
     {"won", Status::Won},
     {"lost", Status::Lost},
     {"prevented", Status::Closed},
     {"charge_refunded", Status::Closed}}};

std::optional<std::string> methodOf(JsonView charge) {
    const JsonView details = charge["payment_method_details"];
    const auto type = details["type"].text();
    const JsonView means = type ? details[*type] : charge["source"];
    auto name = either(means["brand"].text(), type);
    if (const auto lastFour = means["last4"].text(); name && lastFour)
        return fmt::format("{} •••• {}", *name, *lastFour);
    return name;
}

std::optional<CardChecks> checksOf(JsonView charge) {
    const JsonView card = charge["payment_method_details"]["card"];
    const CardChecks checks{card["checks"]["cvc_check"].text(), card["checks"]["address_line1_check"].text(),
                            card["checks"]["address_postal_code_check"].text(),
                            card["three_d_secure"]["result"].text()};
    return checks != CardChecks{} ? std::optional(checks) : std::nullopt;
}

/// States a refund or dispute, or says why it belongs to no payment.
template <class ClaimFact> void stateClaim(Reading& reading, JsonView object, ClaimFact fact) {
    const auto intent = either(reading.follow(object["payment_intent"]), idOf(object["charge"]["payment_intent"]));
    const auto payment = either(intent, reading.follow(object["charge"]));
    if (!payment) {
        reading.parsed.note = Lang::tr("It names no payment, so it cannot be recorded.");
        reading.parsed.isIncomplete = true;
        return;
    }
    fact.id = ownId(object);
    fact.currency = currencyIn(object["currency"]);
    fact.amount = amountIn(object["amount"], fact.currency);
    fact.createdAt = timeIn(object["created"]);
    fact.reason = object["reason"].text();
    reading.state(
        Kind::Payment, *payment,
        PaymentFact{{.currency = fact.currency, .live = either(object["livemode"].flag(), reading.live)}, {}, fact});
}

/// A claim nested in its charge may not name the charge's intent, as old API versions did not.
void adoptClaims(Reading& reading, std::size_t firstFact, const std::string& charge, const std::string& payment) {
    for (Fact& fact : std::span(reading.parsed.facts).subspan(firstFact)) {
        if (fact.record.id == charge)
            fact.record.id = payment;
    }
}

} // namespace

void stateStep(Reading& reading, const std::string& payment, Particulars particulars, StepFact step) {
    if (particulars.invoice)
        reading.state(Kind::Invoice, *particulars.invoice, InvoiceFact{.payment = payment});
    reading.state(Kind::Payment, payment, PaymentFact{std::move(particulars), {}, std::move(step)});
}

Phase phaseOfIntent(const Reading& reading, JsonView intent) {
    const Phase phase = lookUp(intent["status"], intentPhases);
    if (phase != Phase::Pending)
        return phase;
    if (intent["last_payment_error"] || reading.isSubjectOf(intent, "payment_intent.payment_failed"))
        return Phase::Failed;
    return reading.isSubjectOf(intent, "payment_intent.created") ? Phase::Created : phase;
}

void readIntent(Reading& reading, JsonView intent) {
    Particulars particulars = reading.particularsOf(intent);
    particulars.customerEmail = intent["receipt_email"].text();
    particulars.description = intent["description"].text();
    particulars.invoice = reading.follow(intent["invoice"]);

    StepFact step{
        .id = ownId(intent),
        .role = StepRole::Intent,
        .phase = phaseOfIntent(reading, intent),
        .amount = amountIn(intent["amount"], particulars.currency),
        .captured = amountIn(intent["amount_received"], particulars.currency),
        .createdAt = timeIn(intent["created"]),
    };
    if (const JsonView error = intent["last_payment_error"]; step.phase == Phase::Failed)
        step.failure = either(error["message"].text(), error["code"].text());
    if (step.phase == Phase::Captured)
        step.captured = either(step.captured, step.amount);
    if (step.phase == Phase::Captured && reading.isSubjectOf(intent, "payment_intent.succeeded"))
        step.capturedAt = reading.when.at;
    if (isOneOf(step.phase, Phase::Captured, Phase::Canceled) && reading.reportsReleases(intent) &&
        step.amount > step.captured)
        step.released = step.amount.value_or(0) - step.captured.value_or(0);

    const std::string id = step.id;
    stateStep(reading, id, std::move(particulars), std::move(step));
    reading.attachMetadata(intent);
    reading.readList(intent["charges"]);
    reading.readObject(intent["latest_charge"]);
}

void readCharge(Reading& reading, JsonView charge) {
    Particulars particulars = reading.particularsOf(charge);
    particulars.customerName = charge["billing_details"]["name"].text();
    particulars.customerEmail = either(charge["billing_details"]["email"].text(), charge["receipt_email"].text());
    particulars.description = charge["description"].text();
    particulars.receiptNumber = charge["receipt_number"].text();
    particulars.invoice = reading.follow(charge["invoice"]);

    StepFact step{
        .id = ownId(charge),
        .role = StepRole::Attempt,
        .phase = lookUp(charge["status"], chargePhases),
        .amount = amountIn(charge["amount"], particulars.currency),
        .createdAt = timeIn(charge["created"]),
        .method = methodOf(charge),
        .failure = either(charge["failure_message"].text(), charge["failure_code"].text()),
        .checks = checksOf(charge),
    };
    if (step.phase == Phase::Authorized && charge["paid"].flag() == false)
        step.phase = Phase::Processing;
    const MinorUnits amount = step.amount.value_or(0);
    const MinorUnits refunded = amountIn(charge["amount_refunded"], particulars.currency).value_or(0);
    if (step.phase == Phase::Authorized && charge["captured"].flag().value_or(true)) {
        const MinorUnits captured = amountIn(charge["amount_captured"], particulars.currency).value_or(amount);
        step.phase = Phase::Captured;
        step.captured = captured;
        step.refundedTotal = refunded;
        if (amount > captured && refunded >= amount - captured &&
            (reading.reportsReleases(charge) || refunded > captured))
            step.released = amount - captured;
        if (reading.isSubjectOf(charge, "charge.succeeded", "charge.captured"))
            step.capturedAt = reading.when.at;
    } else if (step.phase == Phase::Authorized && (refunded > 0 || reading.isSubjectOf(charge, "charge.expired"))) {
        step.phase = Phase::Canceled;
        step.released = amount;
    }

    const std::string id = step.id;
    const std::string payment = reading.follow(charge["payment_intent"]).value_or(id);
    stateStep(reading, payment, std::move(particulars), std::move(step));
    reading.attachMetadata(charge);
    const std::size_t firstClaim = reading.parsed.facts.size();
    reading.readList(charge["refunds"]);
    reading.readObject(charge["dispute"]);
    adoptClaims(reading, firstClaim, id, payment);
}

void readSession(Reading& reading, JsonView session) {
    Particulars particulars = reading.particularsOf(session);
    particulars.customerName = session["customer_details"]["name"].text();
    particulars.customerEmail = either(session["customer_details"]["email"].text(), session["customer_email"].text());
    particulars.order = either(particulars.order, session["client_reference_id"].text());
    particulars.invoice = reading.follow(session["invoice"]);
    reading.mention(Kind::Subscription, reading.follow(session["subscription"]));
    const auto payment = reading.follow(session["payment_intent"]);
    if (!payment) {
        if (particulars.customer && (particulars.customerName || particulars.customerEmail)) {
            reading.state(Kind::Customer, *particulars.customer, CustomerFact{particulars});
            reading.attachMetadata(session);
        }
        return;
    }

    StepFact step{.id = ownId(session),
                  .role = StepRole::Witness,
                  .phase = Phase::Pending,
                  .amount = amountIn(session["amount_total"], particulars.currency),
                  .createdAt = timeIn(session["created"])};
    if (session["payment_status"].is("paid")) {
        step.phase = Phase::Captured;
        step.captured = step.amount;
        if (reading.isSubjectOf(session, "checkout.session.completed", "checkout.session.async_payment_succeeded"))
            step.capturedAt = reading.when.at;
    } else if (session["status"].is("expired")) {
        step.phase = Phase::Canceled;
    } else if (reading.isSubjectOf(session, "checkout.session.async_payment_failed")) {
        step.phase = Phase::Failed;
    }
    stateStep(reading, *payment, std::move(particulars), std::move(step));
    reading.attachMetadata(session);
}

void readRefund(Reading& reading, JsonView refund) {
    stateClaim(reading, refund,
               RefundFact{
                   .status = refund["status"] ? lookUp(refund["status"], refundStatuses) : Status::Succeeded,
                   .step = idOf(refund["charge"]),
                   .mayBeRelease = reading.reportsReleases(refund),
               });
}

void readDispute(Reading& reading, JsonView dispute) {
    stateClaim(
        reading, dispute,
        DisputeFact{
            .status = lookUp(dispute["status"], disputeStatuses),
            .respondBy = either(timeIn(dispute["evidence_details"]["due_by"]), timeIn(dispute["evidence_due_by"])),
        });
}

} // namespace paydesk::stripe
