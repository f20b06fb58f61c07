#pragma once

#include "core/support/disputes.h"
#include "ui/detail/detail_page.h"

namespace paydesk::ui {

class ListPanel;

/// Undecided disputes, the soonest deadline first, with the chosen one's case beside them.
class QueuePage : public DetailPage {
    Q_OBJECT
public:
    QueuePage(Workspace& workspace, Queue queue);

    void refresh() override;
    void present(const Subject& subject) override;
    bool isLoaded() const override;

private:
    ListPanel* list_;
};

} // namespace paydesk::ui
