#pragma once

#include "core/checkout/saga.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/page.h"

namespace paydesk::ui {

class FactList;
class Workspace;

/// A checkout or refund: where it stands and why, above the steps so far.
class SagaView : public QWidget {
    Q_OBJECT
public:
    explicit SagaView(Workspace& workspace);

    void present(Saga saga);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();

private:
    void showSteps();
    void askToRetry();

    Workspace& workspace_;
    Saga saga_;
    QLabel* title_;
    Pill* status_;
    IdButton* id_;
    QLabel* subtitle_;
    QPushButton* payment_;
    QPushButton* retry_;
    Banner* standing_;
    FactList* steps_;
};

/// Its step or its end, and the reason.
QString standingOf(const Saga& saga);

} // namespace paydesk::ui
