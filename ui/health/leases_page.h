#pragma once

#include "ui/detail/detail_page.h"
#include "ui/health/findings.h"
#include "ui/list/list_panel.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/poll.h"

#include <QTabWidget>

namespace paydesk::ui {

/// Who holds what, stale leases first, above their holders, past takeovers and the look-ups that want a lease.
class LeasesPage : public DetailPage {
    Q_OBJECT
public:
    explicit LeasesPage(Workspace& workspace);

    void refresh() override;
    void narrow(const PageLink& link) override;
    bool isLoaded() const override { return leases_->model().isLoaded() && DetailPage::isLoaded(); }

private:
    void layOut();
    void showHandling();
    void showHolders();
    void showWhatIsAllowed();
    void askToRelease();

    Banner* slow_;
    QComboBox* state_;
    QLabel* handling_;
    QPushButton* release_;
    ListPanel* leases_;
    QTabWidget* tabs_;
    FindingList* holders_;
    ListPanel* takeovers_;
    ListPanel* lookups_;
};

} // namespace paydesk::ui
