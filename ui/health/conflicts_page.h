#pragma once

#include "ui/charts/time_chart.h"
#include "ui/list/list_page.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/poll.h"

namespace paydesk::ui {

/// The list of writers that met at one record, under their rate over time.
class ConflictsPage : public ListPage {
    Q_OBJECT
public:
    explicit ConflictsPage(Workspace& workspace);

    void refresh() override;
    void present(const Subject& subject) override;
    bool isLoaded() const override { return poll_.hasAnswered() && ListPage::isLoaded(); }

private:
    void load();
    void showRate(const ChartData& bars);
    void explain();

    Pill* state_;
    QLabel* summary_;
    QComboBox* range_;
    TimeChart* chart_;
    Banner* story_;
    Poll poll_{2s};
};

} // namespace paydesk::ui
