#include "app/config/config.h"

#include "app/config/consumers.h"
#include "app/config/providers.h"
#include "app/config/section.h"
#include "core/model/lang.h"

#include <QFile>
#include <QStandardPaths>
#include <QTextStream>
#include <QTimeZone>
#include <QUrl>

namespace paydesk {
namespace {

namespace fs = std::filesystem;

constexpr qint64 largestFile = 1 << 20;

fs::path xdgFolder(QStandardPaths::StandardLocation location) {
    return fs::path(QStandardPaths::writableLocation(location).toStdString()) / "paydesk";
}

toml::table parseFile(const fs::path& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        throw UsageError(
            Lang::tr("cannot read the configuration {}: {}", path.string(), file.errorString().toStdString()));
    if (file.size() > largestFile)
        throw UsageError(Lang::tr("the configuration {} is larger than 1 MiB", path.string()));
    try {
        return toml::parse(QTextStream(file.read(largestFile)).readAll().toStdString());
    } catch (const toml::parse_error& error) {
        throw UsageError(Lang::tr("{}, line {}: {}", path.string(), error.source().begin.line, error.description()));
    }
}

void readListen(const Section& top, Settings& settings) {
    const auto text = top.text("listen");
    if (!text)
        return;
    const QUrl url(QString::fromStdString("//" + *text), QUrl::StrictMode);
    if (url.host().isEmpty() || url.port() < 0 || !url.path().isEmpty())
        top.refuse("listen", Lang::tr("must be an address and a port, such as \"127.0.0.1:8470\""));
    settings.listenHost = url.host().toStdString();
    settings.listenPort = static_cast<std::uint16_t>(url.port());
}

void readDatabase(const Section& top, const fs::path& folder, Settings& settings) {
    const auto text = top.text("database");
    if (!text)
        return;
    const std::string resolved = top.resolve("database", *text);
    try {
        settings.database = DatabaseAddress::parse(resolved, folder);
    } catch (const UsageError& error) {
        top.refuse("database", Lang::tr("is wrong: {}", error.what()));
    }
}

} // namespace

Settings loadSettings(const std::optional<fs::path>& file, Secrets secrets) {
    Settings settings{.database =
                          DatabaseAddress::parse(xdgFolder(QStandardPaths::GenericDataLocation) / "paydesk.db")};
    fs::path path = file.value_or(qEnvironmentVariable("PAYDESK_CONFIG").toStdString());
    if (path.empty()) {
        path = xdgFolder(QStandardPaths::GenericConfigLocation) / "paydesk.toml";
        if (!fs::exists(path))
            return settings;
    }
    const toml::table table = parseFile(path);
    const Section top(table, "", path,
                      {"database", "listen", "timezone", "api_token", "lease_seconds", "message_days", "inbox_days",
                       "reconcile_calls_per_day", "stripe", "apple", "google", "consumers", "checkout"});
    readDatabase(top, path.parent_path(), settings);
    readListen(top, settings);
    settings.timezone = top.text("timezone").value_or("");
    if (!settings.timezone.empty() && !QTimeZone(settings.timezone.c_str()).isValid())
        top.refuse("timezone", Lang::tr("must be an IANA name, such as \"Europe/Warsaw\""));
    settings.leaseLength =
        std::chrono::seconds(top.integer("lease_seconds", 1, 3600).value_or(settings.leaseLength.count()));
    settings.retention = {
        std::chrono::days(top.integer("message_days", 1, 36500).value_or(settings.retention.messages.count())),
        std::chrono::days(top.integer("inbox_days", 1, 36500).value_or(settings.retention.inbox.count()))};
    settings.reconcileCallsPerDay =
        top.integer("reconcile_calls_per_day", 0, 10'000'000).value_or(settings.reconcileCallsPerDay);
    if (secrets == Secrets::OnlyForOwnDatabase && settings.database.isShared())
        return settings;

    settings.apiToken = top.secret("api_token").value_or("");
    settings.providers = readProviderSections(top);
    settings.consumers = readConsumers(top);
    settings.checkout = readCheckout(top);
    return settings;
}

} // namespace paydesk
