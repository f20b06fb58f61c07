#pragma once

#include "ui/charts/time_chart.h"
#include "ui/health/findings.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/poll.h"

namespace paydesk::ui {

class Workspace;

/// What needs attention now, beside each provider's webhooks over time.
class OverviewPage : public Page {
    Q_OBJECT
public:
    explicit OverviewPage(Workspace& workspace);

    void refresh() override;
    void present(const Subject& /*subject*/) override {}
    bool isLoaded() const override { return poll_.hasAnswered(); }

private:
    struct ProviderPanel {
        QWidget* frame = nullptr;
        FindingList* state = nullptr;
        TimeChart* chart = nullptr;
    };

    void layOut();
    ProviderPanel makePanel(Provider provider);
    void load();
    void showHealth();
    void showFigures();
    void showPanels();
    void showTrouble();

    Workspace& workspace_;
    Banner* trouble_;
    Figure* oldest_;
    Figure* webhooks_;
    Figure* settling_;
    Figure* overdue_;
    FindingList* concerns_;
    FindingList* recovered_;
    Placeholder* allWell_;
    QComboBox* range_;
    Placeholder* noWebhooks_;
    std::map<Provider, ProviderPanel> panels_;
    std::map<Provider, bool> hasTraffic_;
    std::optional<Failure> failure_;
    Poll poll_{2s};
};

} // namespace paydesk::ui
