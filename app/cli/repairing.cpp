#include "app/cli/command.h"
#include "app/cli/printing.h"
#include "app/cli/terminal.h"
#include "core/control/requests.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/node/workers.h"
#include "core/recording/lists.h"
#include "core/recovery/run_worker.h"

#include <algorithm>
#include <iostream>
#include <thread>
#include <unistd.h>

namespace paydesk::cli {
namespace {

Option trialOption() {
    return {"trial", "N", Lang::tr("Pause after the first N changes")};
}

RunSpec specOf(Invocation& call, RunKind kind) {
    RunSpec spec{
        .kind = kind, .ids = call.options("id"), .filter = filterOf(call), .consumer = call.option("consumer")};
    spec.filter.withArchived = true;
    if (call.flag("announce"))
        spec.announce = true;
    if (const auto name = call.option("kind")) {
        spec.recordKind = fromName<Kind>(*name);
        if (!spec.recordKind || statusesOf(*spec.recordKind).empty())
            throw UsageError(Lang::tr("--kind takes payment, subscription, refund or dispute"));
    }
    spec.itemsPerSecond = std::max<std::int64_t>(call.count("rate").value_or(spec.itemsPerSecond), 1);
    const ListQuery& filter = spec.filter;
    const bool isNarrowed =
        !spec.ids.empty() || filter.since || filter.until || filter.status || !filter.matching.empty();
    if (call.flag("all") ? isNarrowed : !isNarrowed && (kind == RunKind::Backfill || !filter.provider))
        throw UsageError(Lang::tr("choose with --id, --since, --until or another filter, or else say --all"));
    const bool takesWindow = isOneOf(kind, RunKind::Replay, RunKind::Redeliver);
    if (!spec.ids.empty() && (filter.status || !filter.matching.empty() || spec.recordKind ||
                              (!takesWindow && (filter.since || filter.until))))
        throw UsageError(Lang::tr("--id names just what to take, and cannot be combined with that filter"));
    const auto hasStatus = [&](const Listing& listing) {
        return std::ranges::count(listing.statuses, *filter.status) > 0;
    };
    if (filter.status &&
        !(kind == RunKind::Replay ? hasStatus(deliveryListing())
                                  : hasStatus(recordListing(spec.recordKind.value_or(Kind::Payment))) ||
                                        hasStatus(recordListing(spec.recordKind.value_or(Kind::Subscription)))))
        throw UsageError(Lang::tr("there is no such status as \"{}\" here", *filter.status));
    if (!filter.provider && (!spec.ids.empty() || kind == RunKind::Backfill))
        throw UsageError(Lang::tr("--provider is needed: stripe, apple or google"));
    if (kind == RunKind::Backfill && !call.flag("all") && !filter.since)
        throw UsageError(Lang::tr("a backfill needs --since, or --all for a first load"));
    return spec;
}

std::int64_t steer(Invocation& call, Action action, std::int64_t run, const RunSpec* spec = nullptr) {
    const std::string reason = call.option("reason").value_or("");
    const RequestOutcome outcome = call.submit(
        spec != nullptr ? previewRequest(*spec) : runRequest(action, run, reason, call.count("trial").value_or(0)));
    if (!outcome.done)
        throw std::runtime_error(outcome.text);
    return spec != nullptr ? outcome.run : run;
}

/// Until the run needs no worker. With the service's login, this process is one.
Run follow(Invocation& call, std::int64_t id) {
    Connection& database = call.database();
    const Settings& settings = call.settings();
    LeaseKeeper leases(settings.database, settings.leaseLength);
    std::optional<RunWorker> worker;
    if (call.role() == Role::Service) {
        publishPolicy(database, settings);
        worker.emplace(database, settings.providers, &leases,
                       RecorderOptions{providersWithCredentials(settings.providers)}, id);
    }
    ProgressLine line;
    while (true) {
        Run run = loadRun(database, id).value();
        if (!run.needsWorker()) {
            line.clear();
            return run;
        }
        const RunCounts& counts = run.counts();
        line.show(harmless(Lang::tr(
            "Run {} is {}: {} of {}. {}", id, inWords(run.status), counts.matched - counts.remaining,
            run.isPreviewed ? std::to_string(counts.matched) : "?",
            worker || hasWorker(database, id) ? run.note
                                              : Lang::tr("No worker has taken it: is paydesk serve running?"))));
        std::this_thread::sleep_for(worker ? worker->step({}) : 200ms);
    }
}

json::object summaryOf(const Run& run, const QTimeZone& zone) {
    const Forecast& forecast = run.forecast;
    json::object summary{{"run", run.id}, {"kind", nameOf(run.spec.kind)}, {"status", nameOf(run.status)}};
    json::array money;
    for (const MoneyMoved& moved : forecast.money)
        money.push_back(json::object{{"currency", moved.currency.code()},
                                     {"live", moved.live},
                                     {"captured", moved.captured},
                                     {"refunded", moved.refunded},
                                     {"disputed", moved.disputed}});
    json::object messages;
    for (const MessageCount& counted : forecast.messages)
        messages[counted.type] = counted.count;
    json::array notes;
    for (const std::string& limit : forecast.limits)
        notes.emplace_back(formatSentence(limit, zone));
    if (!run.note.empty())
        notes.emplace_back(run.note);
    const RunCounts& counts = run.counts();
    summary.insert({{"money", money},
                    {"gain_access", forecast.gainAccess},
                    {"lose_access", forecast.loseAccess},
                    {"messages", messages},
                    {"provider_calls", forecast.providerCalls},
                    {"seconds_to_apply", (run.timeToApply() + 999ms) / 1s},
                    {"notes", notes},
                    {"matched", counts.matched},
                    {"changed", counts.changed},
                    {"unchanged", counts.unchanged},
                    {"skipped", counts.skipped},
                    {"failed", counts.failed},
                    {"remaining", counts.remaining},
                    {"conflicts", counts.conflicts}});
    return summary;
}

void printForPeople(const Run& run, const QTimeZone& zone) {
    const Forecast& forecast = run.forecast;

    printLine(Lang::tr("Run {}, {} of {}: {}. {}", run.id, inWords(run.spec.kind),
                       formatSentence(run.spec.describe(), zone), inWords(run.status), run.note));
    for (const std::string& limit : forecast.limits)
        printLine(formatSentence(limit, zone));
    for (const MoneyMoved& moved : forecast.money)
        printLine(Lang::tr("{} as previewed: {} captured, {} refunded, {} disputed",
                           moved.live ? Lang::tr("Live money") : Lang::tr("Test money"),
                           formatMoney({moved.captured, moved.currency}), formatMoney({moved.refunded, moved.currency}),
                           formatMoney({moved.disputed, moved.currency})));
    if (forecast.gainAccess + forecast.loseAccess > 0)
        printLine(Lang::tr("Access as previewed: {} gain it, {} lose it", forecast.gainAccess, forecast.loseAccess));
    for (const MessageCount& counted : forecast.messages)
        printLine(Lang::tr("Messages as previewed: {} {}", counted.count, counted.type));
    if (run.status == RunStatus::Previewed && forecast.writes > 0)
        printLine(Lang::tr(
            "Nothing has changed yet. It took {} calls to providers, and applying takes about {} s: paydesk run apply {} --reason TEXT",
            forecast.providerCalls, (run.timeToApply() + 999ms) / 1s, run.id));
    const RunCounts& counts = run.counts();
    if (counts.conflicts > 0)
        printLine(Lang::tr("{} had changed since the preview and were skipped: paydesk run again {}", counts.conflicts,
                           run.id));
    printLine(Lang::tr("matched {}, changed {}, unchanged {}, skipped {}, failed {}{}", counts.matched, counts.changed,
                       counts.unchanged, counts.skipped, counts.failed,
                       counts.remaining > 0 ? Lang::tr(", remaining {}", counts.remaining) : ""));
}

Exit report(Invocation& call, const Run& run) {
    constexpr std::int64_t mostForPeople = 40;
    const bool isCut = run.items > mostForPeople && !call.flag("json") && !call.flag("csv");
    if (run.items > 0 || call.flag("csv"))
        printList(call, runItemListing(run.id), {.descending = false},
                  isCut ? std::optional(mostForPeople) : std::nullopt);
    if (isCut)
        print(Lang::tr("... and {} more: paydesk run report {} --csv\n", run.items - mostForPeople, run.id));
    if (call.flag("json"))
        printJson(summaryOf(run, QTimeZone::utc()));
    else if (!call.flag("csv"))
        printForPeople(run, call.zone());
    return run.counts().failed > 0 || run.wasStopped || run.status == RunStatus::Failed ? Exit::Failed : Exit::Done;
}

/// A script has said all that it means to; a person is asked.
void confirmCount(Invocation& call, const Run& run) {
    if (!run.needsTypedCount() || run.status != RunStatus::Previewed || isatty(STDIN_FILENO) == 0 || call.flag("json"))
        return;
    printForPeople(run, call.zone());
    finishPrinting();
    complain(Lang::tr("this run is large or takes access away. Type the number that it will change, to go on:"));
    if (std::int64_t typed = -1; !(std::cin >> typed) || typed != run.forecast.counts.changed)
        throw std::runtime_error(Lang::tr("that is not the number, so run {} stays a preview", run.id));
}

Exit start(Invocation& call, const RunSpec& spec) {
    if (call.flag("trial") && !call.flag("apply"))
        throw UsageError(Lang::tr("--trial goes with --apply"));
    if (call.flag("apply") && call.option("reason").value_or("").empty())
        throw UsageError(Lang::tr("--apply needs --reason TEXT"));
    Run run = follow(call, steer(call, Action::PreviewRun, 0, &spec));
    if (call.flag("apply") && run.status == RunStatus::Previewed) {
        confirmCount(call, run);
        run = follow(call, steer(call, Action::ApplyRun, run.id));
    }
    return report(call, run);
}

template <RunKind kind> Exit repair(Invocation& call) {
    return start(call, specOf(call, kind));
}

Exit steerRun(Invocation& call) {
    const std::map<std::string, Action> actions{{"apply", Action::ApplyRun},
                                                {"pause", Action::PauseRun},
                                                {"resume", Action::ResumeRun},
                                                {"cancel", Action::CancelRun}};
    const std::string verb = call.arguments().at(0);
    if (!actions.contains(verb) && !isOneOf(verb, "report", "again"))
        throw UsageError(Lang::tr("the verb is report, apply, pause, resume, cancel or again"));
    const auto run = loadRun(call.database(), QByteArray::fromStdString(call.arguments().at(1)).toLongLong());
    if (!run)
        throw InputError(Lang::tr("there is no run {}; see paydesk list runs", call.arguments().at(1)));
    if (verb == "apply")
        confirmCount(call, *run);
    if (verb == "again")
        return start(call, {.kind = run->spec.kind, .conflictsOf = run->id});
    return report(call, verb == "report" ? *run : follow(call, steer(call, actions.at(verb), run->id)));
}

std::vector<Option> optionsWith(std::initializer_list<Option> own) {
    std::vector<Option> options{{"provider", "NAME", Lang::tr("stripe, apple or google")},
                                {"since", "TIME", Lang::tr("From this time on")},
                                {"until", "TIME", Lang::tr("Before this time")},
                                {"all", "", Lang::tr("Everything")}};
    options.insert(options.end(), own);
    options.insert(options.end(), {{"apply", "", Lang::tr("Carry it out. Without this it is only previewed")},
                                   reasonOption(),
                                   trialOption(),
                                   {"rate", "N", Lang::tr("At most so many items a second (default: 1000)")}});
    return options;
}

} // namespace

std::vector<Command> repairingCommands() {
    const Option id{"id", "ID", Lang::tr("A record's id; may be repeated")};
    const Option status{"status", "WORD", Lang::tr("Only records of this status")};
    const Option kind{"kind", "KIND", Lang::tr("Only payment, subscription, refund or dispute")};
    return {
        {"replay", "", Lang::tr("Parse stored deliveries again"),
         optionsWith({{"id", "ID", Lang::tr("A record's or an event's id; may be repeated")},
                      {"status", "VERDICT", Lang::tr("Only this verdict, such as failed")},
                      deliveryOptions()[0],
                      deliveryOptions()[1],
                      deliveryOptions()[2],
                      {"announce", "", Lang::tr("Write messages for imported ones too")}}),
         repair<RunKind::Replay>},
        {"resync", "", Lang::tr("Fetch records' present state from their provider"),
         optionsWith({{"id", "ID", Lang::tr("An id, even one not known here; may be repeated")}, status, kind}),
         repair<RunKind::Resync>},
        {"backfill", "", Lang::tr("Fetch a provider's events of a window of time, or with --all load an account"),
         optionsWith({{"announce", "", Lang::tr("Write messages for a first load too")}}), repair<RunKind::Backfill>},
        {"rebuild", "", Lang::tr("Work records out afresh from their journal"),
         optionsWith({id, status, kind, {"announce", "", Lang::tr("Write record.corrected")}}),
         repair<RunKind::Rebuild>},
        {"redeliver", "", Lang::tr("Send outbox messages again, with the same ids"),
         optionsWith({{"id", "ID", Lang::tr("A record's or a message's id; may be repeated")},
                      {"consumer", "NAME", Lang::tr("Only to this one, even if it never had them")}}),
         repair<RunKind::Redeliver>},
        {"run",
         "VERB ID",
         Lang::tr(
             "Report on a repair, or apply, pause, resume or cancel it\n\nVERB is report, apply, pause, resume, cancel, or again to preview its conflicts anew."),
         {reasonOption(),
          trialOption(),
          {"apply", "", Lang::tr("With again: carry it out")},
          {"csv", "", Lang::tr("Print the items as CSV")}},
         steerRun},
    };
}

} // namespace paydesk::cli
