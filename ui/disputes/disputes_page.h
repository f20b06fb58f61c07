#pragma once

#include "core/support/disputes.h"
#include "ui/widgets/page.h"
#include "ui/workspace/poll.h"

#include <QLabel>
#include <QTabWidget>

#include <vector>

namespace paydesk::ui {

class Workspace;

/// The queues of chargebacks and of inquiries with what is at stake in each, and the list of all disputes.
class DisputesPage : public Page {
    Q_OBJECT
public:
    explicit DisputesPage(Workspace& workspace);

    void refresh() override;
    void present(const Subject& subject) override;
    void narrow(const PageLink& link) override;
    bool isLoaded() const override;

private:
    /// The queues' tabs are in the order of `Queue`.
    enum Tab : std::uint8_t { ChargebacksTab, InquiriesTab, AllTab };

    Page& current() const;
    void addPart(Page* part);
    void readStakes();
    void showStakes();
    void turnToListOf(const RecordKey& dispute);

    Workspace& workspace_;
    QTabWidget* tabs_;
    QLabel* atStake_;
    std::vector<Stake> stakes_;
    Subject subject_;
    Poll poll_;
    Job job_;
};

} // namespace paydesk::ui
