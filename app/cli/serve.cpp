#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/http/routes.h"
#include "core/model/lang.h"
#include "core/node/doctor.h"
#include "core/node/workers.h"
#include "core/recording/policy.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <csignal>

namespace paydesk::cli {
namespace {

void allowManyConnections() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 8192));
    setrlimit(RLIMIT_NOFILE, &files);
}

Exit serve(Invocation& call) {
    const Settings& settings = call.settings();
    if (readPolicy(call.database()).isDemo)
        spdlog::warn("this database holds the made-up payments of paydesk demo: name another before real ones arrive");
    allowManyConnections();
    // Blocked before any thread starts, so that only the wait below receives them.
    sigset_t stopSignals;
    sigemptyset(&stopSignals);
    sigaddset(&stopSignals, SIGTERM);
    sigaddset(&stopSignals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stopSignals, nullptr);
    std::ignore = std::signal(SIGPIPE, SIG_IGN);

    const Workers workers(settings);
    std::optional<HttpServer> server;
    Routes routes(settings, workers);
    server.emplace(
        settings.listenHost, settings.listenPort,
        [&](const HttpRequest& request, const HttpServer::Respond& respond) { routes.handle(request, respond); },
        HttpLimits{.bodyBytes = largestWebhookBytes});
    spdlog::info("listening on {}:{}, recording in {}", settings.listenHost, server->port(),
                 settings.database.display());
    if (!routes.takesWebhooks())
        spdlog::warn("no provider is configured, so there is no webhook route: add a section such as [stripe]");

    int received = 0;
    sigwait(&stopSignals, &received);
    spdlog::info("stopping, once the requests in hand are answered");
    server->drain();
    return Exit::Done;
}

Exit doctor(Invocation& call) {
    bool anyProblem = false;
    const auto report = [&](const Finding& finding) {
        anyProblem = anyProblem || finding.level == Finding::Level::Problem;
        if (call.flag("json")) {
            printJson(json::object{{"subject", finding.subject},
                                   {"level", nameOf(finding.level)},
                                   {"text", finding.text},
                                   {"remedy", finding.remedy}});
            return;
        }
        printLine(fmt::format("{:<8} {}: {}", nameOf(finding.level), finding.subject, finding.text));
        print(finding.remedy.empty() ? "" : fmt::format("{:<8} {}\n", "", finding.remedy));
    };
    const Settings& settings = call.settings();
    report({"configuration", Finding::Level::Fine,
            Lang::tr("Every setting is understood, and every secret and key file was read."), ""});
    examine(settings, report);
    return anyProblem ? Exit::Failed : Exit::Done;
}

} // namespace

std::vector<Command> serviceCommands() {
    return {{"serve", "", Lang::tr("Take webhooks, answer the API and run every background worker"), {}, serve},
            {"doctor", "", Lang::tr("Check the configuration, database, consumers and credentials"), {}, doctor}};
}

} // namespace paydesk::cli
