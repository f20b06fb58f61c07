#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "app/config/language.h"
#include "core/base/errors.h"
#include "core/model/lang.h"

#include <QCoreApplication>
#include <algorithm>
#include <csignal>
#include <spdlog/cfg/helpers.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>

namespace paydesk::cli {
namespace {

std::array<Option, 4> globalOptions() {
    return {Option{"config", "FILE",
                   Lang::tr("The configuration (default: $PAYDESK_CONFIG, else ~/.config/paydesk/paydesk.toml)")},
            Option{"json", "", Lang::tr("Print one JSON object a line")},
            Option{"help", "", Lang::tr("Explain Paydesk, or one command")},
            Option{"version", "", Lang::tr("Print the version")}};
}

std::vector<Command> allCommands() {
    std::vector<Command> all;
    for (const auto& group : {serviceCommands(), readingCommands(), supportCommands(), loadingCommands(),
                              repairingCommands(), refundingCommands(), operatingCommands()})
        all.insert(all.end(), group.begin(), group.end());
    return all;
}

void addOptions(QCommandLineParser& parser, std::span<const Option> options) {
    for (const Option& option : options)
        parser.addOption({std::string_view(option.name) == "help" ? QStringList{"help", "h"} : QStringList{option.name},
                          QString(), option.value});
}

void printOptions(std::span<const Option> options) {
    for (const Option& option : options)
        print(fmt::format("  {:<21}  {}\n", fmt::format("--{} {}", option.name, option.value), option.help));
}

void printHelp(const std::vector<Command>& commands) {
    print(Lang::tr(
        "Usage: paydesk [--config FILE] COMMAND\n\nKeeps your own record of payments, subscriptions, refunds and disputes.\n\nCommands:\n"));
    for (const Command& command : commands)
        print(fmt::format("  {:<32}{}\n", fmt::format("{} {}", command.name, command.arguments),
                          command.summary.substr(0, command.summary.find('\n'))));
    print(Lang::tr("\nOptions:\n"));
    printOptions(globalOptions());
    print(Lang::tr("\nExit status: 0 done, 1 failed or partly failed, 2 wrong usage or configuration.\n"));
}

void printHelp(const Command& command) {
    print(Lang::tr("Usage: paydesk {} {}\n\n{}\n\nOptions:\n", command.name, command.arguments, command.summary));
    printOptions(command.options);
    const auto global = globalOptions();
    printOptions(std::span(global).first(2));
}

void checkArgumentCount(const Command& command, qsizetype given) {
    const qsizetype words = QString::fromUtf8(command.arguments).split(' ', Qt::SkipEmptyParts).size();
    const qsizetype least = command.arguments.ends_with(']') ? words - 1 : words;
    if (given < least || (given > words && !command.arguments.ends_with("...")))
        throw UsageError(Lang::tr("usage: paydesk {} {}", command.name, command.arguments));
}

Exit run(const QStringList& arguments) {
    const std::vector<Command> commands = allCommands();
    QCommandLineParser parser;
    addOptions(parser, globalOptions());
    // The first pass only finds the command, whose own options are not known yet.
    parser.parse(arguments);
    const std::string name = parser.positionalArguments().value(0).toStdString();
    if (parser.isSet("version")) {
        print("paydesk " PAYDESK_VERSION "\n");
        return Exit::Done;
    }
    if (name == "help" && parser.positionalArguments().size() == 2)
        return run({arguments.front(), parser.positionalArguments().back(), "--help"});
    if (name.empty() || name == "help") {
        printHelp(commands);
        return name.empty() && !parser.isSet("help") ? Exit::Usage : Exit::Done;
    }
    const auto command = std::ranges::find(commands, name, &Command::name);
    if (command == commands.end())
        throw UsageError(Lang::tr("there is no command \"{}\"; see paydesk --help", name));
    if (parser.isSet("help")) {
        printHelp(*command);
        return Exit::Done;
    }
    addOptions(parser, command->options);
    if (!parser.parse(arguments))
        throw UsageError(Lang::tr("{} See paydesk {} --help", parser.errorText().toStdString(), name));
    checkArgumentCount(*command, parser.positionalArguments().size() - 1);
    Invocation invocation(parser);
    return command->run(invocation);
}

} // namespace
} // namespace paydesk::cli

int main(int argc, char** argv) {
    using namespace paydesk;
    // Whatever this program writes is about other people's money.
    umask(077);
    // A file that may grow no further is then an error with a message, like a full disk.
    std::ignore = std::signal(SIGXFSZ, SIG_IGN);
    const QString language = preferredLanguage();
    // Qt complains of any locale that is not UTF-8, and then uses UTF-8 anyway.
    qputenv("LC_ALL", "C.UTF-8");
    const QCoreApplication application(argc, argv);
    installTranslation(language);
    try {
        spdlog::set_default_logger(spdlog::stderr_logger_mt("paydesk"));
        spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
        spdlog::cfg::helpers::load_levels(qgetenv("PAYDESK_LOG").toStdString());
        const cli::Exit exit = cli::run(QCoreApplication::arguments());
        cli::finishPrinting();
        return static_cast<int>(exit);
    } catch (const UsageError& error) {
        cli::complain(error.what());
        return static_cast<int>(cli::Exit::Usage);
    } catch (const DatabaseError& error) {
        cli::complain(Lang::tr("database: {}", error.what()));
    } catch (const std::exception& error) {
        cli::complain(error.what());
    }
    return static_cast<int>(cli::Exit::Failed);
}
