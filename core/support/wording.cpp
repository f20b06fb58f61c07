#include "core/support/wording.h"

#include "core/model/lang.h"
#include "core/net/http_client.h"

#include <fmt/format.h>
#include <map>

namespace paydesk {

std::string titleOf(Provider provider) {
    return provider == Provider::Apple    ? Lang::tr("the App Store")
           : provider == Provider::Google ? "Google Play"
                                          : "Stripe";
}

std::string statusInWords(const Record& record) {
    return capitalised(inWords(record.status.value()));
}

std::string explainReason(const std::optional<std::string>& reason) {
    static const std::map<std::string_view, std::string> sentences{
        {"bank_cannot_process", Lang::tr("The bank could not process the payment")},
        {"chargeback", Lang::tr("The bank took the money back")},
        {"check_returned", Lang::tr("The cheque was returned")},
        {"credit_not_processed", Lang::tr("Says a promised refund never came")},
        {"customer_initiated", Lang::tr("The customer reversed the payment")},
        {"debit_not_authorized", Lang::tr("Says the debit was not authorised")},
        {"duplicate", Lang::tr("Says they were charged twice")},
        {"fraudulent", Lang::tr("Says they did not make this payment")},
        {"fulfillment_issue", Lang::tr("Says it did not arrive or work")},
        {"general", Lang::tr("The bank gave no particular reason")},
        {"incorrect_account_details", Lang::tr("The account details were wrong")},
        {"insufficient_funds", Lang::tr("The account had too little money")},
        {"legal", Lang::tr("Asks for a refund on legal grounds")},
        {"noncompliant", Lang::tr("The bank says that card rules were broken")},
        {"other", Lang::tr("Gave no particular reason")},
        {"product_not_received", Lang::tr("Says it never arrived")},
        {"product_unacceptable", Lang::tr("Says it was faulty or not as described")},
        {"subscription_canceled", Lang::tr("Says they had cancelled the subscription")},
        {"unintended_purchase", Lang::tr("Says they bought it by mistake")},
        {"unrecognized", Lang::tr("Does not recognise the payment")},
        {"unsatisfied_with_purchase", Lang::tr("Is not satisfied with the purchase")},
    };
    if (!reason)
        return Lang::tr("No reason was given");
    const auto known = sentences.find(*reason);
    return known != sentences.end() ? known->second : capitalised(inWords(*reason));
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
