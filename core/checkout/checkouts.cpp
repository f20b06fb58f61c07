#include "core/checkout/checkouts.h"

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/errors.h"
#include "core/base/overloaded.h"
#include "core/checkout/saga_store.h"
#include "core/model/lang.h"
#include "core/recording/detail.h"

#include <QUrl>
#include <algorithm>
#include <thread>

namespace paydesk::checkout {
namespace {

/// How long a repeat waits for the request that is talking to Stripe.
constexpr Duration patience = 20s;
/// Workers leave a new checkout to its own request for so long.
constexpr Duration headStart = 2s;

std::optional<std::string> textIn(JsonView order, std::string_view name, std::size_t longest) {
    auto text = order[name].text();
    if (text && text->size() > longest)
        order[name].refuse(Lang::tr("at most {} bytes long", longest));
    return text;
}

bool isOpen(Status status) {
    return isOneOf(status, Status::Pending, Status::RequiresAction);
}

bool isCharging(const Saga& saga) {
    return saga.status == SagaStatus::Running && saga.step == SagaStep::Charge;
}

} // namespace

std::string readKey(std::string_view header) {
    if (header.empty() || header.size() > 255 ||
        !std::ranges::all_of(header, [](char letter) { return letter >= ' ' && letter <= '~'; }))
        throw InputError(
            Lang::tr("send an Idempotency-Key header of 1 to 255 printable ASCII characters, new for each purchase"));
    return std::string(header);
}

stripe::Order readOrder(std::string_view body) {
    const json::value parsed = parseJson(body);
    if (!parsed.is_object())
        throw InputError(Lang::tr("the body must be a JSON object"));
    for (const auto& member : parsed.get_object()) {
        if (!isOneOf(member.key(), "amount", "currency", "customer", "payment_method", "return_url", "order"))
            throw InputError(Lang::tr("there is no field \"{}\"",
                                      QString::fromUtf8(std::string_view(member.key())).left(60).toStdString()));
    }
    const JsonView given(parsed);
    const auto currency = currencyIn(given["currency"]);
    if (!currency)
        throw InputError(Lang::tr("\"currency\" is missing"));
    if (!given["amount"] || !given["amount"].raw().is_int64())
        throw InputError(Lang::tr("\"amount\" must be a whole number of minor units, such as 1250 for 12.50"));
    stripe::Order order{{given["amount"].raw().get_int64(), *currency},
                        textIn(given, "customer", 255),
                        textIn(given, "payment_method", 255),
                        textIn(given, "return_url", 2000),
                        textIn(given, "order", 500)};
    stripe::requireChargeable(order.amount);
    if (order.returnUrl && QUrl(QString::fromStdString(*order.returnUrl)).isRelative())
        given["return_url"].refuse(Lang::tr("a whole address, such as https://shop.example.com/paid"));
    return order;
}

json::object toJson(const CheckoutAnswer& answer) {
    json::object object{{"id", answer.id},
                        {"payment", answer.paymentId ? json::value(*answer.paymentId) : json::value()},
                        {"state", nameOf(answer.state)}};
    std::visit(Overloaded{[&](UnknownPayment) { object["status"] = "unknown"; },
                          [&](const NoPayment& none) {
                              object["status"] = "failed";
                              object["error"] = none.why;
                          },
                          [&](FinalPayment final) { object["status"] = nameOf(final.status); },
                          [&](const OpenPayment& open) {
                              object["status"] = nameOf(open.status);
                              if (open.handoff.clientSecret)
                                  object["client_secret"] = *open.handoff.clientSecret;
                              if (open.handoff.redirectUrl)
                                  object["redirect_url"] = *open.handoff.redirectUrl;
                          }},
               answer.payment);
    return object;
}

CheckoutAnswer Checkouts::begin(const std::string& idempotencyKey, const stripe::Order& order) {
    Connection& database = tools_.database;
    const std::string id = "chk_" + toHex(sha256(idempotencyKey).substr(0, 12));
    const std::string form = stripe::formFor(order, id);
    const std::string fingerprint = sha256(form + '&' + order.returnUrl.value_or(""));
    Saga saga;
    database.transaction([&] {
        const Instant now = database.now();
        insertSaga(database, {.id = id,
                              .createdAt = now,
                              .actor = "the API",
                              .amount = order.amount,
                              .order = order.reference,
                              .note = Lang::tr("Stripe is being asked."),
                              .log = {{now, SagaStep::Charge,
                                       Lang::tr("A checkout of {} was begun.", formatMoney(order.amount))}},
                              .dueAt = now + headStart,
                              .idempotencyKey = idempotencyKey,
                              .fingerprint = fingerprint,
                              .form = form,
                              .needsFulfilment = !tools_.settings.fulfilUrl.empty()});
        saga = loadSaga(database, id).value();
    });
    if (saga.fingerprint != fingerprint)
        throw KeyReused();

    std::optional<stripe::Object> fresh;
    for (const Instant until = systemNow() + patience; isCharging(saga) && systemNow() < until;
         saga = loadSaga(database, id).value()) {
        if (const auto turn = Turn::take(tools_, id, "request")) {
            if (isCharging(turn->saga))
                turn->step();
            std::tie(saga, fresh) = std::tie(turn->saga, turn->fresh);
            break;
        }
        std::this_thread::sleep_for(20ms);
    }
    return present(saga, std::move(fresh));
}

std::optional<CheckoutAnswer> Checkouts::find(const std::string& id) {
    std::optional<Saga> saga;
    tools_.database.snapshot([&] { saga = loadSaga(tools_.database, id); });
    return saga && saga->kind == SagaKind::Checkout ? std::optional(present(*saga, std::nullopt)) : std::nullopt;
}

CheckoutAnswer Checkouts::present(const Saga& saga, std::optional<stripe::Object> intent) {
    Connection& database = tools_.database;
    CheckoutAnswer answer{saga.id, saga.status, saga.payment, UnknownPayment{}};
    if (!saga.payment) {
        if (saga.hasEnded())
            answer.payment = NoPayment{saga.note, saga.isOurFault};
        return answer;
    }
    const auto storedStatus = [&] { return findRecord(database, saga.paymentKey()).value().status.value(); };
    Status status = storedStatus();
    if (isOpen(status) && !intent) {
        const Instant askedAt = systemNow();
        intent = tools_.stripe.getIntent(*saga.payment);
        if (intent->paymentStatus() != status)
            tools_.recorder.record(std::array{prepareAnswer(*intent, askedAt)});
    }
    // The last thing before the secret goes out. A delivery that waits may be the one that ends the payment.
    bool isAnyWaiting = false;
    database.snapshot([&] {
        status = storedStatus();
        isAnyWaiting =
            isOpen(status) &&
            database.scalar(
                "SELECT d.id FROM deferred q JOIN deliveries d ON d.id = q.delivery WHERE q.for_lookup = 0 AND d.record_id = ? LIMIT 1",
                {*saga.payment});
    });
    if (isOpen(status) && intent)
        status = intent->paymentStatus();
    if (isOpen(status) && intent && !isAnyWaiting && saga.step == SagaStep::AwaitCapture)
        answer.payment = OpenPayment{status, intent->handoff()};
    else
        answer.payment = FinalPayment{status};
    return answer;
}

} // namespace paydesk::checkout
