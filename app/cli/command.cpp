#include "app/cli/command.h"

#include "app/cli/terminal.h"
#include "app/config/config.h"
#include "core/base/errors.h"
#include "core/database/schema.h"
#include "core/model/lang.h"
#include "core/recording/detail.h"

#include <fmt/format.h>
#include <thread>

namespace paydesk::cli {

std::vector<std::string> Invocation::arguments() const {
    std::vector<std::string> all;
    for (const QString& argument : parser_.positionalArguments().mid(1))
        all.push_back(argument.toStdString());
    return all;
}

bool Invocation::flag(const char* name) const {
    return parser_.optionNames().contains(name);
}

std::vector<std::string> Invocation::options(const char* name) const {
    std::vector<std::string> all;
    for (const QString& value : flag(name) ? parser_.values(name) : QStringList())
        all.push_back(value.trimmed().toStdString());
    return all;
}

std::optional<std::string> Invocation::option(const char* name) const {
    if (flag(name) && parser_.values(name).size() > 1)
        throw UsageError(Lang::tr("--{} can be given only once", name));
    return flag(name) ? std::optional(parser_.value(name).toStdString()) : std::nullopt;
}

std::optional<std::int64_t> Invocation::count(const char* name) const {
    if (!flag(name))
        return std::nullopt;
    bool isNumber = false;
    const std::int64_t number = parser_.value(name).toLongLong(&isNumber);
    if (!isNumber || number < 0)
        throw UsageError(Lang::tr("--{} takes a whole number, zero or more", name));
    return number;
}

std::optional<Instant> Invocation::time(const char* name) {
    if (!flag(name))
        return std::nullopt;
    QDateTime time = QDateTime::fromString(parser_.value(name).trimmed(), Qt::ISODateWithMs);
    if (time.timeSpec() == Qt::LocalTime)
        time.setTimeZone(zone());
    if (!time.isValid())
        throw UsageError(
            Lang::tr("--{} takes a time such as 2027-01-31, \"2027-01-31 14:00\" or 2027-01-31T14:00:00Z", name));
    return Instant(std::chrono::milliseconds(time.toMSecsSinceEpoch()));
}

const Settings& Invocation::settings() {
    if (!settings_)
        settings_ = loadSettings(option("config"));
    return *settings_;
}

const QTimeZone& Invocation::zone() {
    if (!zone_)
        zone_ = settings().timezone.empty() ? QTimeZone::systemTimeZone() : QTimeZone(settings().timezone.c_str());
    return *zone_;
}

Connection& Invocation::database() {
    if (!database_)
        migrate(database_.emplace(settings().database));
    return *database_;
}

RecordKey Invocation::record() {
    const auto given = arguments();
    const Provider provider = providerNamed(given.at(0));
    const auto kind = option("kind");
    if (kind && !fromName<Kind>(*kind))
        throw UsageError(Lang::tr("--kind takes payment, subscription, refund or dispute"));
    for (const RecordKey& key : findKeys(database(), provider, given.at(1))) {
        if (!kind || nameOf(key.kind) == *kind)
            return key;
    }
    throw InputError(kind ? Lang::tr("there is no {} {} with the id {}", given[0], inWords(*kind), given[1])
                          : Lang::tr("there is no {} record with the id {}", given[0], given[1]));
}

Role Invocation::role() {
    return currentLogin(database()).role;
}

RequestOutcome Invocation::submit(const Request& request) {
    if (role() == Role::Support)
        throw std::runtime_error(Lang::tr("this login has the support role, and only an operator may do that"));
    const std::int64_t id = fileRequest(database(), request);
    if (role() == Role::Service)
        carryOutRequests(database());
    for (int waited = 0; waited < 100; ++waited, std::this_thread::sleep_for(100ms)) {
        if (const auto outcome = outcomeOf(database(), id))
            return *outcome;
    }
    throw std::runtime_error(Lang::tr("no worker has taken the request; it stays filed until \"paydesk serve\" runs"));
}

Provider providerNamed(const std::string& name) {
    const auto provider = fromName<Provider>(name);
    if (!provider)
        throw UsageError(
            Lang::tr("there is no provider \"{}\"; choose from {}", name, fmt::join(namesOf(Provider{}), ", ")));
    return *provider;
}

Option kindOption() {
    return {"kind", "KIND", Lang::tr("payment, subscription, refund or dispute, where one id names several")};
}

Option reasonOption() {
    return {"reason", "TEXT", Lang::tr("Why, for the audit trail; every change needs one")};
}

Exit submitAndPrint(Invocation& call, Request request) {
    request.reason = call.option("reason").value_or("");
    const RequestOutcome outcome = call.submit(request);
    printSummary({{"done", outcome.done}, {"outcome", outcome.text}}, call.flag("json"));
    return outcome.done ? Exit::Done : Exit::Failed;
}

} // namespace paydesk::cli
