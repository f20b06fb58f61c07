#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/errors.h"
#include "core/checkout/refunds.h"
#include "core/checkout/saga_worker.h"
#include "core/model/lang.h"

#include <thread>

namespace paydesk::cli {
namespace {

/// Until Stripe has answered, or for half a minute. With the service's login, this process is a worker.
Saga follow(Invocation& call, std::int64_t number) {
    const Settings& settings = call.settings();
    LeaseKeeper leases(settings.database, settings.leaseLength);
    std::optional<checkout::SagaWorker> worker;
    if (call.role() == Role::Service)
        worker.emplace(call.database(), checkout::SagaContext{settings.providers.stripe.value(),
                                                              settings.checkout,
                                                              &leases,
                                                              {providersWithCredentials(settings.providers)}});
    for (const Instant until = systemNow() + 30s;;) {
        Saga saga = loadSaga(call.database(), number).value();
        if (saga.status != SagaStatus::Running || saga.refund || systemNow() > until)
            return saga;
        if (!worker || !worker->advance(saga.id))
            std::this_thread::sleep_for(100ms);
    }
}

Exit refund(Invocation& call) {
    RefundOffer offer = offerRefund(call.database(), call.record());
    if (!offer.left)
        throw InputError(offer.hindrance);
    const auto typed = call.option("amount");
    const Money amount{typed ? parseRefundAmount(*typed, *offer.left) : offer.left->minor, offer.left->currency};
    const auto shown = [&](Money money) {
        return call.flag("json") ? json::value(money.minor) : json::value(formatNumber(money));
    };
    for (const std::string& warning : offer.warnings)
        complain(warning);
    if (!call.flag("apply")) {
        printSummary({{"amount", shown(amount)},
                      {"left_to_refund", shown(*offer.left)},
                      {"currency", amount.currency.code()},
                      {"version", offer.payment.version}},
                     call.flag("json"));
        complain(Lang::tr("nothing was refunded; add --apply --if-version {} --reason TEXT", offer.payment.version));
        return Exit::Done;
    }
    // All that is left can be refunded only once, but the same part again and again.
    if (typed && !call.flag("if-version"))
        throw UsageError(Lang::tr("a part needs --if-version {}, so that running this again does not refund it again",
                                  offer.payment.version));
    if (call.role() == Role::Service && !providersWithCredentials(call.settings().providers).contains(Provider::Stripe))
        throw UsageError(Lang::tr("a refund needs api_key in the [stripe] section"));
    offer.payment.version = call.count("if-version").value_or(offer.payment.version);
    const RequestOutcome outcome =
        call.submit(refundRequest(offer.payment, amount.minor, call.option("reason").value_or("")));
    if (!outcome.done)
        throw std::runtime_error(outcome.text);
    const Saga saga = follow(call, outcome.run);
    printSummary({{"id", saga.id},
                  {"status", nameOf(saga.status)},
                  {"refund", saga.refund ? json::value(*saga.refund) : json::value()},
                  {"note", saga.note}},
                 call.flag("json"));
    return saga.refund ? Exit::Done : Exit::Failed;
}

Exit retry(Invocation& call) {
    return submitAndPrint(call, retrySagaRequest(call.arguments().front(), {}));
}

} // namespace

std::vector<Command> refundingCommands() {
    return {
        {"refund",
         "PROVIDER ID",
         Lang::tr("Refund a Stripe payment\n\nWithout --apply it only shows what it would do."),
         {{"amount", "AMOUNT", Lang::tr("Such as 12.50 (default: all that is left)")},
          {"apply", "", Lang::tr("Refund")},
          {"if-version", "N", Lang::tr("Only if the payment is still at this version (required for a part)")},
          reasonOption()},
         refund},
        {"retry-checkout",
         "ID",
         Lang::tr("Try a stuck checkout or refund again; \"all\" tries each"),
         {reasonOption()},
         retry},
    };
}

} // namespace paydesk::cli
