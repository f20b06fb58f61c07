#pragma once

#include "core/control/requests.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <QDeadlineTimer>

namespace paydesk::ui {

/// Files a request, waits for a worker to carry it out, and shows how that goes.
class RequestFiling : public Banner {
    Q_OBJECT
public:
    explicit RequestFiling(Lane& lane);

    void start(const Request& request);
    bool isBusy() const { return busy_; }

signals:
    void busyChanged();
    void carriedOut(const paydesk::RequestOutcome& outcome);

private:
    void poll();
    void conclude(const std::optional<RequestOutcome>& outcome);
    void setBusy(bool busy);

    Lane& lane_;
    std::int64_t filed_ = 0;
    bool busy_ = false;
    QTimer polling_;
    QDeadlineTimer patience_;
    Job job_;
};

} // namespace paydesk::ui
