#include "core/support/wording.h"

#include "core/net/http_client.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace paydesk {

std::string_view titleOf(Provider provider) {
    return names("Stripe", "the App Store", "Google Play").at(static_cast<std::size_t>(provider));
}

std::string inWords(std::string_view name) {
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    return words;
}

std::string capitalised(std::string text) {
    if (!text.empty() && text.front() >= 'a' && text.front() <= 'z')
        text.front() = static_cast<char>(text.front() & ~0x20);
    return text;
}

std::string statusInWords(const Record& record) {
    return capitalised(inWords(nameOf(record.status.value())));
}

std::string explainReason(const std::optional<std::string>& reason) {
    static const std::map<std::string_view, std::string_view> sentences{
        {"bank_cannot_process", "The bank could not process the payment"},
        {"chargeback", "The bank took the money back"},
        {"check_returned", "The cheque was returned"},
        {"credit_not_processed", "Says a promised refund never came"},
        {"customer_initiated", "The customer reversed the payment"},
        {"debit_not_authorized", "Says the debit was not authorised"},
        {"duplicate", "Says they were charged twice"},
        {"fraudulent", "Says they did not make this payment"},
        {"fulfillment_issue", "Says it did not arrive or work"},
        {"general", "The bank gave no particular reason"},
        {"incorrect_account_details", "The account details were wrong"},
        {"insufficient_funds", "The account had too little money"},
        {"legal", "Asks for a refund on legal grounds"},
        {"noncompliant", "The bank says that card rules were broken"},
        {"other", "Gave no particular reason"},
        {"product_not_received", "Says it never arrived"},
        {"product_unacceptable", "Says it was faulty or not as described"},
        {"subscription_canceled", "Says they had cancelled the subscription"},
        {"unintended_purchase", "Says they bought it by mistake"},
        {"unrecognized", "Does not recognise the payment"},
        {"unsatisfied_with_purchase", "Is not satisfied with the purchase"},
    };
    if (!reason)
        return "No reason was given";
    const auto known = sentences.find(*reason);
    return known != sentences.end() ? std::string(known->second) : capitalised(inWords(*reason));
}

std::string providerUrl(const Record& record) {
    if (record.key.provider == Provider::Apple)
        return "https://appstoreconnect.apple.com/apps";
    if (record.key.provider == Provider::Google)
        return "https://play.google.com/console";
    const RecordKey key = record.key.kind == Kind::Refund ? ownerOf(record) : record.key;
    return fmt::format("https://dashboard.stripe.com/{}{}s/{}", record.live == false ? "test/" : "", nameOf(key.kind),
                       urlEncode(key.id));
}

std::string linkTo(const RecordKey& key) {
    const bool needsKind =
        key.kind == Kind::Customer || (key.provider != Provider::Stripe && key.kind != Kind::Payment);
    return fmt::format("paydesk://{}/{}{}{}", nameOf(key.provider), urlEncode(key.id), needsKind ? "?kind=" : "",
                       needsKind ? nameOf(key.kind) : "");
}

std::optional<Money> moneyOf(const Record& record) {
    return record.amount && record.currency ? std::optional(Money{*record.amount, *record.currency}) : std::nullopt;
}

} // namespace paydesk
