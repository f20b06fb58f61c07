#include "app/cli/printing.h"
#include "app/cli/show.h"
#include "app/cli/terminal.h"
#include "core/checkout/saga.h"
#include "core/control/audit.h"
#include "core/health/consumer_health.h"
#include "core/health/lease_health.h"
#include "core/health/status.h"
#include "core/model/lang.h"
#include "core/outbox/dispatches.h"
#include "core/outbox/messages.h"
#include "core/recording/check.h"
#include "core/recording/lists.h"
#include "core/recovery/run.h"
#include "core/support/customers.h"
#include "core/support/disputes.h"

#include <fmt/format.h>

namespace paydesk::cli {
namespace {

const Listing& listingNamed(const std::string& name) {
    static const Listing queue = queueListing();
    const std::array listings{&recordListing(Kind::Payment),
                              &recordListing(Kind::Subscription),
                              &recordListing(Kind::Refund),
                              &recordListing(Kind::Dispute),
                              &deliveryListing(),
                              &outboxListing(),
                              &queue,
                              &conflictListing(),
                              &leaseListing(),
                              &takeoverListing(),
                              &lookupListing(),
                              &runListing(),
                              &sagaListing(),
                              &disputeQueue(Queue::Chargebacks),
                              &disputeQueue(Queue::Inquiries),
                              &unownedListing(Kind::Payment),
                              &unownedListing(Kind::Subscription),
                              &auditListing()};
    std::vector<std::string_view> known;
    for (const Listing* listing : listings) {
        if (listing->name == name)
            return *listing;
        known.push_back(listing->name);
    }
    throw UsageError(Lang::tr("there is no list \"{}\"; choose from {}", name, fmt::join(known, ", ")));
}

Exit list(Invocation& call) {
    const Listing& listing = listingNamed(call.arguments().front());
    ListQuery query = filterOf(call);
    if (isOneOf(listing.name, "chargebacks", "inquiries") && query.sortBy == SortBy::Time)
        query.descending = false;
    printList(call, listing, query, call.count("limit"));
    return Exit::Done;
}

Exit status(Invocation& call) {
    const ServiceStatus found = readStatus(call.database());
    printSummary({{"deliveries_waiting", found.deliveriesWaiting},
                  {"deliveries_failed", found.deliveriesFailed},
                  {"lookups_waiting", found.lookupsWaiting},
                  {"outbox_pending", found.outboxPending},
                  {"outbox_oldest_seconds", found.outboxOldestSeconds},
                  {"dead_letters", found.deadLetters},
                  {"checkouts_stuck", found.checkoutsStuck},
                  {"stale_leases", found.staleLeases}},
                 call.flag("json"));
    return Exit::Done;
}

Exit consumers(Invocation& call) {
    const auto all = readConsumers(call.database());
    if (all.empty())
        complain(Lang::tr(
            "there is no consumer: add a [[consumers]] section to the configuration, and start paydesk serve"));
    for (const ConsumerHealth& health : all) {
        if (call.flag("json"))
            printJson(json::object{{"name", health.name},
                                   {"state", nameOf(health.state)},
                                   {"pending", health.backlog},
                                   {"oldest_seconds", health.oldest / 1s},
                                   {"dead_letters", health.deadLetters},
                                   {"summary", health.sentence}});
        else
            printLine(health.name + ": " + health.sentence);
    }
    return Exit::Done;
}

Exit check(Invocation& call) {
    const CheckResult result = checkDatabase(call.database(), [&](const Violation& violation) {
        if (call.flag("json"))
            printJson(json::object{{"subject", violation.subject}, {"problem", violation.problem}});
        else
            printLine(violation.subject + ' ' + violation.problem);
    });
    printSummary({{"records", result.records}, {"problems", result.violations}}, call.flag("json"));
    return result.violations == 0 ? Exit::Done : Exit::Failed;
}

} // namespace

std::vector<Command> readingCommands() {
    return {
        {"list",
         "KIND",
         Lang::tr(
             "List records, deliveries, messages and more, newest first\n\nKIND is payments, subscriptions, refunds, disputes, deliveries, outbox,\nqueue, conflicts, leases, takeovers, lookups, runs, checkouts, audit,\nunowned-payments or unowned-subscriptions; or chargebacks or inquiries, soonest deadline first."),
         {{"status", "WORD", Lang::tr("Only this status, or for deliveries this verdict")},
          {"provider", "NAME", Lang::tr("Only stripe, apple or google")},
          {"since", "TIME", Lang::tr("Only from this time on")},
          {"until", "TIME", Lang::tr("Only before this time")},
          {"min-amount", "AMOUNT", Lang::tr("At least this, such as 12.50, in any currency")},
          {"max-amount", "AMOUNT", Lang::tr("At most this")},
          deliveryOptions()[0],
          deliveryOptions()[1],
          deliveryOptions()[2],
          {"archived", "", Lang::tr("Include archived records")},
          {"sort", "time|amount", Lang::tr("The order (default: time)")},
          {"ascending", "", Lang::tr("Oldest or smallest first")},
          {"limit", "N", Lang::tr("At most this many rows")},
          {"csv", "", Lang::tr("Print CSV")}},
         list},
        {"show", "PROVIDER ID", Lang::tr("Show one record with its timeline"), {kindOption()}, show},
        {"status", "", Lang::tr("Count what is waiting or stuck"), {}, status},
        {"consumers", "", Lang::tr("Say how each consumer's messages stand"), {}, consumers},
        {"check", "", Lang::tr("Verify every invariant, and each record against its journal"), {}, check},
    };
}

} // namespace paydesk::cli
