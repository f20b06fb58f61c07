#include "core/providers/stripe/checkout_api.h"

#include "core/base/errors.h"
#include "core/model/lang.h"
#include "core/model/merging.h"
#include "core/providers/stripe/parser.h"
#include "core/providers/stripe/reading.h"

#include <QStringList>
#include <fmt/format.h>

namespace paydesk::stripe {
namespace {

constexpr std::string_view markKey = "paydesk_saga";

bool isPresentmentCurrency(Currency currency) {
    constexpr std::string_view codes =
        "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BWP BYN BZD CAD CDF CHF CLP "
        "CNY COP CRC CVE CZK DJF DKK DOP DZD EGP ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS "
        "INR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MUR MVR MWK "
        "MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SEK SGD SHP "
        "SLE SOS SRD STD SZL THB TJS TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW";
    return codes.find(currency.code()) != std::string_view::npos;
}

std::int64_t toStripeAmount(Money money) {
    return money.minor * 100 / toMinorUnits(100, money.currency);
}

void addField(std::string& form, std::string_view name, const std::optional<std::string>& value) {
    if (value)
        form += fmt::format("{}{}={}", form.empty() ? "" : "&", name, urlEncode(*value));
}

std::string ownerField(const std::string& payment) {
    return fmt::format("{}={}", payment.starts_with("pi_") ? "payment_intent" : "charge", urlEncode(payment));
}

} // namespace

void requireChargeable(Money amount) {
    constexpr MinorUnits largest = 999'999'999'999;
    if (!isPresentmentCurrency(amount.currency))
        throw InputError(Lang::tr("Stripe takes no currency called {}", amount.currency.code()));
    if (amount.minor < 1 || amount.minor > largest || toStripeAmount(amount) > largest)
        throw InputError(Lang::tr("the amount must be in minor units, above zero and at most 12 digits long"));
    if (toMinorUnits(toStripeAmount(amount), amount.currency) != amount.minor ||
        (amount.currency.decimals() == 3 && amount.minor % 10 != 0))
        throw InputError(Lang::tr("Stripe cannot move so fine an amount as {}", formatMoney(amount)));
}

std::string formFor(const Order& order, const std::string& saga) {
    std::string form;
    addField(form, "amount", std::to_string(toStripeAmount(order.amount)));
    addField(form, "currency", QString::fromUtf8(order.amount.currency.code()).toLower().toStdString());
    addField(form, "customer", order.customer);
    addField(form, fmt::format("metadata[{}]", markKey), saga);
    addField(form, "metadata[order_id]", order.reference);
    addField(form, "automatic_payment_methods[enabled]", "true");
    if (order.paymentMethod) {
        addField(form, "payment_method", order.paymentMethod);
        addField(form, "confirm", "true");
        // Stripe refuses to confirm without an address to come back to, unless redirects are ruled out.
        addField(form, order.returnUrl ? "return_url" : "automatic_payment_methods[allow_redirects]",
                 order.returnUrl.value_or("never"));
    }
    return form;
}

std::string Object::id() const {
    return ownId(JsonView(json));
}

bool Object::isProcessing() const {
    return JsonView(json)["status"].is("processing");
}

Status Object::paymentStatus() const {
    Parsed parsed;
    Reading reading{parsed, {}, std::nullopt, JsonView(json)};
    return statusOf(phaseOfIntent(reading, JsonView(json)));
}

Handoff Object::handoff() const {
    const JsonView intent(json);
    return {intent["client_secret"].text(), intent["next_action"]["redirect_to_url"]["url"].text()};
}

json::value CheckoutApi::post(const std::string& path, std::string form, const std::string& idempotencyKey) {
    OutgoingRequest request = requestFor(path);
    request.headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
    if (!idempotencyKey.empty())
        request.headers.emplace_back("Idempotency-Key", idempotencyKey);
    request.body = std::move(form);
    return client_.call(request, stop_);
}

std::optional<Object> CheckoutApi::findMarked(const std::string& path, const std::string& mark) {
    std::optional<Object> found;
    page(path, [&](JsonView object) {
        if (object["metadata"][markKey].is(mark))
            found = {object.raw()};
        return !found;
    });
    return found;
}

Object CheckoutApi::createIntent(const std::string& form, const std::string& idempotencyKey) {
    try {
        return {post("payment_intents", form, idempotencyKey)};
    } catch (const ApiError& error) {
        if (!isOneOf(error.trouble(), ApiTrouble::Refused, ApiTrouble::Missing))
            throw;
        // A refusal that is not in Stripe's form came from something on the way, and proves nothing.
        const json::value body = parseJson(client_.lastReply().body);
        const JsonView failure = JsonView(body)["error"];
        if (failure["payment_intent"].isObject())
            return {failure["payment_intent"].raw()};
        const std::string param =
            failure["param"].isText() ? Lang::tr(", about {}", excerptOf(failure["param"].text().value_or(""))) : "";
        throw ApiError(ApiTrouble::Refused,
                       fmt::format("{}: {}{}", error.what(), excerptOf(failure["type"].requiredText()), param));
    }
}

std::optional<Object> CheckoutApi::findIntent(const std::string& saga, Instant from, Instant to) {
    return findMarked(
        fmt::format("payment_intents?created%5Bgte%5D={}&created%5Blt%5D={}&", toSeconds(from), toSeconds(to)), saga);
}

Object CheckoutApi::getIntent(const std::string& id) {
    return {get(fmt::format("payment_intents/{}?expand%5B%5D=latest_charge", urlEncode(id)))};
}

Object CheckoutApi::cancelIntent(const std::string& id) {
    // Without a key: cancelling twice does no harm, and a key would replay a failure for a day.
    return {post(fmt::format("payment_intents/{}/cancel", urlEncode(id)), "cancellation_reason=abandoned", {})};
}

Object CheckoutApi::createRefund(const std::string& payment, const std::optional<Money>& amount,
                                 const std::string& mark) {
    std::string form = ownerField(payment);
    addField(form, "amount", amount ? std::optional(std::to_string(toStripeAmount(*amount))) : std::nullopt);
    addField(form, fmt::format("metadata[{}]", markKey), mark);
    return {post("refunds", form, mark)};
}

std::optional<Object> CheckoutApi::findRefund(const std::string& payment, const std::string& mark) {
    return findMarked(fmt::format("refunds?{}&", ownerField(payment)), mark);
}

} // namespace paydesk::stripe
