#include "ui/workspace/workspace.h"

#include "core/base/clock.h"
#include "core/database/schema.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {
namespace {

constexpr auto pulseEvery = 300ms;
constexpr auto retryEvery = 1s;
constexpr auto refreshEvery = 4s;
constexpr auto checkLoginEvery = 30s;
constexpr auto longestSilence = 5s;

QTimeZone zoneOf(const Settings& settings) {
    if (!settings.timezone.empty())
        return QTimeZone(QByteArray::fromStdString(settings.timezone));
    const QTimeZone system = QTimeZone::systemTimeZone();
    return system.isValid() ? system : QTimeZone::utc();
}

} // namespace

Workspace::Workspace(Target target)
    : target_(std::move(target)), zone_(zoneOf(target_.settings)), watchLane_(target_), listLane_(watchLane_.branch()),
      detailLane_(watchLane_.branch()), healthLane_(watchLane_.branch()) {
    connect(this, &Workspace::refreshWanted, this, &Workspace::checkHealth);
    connect(this, &Workspace::refreshWanted, this, &Workspace::checkProviders);
    connect(&timer_, &QTimer::timeout, this, &Workspace::tick);
    retry();
}

void Workspace::retry() {
    timer_.start(pulseEvery);
    tick();
}

QString Workspace::obstacleTo(Role role) const {
    if (!isOpen() || failure_)
        return tr("The database is not connected.");
    if (login_.role < role)
        return tr("This takes the %1 role; %2 has the %3 role.")
            .arg(wordFor(role), toQt(login_.name), wordFor(login_.role));
    return {};
}

void Workspace::allow(QWidget& button, Role role) const {
    const QString obstacle = obstacleTo(role);
    button.setEnabled(obstacle.isEmpty());
    button.setToolTip(plainTip(obstacle));
}

void Workspace::tick() {
    if (job_.isRunning()) {
        // A pulled cable gives no error for minutes.
        if (isOpen() && !failure_ && answerDue_.hasExpired())
            fail({tr("It does not answer."), Trouble::Unavailable});
        return;
    }
    const auto failed = std::bind_front(&Workspace::fail, this);
    if (!prepared_) {
        job_ = watchLane_.prepare(
            [this] {
                prepared_ = true;
                tick();
            },
            failed);
        return;
    }
    // While the console is open, the schema can be upgraded and a role taken away.
    const bool thorough = failure_ || loginCheckDue_.hasExpired();
    const auto look = [thorough](Connection& database) {
        if (!thorough)
            return Reading{takePulse(database)};
        requireCurrentSchema(database);
        return Reading{takePulse(database), currentLogin(database)};
    };
    answerDue_.setRemainingTime(longestSilence);
    job_ = watchLane_.read(look, std::bind_front(&Workspace::accept, this), failed);
}

void Workspace::checkHealth() {
    if (!healthPoll_.isDue())
        return;
    healthPoll_.read(
        *healthLane_, readHealth,
        [this](Health health) {
            health.providers = std::move(health_.providers);
            health_ = std::move(health);
            healthFailure_.reset();
            emit healthChanged();
        },
        [this](const Failure& failure) {
            healthFailure_ = failure;
            emit healthChanged();
        });
}

void Workspace::checkProviders() {
    if (!providerPoll_.isDueAfter(pulse_.lastDeliveryAt))
        return;
    providerPoll_.read(
        *healthLane_, readProviders,
        [this](std::vector<ProviderHealth> providers) {
            health_.providers = std::move(providers);
            providerFailure_.reset();
            emit healthChanged();
        },
        [this](const Failure& failure) {
            providerFailure_ = failure;
            emit healthChanged();
        });
}

void Workspace::accept(const Reading& reading) {
    const bool isNews = !isOpen() || failure_ || reading.pulse != pulse_;
    if (failure_)
        timer_.start(pulseEvery);
    failure_.reset();
    answeredAt_ = systemNow();
    pulse_ = reading.pulse;
    if (reading.login) {
        login_ = *reading.login;
        loginCheckDue_.setRemainingTime(checkLoginEvery);
    }
    if (isNews || reading.login)
        emit changed();
    if (isNews || refreshDue_.hasExpired()) {
        refreshDue_.setRemainingTime(refreshEvery);
        emit refreshWanted();
    }
}

void Workspace::fail(const Failure& failure) {
    failure_ = failure;
    // Trying a refused password again and again can lock the login.
    const bool waitingHelps = failure.trouble != Trouble::Denied && (prepared_ || failure.trouble != Trouble::Other);
    if (waitingHelps)
        timer_.start(retryEvery);
    else
        timer_.stop();
    emit changed();
}

} // namespace paydesk::ui
