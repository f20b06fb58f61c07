#pragma once

#include "core/control/requests.h"
#include "core/control/roles.h"
#include "core/database/connection.h"
#include "core/model/record.h"
#include "core/node/settings.h"

#include <QCommandLineParser>
#include <QTimeZone>

namespace paydesk::cli {

enum class Exit : std::uint8_t { Done = 0, Failed = 1, Usage = 2 };

/// One run of a command: its arguments, and the configuration and database once it asks for them.
class Invocation {
public:
    explicit Invocation(const QCommandLineParser& parser) : parser_(parser) {}

    /// Those after the command's name.
    std::vector<std::string> arguments() const;
    bool flag(const char* name) const;
    std::vector<std::string> options(const char* name) const;
    std::optional<std::string> option(const char* name) const;
    std::optional<std::int64_t> count(const char* name) const;
    /// RFC 3339, or a date or date and time in the configured zone.
    std::optional<Instant> time(const char* name);

    const Settings& settings();
    const QTimeZone& zone();
    /// Connected, with the schema current.
    Connection& database();

    /// The listed record that the first two arguments and `--kind` name. Throws `InputError` if there is none.
    RecordKey record();

    Role role();
    /// Files the request and waits for its outcome. With the service's login it carries it out itself.
    RequestOutcome submit(const Request& request);

private:
    const QCommandLineParser& parser_;
    std::optional<Settings> settings_;
    std::optional<QTimeZone> zone_;
    std::optional<Connection> database_;
};

struct Option {
    const char* name;
    const char* value; ///< What its value is called; empty for a flag.
    std::string help;
};

struct Command {
    std::string_view name;
    std::string_view arguments; ///< One word each; the last may end in "...", or be in brackets.
    std::string summary;
    std::vector<Option> options;
    Exit (*run)(Invocation&);
};

Provider providerNamed(const std::string& name);

Option kindOption();
Option reasonOption();

/// Submits it with `--reason`, and prints its outcome.
Exit submitAndPrint(Invocation& call, Request request);

std::vector<Command> serviceCommands();
std::vector<Command> readingCommands();
std::vector<Command> supportCommands();
std::vector<Command> refundingCommands();
std::vector<Command> loadingCommands();
std::vector<Command> operatingCommands();
std::vector<Command> repairingCommands();

} // namespace paydesk::cli
