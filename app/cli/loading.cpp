#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/database/transfer.h"
#include "core/demo/fill.h"
#include "core/model/lang.h"
#include "core/node/workers.h"
#include "core/providers/provider_api.h"
#include "core/recording/importer.h"

#include <fmt/format.h>

namespace paydesk::cli {
namespace {

Exit import(Invocation& call) {
    publishPolicy(call.database(), call.settings());
    if (call.flag("announce"))
        registerConsumers(call.database(), call.settings().consumers);
    ProgressLine line;
    const ImportProgress result = importFiles(
        call.database(), call.arguments(),
        {
            .announce = call.flag("announce"),
            .onProgress =
                [&](const ImportProgress& progress) {
                    line.show(Lang::tr("{} entries{}", progress.entries,
                                       progress.bytesInAll > 0
                                           ? fmt::format(", {}%", progress.bytesRead * 100 / progress.bytesInAll)
                                           : ""));
                    return true;
                },
            .onRemark =
                [&](const ImportRemark& remark) {
                    line.clear();
                    complain(fmt::format("{}{}: {}", remark.file,
                                         remark.line > 0 ? fmt::format(":{}", remark.line) : "",
                                         remark.isError ? remark.text : Lang::tr("note: {}", remark.text)));
                },
            .canLookUp = providersWithCredentials(call.settings().providers),
        });
    line.clear();
    json::object summary{{"entries", result.entries}, {"unreadable", result.unreadable}};
    for (const Verdict verdict : {Verdict::Applied, Verdict::Unchanged, Verdict::Stale, Verdict::Duplicate,
                                  Verdict::Informational, Verdict::Waiting})
        summary[nameOf(verdict)] = result.verdicts.contains(verdict) ? result.verdicts.at(verdict) : 0;
    printSummary(summary, call.flag("json"));
    return result.unreadable > 0 ? Exit::Failed : Exit::Done;
}

Exit fillDemo(Invocation& call) {
    const std::int64_t payments = call.count("payments").value_or(2000);
    const auto seed = static_cast<std::uint64_t>(call.count("seed").value_or(1));
    if (payments > 1'000'000'000)
        throw UsageError(Lang::tr("--payments takes at most 1000000000"));
    ProgressLine line;
    const demo::FillResult result = demo::fill(call.database(), payments, seed, [&](const demo::FillResult& progress) {
        line.show(Lang::tr("{} of {} payments", progress.payments, payments));
    });
    line.clear();
    printSummary({{"payments", result.payments}, {"deliveries", result.deliveries}}, call.flag("json"));
    return Exit::Done;
}

Exit backup(Invocation& call) {
    const std::string file = call.arguments().front();
    backUp(call.database(), file);
    printSummary({{"file", file}, {"bytes", std::filesystem::file_size(file)}}, call.flag("json"));
    return Exit::Done;
}

Exit copy(Invocation& call) {
    const auto url = call.option("to");
    if (!url)
        throw UsageError(Lang::tr("usage: paydesk copy --to URL"));
    Connection target(
        DatabaseAddress::parse(url->starts_with("env:") ? qgetenv(url->substr(4).c_str()).toStdString() : *url));
    json::object summary;
    for (const auto& [table, rows] : copyDatabase(call.database(), target))
        summary[table] = rows;
    printSummary(summary, call.flag("json"));
    return Exit::Done;
}

} // namespace

std::vector<Command> loadingCommands() {
    return {
        {"import",
         "FILE...",
         Lang::tr(
             "Record provider JSON from files\n\nA file holds events, bare objects, arrays, Stripe lists or JSON Lines. \"-\" is standard input."),
         {{"announce", "", Lang::tr("Also write outbox messages, on which consumers may ship goods")}},
         import},
        {"demo",
         "",
         Lang::tr("Fill an empty database with a made-up shop"),
         {{"payments", "N", Lang::tr("How many payments (default: 2000)")},
          {"seed", "S", Lang::tr("Which shop (default: 1)")}},
         fillDemo},
        {"backup", "FILE", Lang::tr("Copy the SQLite database, which may be in use, to a new file"), {}, backup},
        {"copy",
         "",
         Lang::tr(
             "Copy the SQLite database to an empty one on a server\n\nStop \"paydesk serve\" first: what arrives during the copy is left behind."),
         {{"to", "URL", Lang::tr("postgresql://... or mysql://..., or env:NAME")}},
         copy},
    };
}

} // namespace paydesk::cli
