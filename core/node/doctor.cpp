#include "core/node/doctor.h"

#include "core/control/roles.h"
#include "core/database/schema.h"
#include "core/health/consumer_health.h"
#include "core/health/overview.h"
#include "core/health/status.h"
#include "core/model/lang.h"
#include "core/providers/google/push.h"
#include "core/providers/provider_api.h"
#include "core/recording/policy.h"

#include <QTcpSocket>
#include <QUrl>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

using enum Finding::Level;
using Report = std::function<void(const Finding&)>;

void examineContents(Connection& database, const Report& report) {
    const Login login = currentLogin(database);
    report({"database", login.role == Role::Service ? Fine : Warning,
            Lang::tr("{} answers; {} has the {} role.", database.address().display(), login.name, inWords(login.role)),
            login.role == Role::Service
                ? ""
                : Lang::tr("That is enough for a console, but paydesk serve needs the login that owns the tables.")});
    if (readPolicy(database).isDemo)
        report({"database", Warning, Lang::tr("It holds the made-up payments of paydesk demo."),
                Lang::tr("Name another in \"database\" before real ones arrive.")});
    const ServiceStatus status = readStatus(database);
    if (status.deliveriesFailed > 0)
        report({"deliveries", Warning, Lang::tr("{} could not be recorded.", status.deliveriesFailed),
                Lang::tr("paydesk list deliveries --status failed --json says why.")});
    for (const ProviderHealth& provider : readProviders(database)) {
        if (provider.rejectedLastHour > 0)
            report({std::string(nameOf(provider.provider)), provider.acceptedLastHour > 0 ? Warning : Problem,
                    Lang::tr("{} webhooks were rejected in the last hour.", provider.rejectedLastHour),
                    Lang::tr("paydesk list deliveries --status rejected --json says why.")});
    }
    for (const ConsumerHealth& consumer : readConsumers(database)) {
        if (!isOneOf(consumer.state, ConsumerState::Idle, ConsumerState::Draining))
            report({Lang::tr("consumer {}", consumer.name),
                    consumer.state == ConsumerState::Failing ? Problem : Warning, consumer.sentence,
                    Lang::tr("paydesk list queue shows what waits, and each message's last error.")});
    }
}

void examineDatabase(const DatabaseAddress& address, const Report& report) {
    if (!address.isShared() && !std::filesystem::exists(address.name)) {
        report({"database", Fine, Lang::tr("{} will be created on first use.", address.name), ""});
        return;
    }
    try {
        Connection database(address);
        requireCurrentSchema(database);
        examineContents(database, report);
    } catch (const DatabaseError& error) {
        const bool isSchema = error.trouble() == Trouble::Schema;
        report({"database", isSchema ? Warning : Problem, fmt::format("{}: {}.", address.display(), error.what()),
                isSchema ? ""
                : error.trouble() == Trouble::Denied
                    ? Lang::tr("Check the user and password in \"database\", and that paydesk grant was run for it.")
                    : Lang::tr("Check that the server runs, and the address and TLS options in \"database\".")});
    }
}

void examineConsumer(const ConsumerSettings& consumer, const Report& report) {
    const QUrl url(QString::fromStdString(consumer.url));
    const std::map<QString, int> ports{{"http", 80}, {"https", 443}, {"amqp", 5672}, {"amqps", 5671}};
    const int port = url.port(ports.at(url.scheme()));
    QTcpSocket socket;
    socket.connectToHost(url.host(), static_cast<quint16>(port));
    const std::string place = fmt::format("{}:{}", url.host().toStdString(), port);
    if (socket.waitForConnected(5000))
        report({Lang::tr("consumer {}", consumer.name), Fine, Lang::tr("{} takes connections.", place), ""});
    else
        report({Lang::tr("consumer {}", consumer.name), Problem,
                fmt::format("{}: {}.", place, socket.errorString().toStdString()),
                Lang::tr("Start it, or correct its url. Its messages are kept meanwhile.")});
}

void tryCall(Provider provider, std::string_view success, const std::function<void()>& call, const Report& report) {
    const std::array keyRemedies{
        Lang::tr(
            "Check stripe.api_key. A restricted key must read payment intents, charges, refunds, disputes, subscriptions and invoices."),
        Lang::tr("Check apple.key_id, issuer_id, bundle_id and private_key_file. It must be an In-App Purchase key."),
        Lang::tr(
            "Check google.service_account_file and package_name, and in the Play Console let that account view financial data.")};
    const std::string subject(nameOf(provider));
    try {
        call();
        report({subject, Fine, std::string(success), ""});
    } catch (const ApiError& error) {
        report({subject, Problem, fmt::format("{}.", error.what()),
                error.trouble() == ApiTrouble::Outage
                    ? Lang::tr("Check the network and the provider's address, or try again later.")
                    : keyRemedies.at(static_cast<std::size_t>(provider))});
    }
}

} // namespace

void examine(const Settings& settings, const Report& report) {
    examineDatabase(settings.database, report);
    for (const ConsumerSettings& consumer : settings.consumers)
        examineConsumer(consumer, report);

    const ProviderSettings& providers = settings.providers;
    const std::array configured{providers.stripe.has_value(), providers.apple.has_value(),
                                providers.google.has_value()};
    if (std::ranges::none_of(configured, std::identity{}))
        report({"providers", Warning, Lang::tr("None is configured, so no webhook is taken."),
                Lang::tr("Add a [stripe], [apple] or [google] section.")});
    if (providers.stripe && !std::ranges::all_of(providers.stripe->webhookSecrets, [](const std::string& secret) {
            return secret.starts_with("whsec_");
        }))
        report({"stripe", Problem, Lang::tr("A webhook secret does not begin with whsec_."),
                Lang::tr("Copy the endpoint's signing secret, not an API key.")});
    if (providers.google)
        tryCall(
            Provider::Google, Lang::tr("The keys that sign pushes can be fetched."),
            [&] { google::probeKeys(*providers.google); }, report);
    for (const Provider provider : {Provider::Stripe, Provider::Apple, Provider::Google}) {
        if (providersWithCredentials(providers).contains(provider))
            tryCall(
                provider, Lang::tr("The API accepts the credentials."), [&] { makeApi(provider, providers)->probe(); },
                report);
        else if (configured.at(static_cast<std::size_t>(provider)))
            report({std::string(nameOf(provider)), Warning,
                    Lang::tr("There are no API credentials, so nothing is looked up."),
                    provider == Provider::Stripe ? Lang::tr("Set stripe.api_key.")
                                                 : Lang::tr("Set apple.key_id, issuer_id and private_key_file.")});
    }
}

} // namespace paydesk
