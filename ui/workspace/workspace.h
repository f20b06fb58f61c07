#pragma once

#include "core/control/roles.h"
#include "core/recording/detail.h"
#include "ui/workspace/health.h"
#include "ui/workspace/poll.h"

#include <QDeadlineTimer>
#include <QTimeZone>
#include <QTimer>
#include <QWidget>

namespace paydesk::ui {

/// One open database: it connects, watches for news and for outages, and lends pages its lanes.
class Workspace : public QObject {
    Q_OBJECT
public:
    explicit Workspace(Target target);

    const Target& target() const { return target_; }
    const QTimeZone& zone() const { return zone_; }
    /// Two lanes, so that a slow filter never delays the record that was just clicked.
    Lane& listLane() { return *listLane_; }
    Lane& detailLane() { return *detailLane_; }

    /// Whether it has answered at least once.
    bool isOpen() const { return answeredAt_.has_value(); }
    std::optional<Instant> answeredAt() const { return answeredAt_; }
    /// Set for as long as the database cannot be used.
    const std::optional<Failure>& failure() const { return failure_; }
    /// Whether the failure is one that waiting can cure.
    bool isRetrying() const { return timer_.isActive(); }
    void retry();

    const Pulse& pulse() const { return pulse_; }
    /// Lags the pulse by a few seconds, since it costs more to read.
    const Health& health() const { return health_; }
    /// Whether the first reading has ended, well or badly.
    bool isHealthKnown() const { return healthPoll_.hasAnswered() && providerPoll_.hasAnswered(); }
    const std::optional<Failure>& healthFailure() const { return healthFailure_ ? healthFailure_ : providerFailure_; }
    const Login& login() const { return login_; }
    /// Why something that takes `role` cannot be done now. Empty if it can.
    QString obstacleTo(Role role) const;
    /// Enables a button that takes `role`, or has its tooltip tell the obstacle.
    void allow(QWidget& button, Role role) const;

signals:
    /// The failure, the login or the pulse is different.
    void changed();
    void healthChanged();
    void refreshWanted();

private:
    struct Reading {
        Pulse pulse;
        std::optional<Login> login;
    };

    void tick();
    void checkHealth();
    void checkProviders();
    void accept(const Reading& reading);
    void fail(const Failure& failure);

    Target target_;
    QTimeZone zone_;
    Lane watchLane_;
    std::unique_ptr<Lane> listLane_;
    std::unique_ptr<Lane> detailLane_;
    std::unique_ptr<Lane> healthLane_;
    Poll healthPoll_{2s, 100};
    Poll providerPoll_{2s, 100};
    Health health_;
    std::optional<Failure> healthFailure_;
    std::optional<Failure> providerFailure_;
    QTimer timer_;
    Job job_;
    QDeadlineTimer answerDue_;
    QDeadlineTimer refreshDue_;
    QDeadlineTimer loginCheckDue_;
    bool prepared_ = false;
    std::optional<Instant> answeredAt_;
    std::optional<Failure> failure_;
    Pulse pulse_;
    Login login_;
};

} // namespace paydesk::ui
