#pragma once

#include "core/health/consumer_health.h"
#include "ui/detail/detail_page.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/poll.h"

namespace paydesk::ui {

class FindingList;
class LagCharts;
class MessageList;

/// From top to bottom: whether each consumer's messages are late and why, since when, and who is waiting.
class OutboxPage : public DetailPage {
    Q_OBJECT
public:
    explicit OutboxPage(Workspace& workspace);

    void refresh() override;
    void narrow(const PageLink& link) override;
    bool isLoaded() const override;

private:
    void layOut();
    void load();
    void showConsumers(std::vector<ConsumerHealth> consumers);
    void showFailure(const Failure& failure);
    void showChosen();
    const ConsumerHealth* chosen() const;
    void askToPauseOrResume();

    Placeholder* placeholder_;
    QWidget* content_;
    Banner* trouble_;
    FindingList* list_;
    QPushButton* pause_;
    LagCharts* charts_;
    MessageList* messages_;
    std::vector<ConsumerHealth> consumers_;
    std::string chosenName_;
    std::optional<PageLink> link_; ///< Waits for the consumers to load.
    Poll poll_;
};

} // namespace paydesk::ui
