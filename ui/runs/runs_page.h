#pragma once

#include "ui/widgets/page.h"

class QComboBox;
class QPushButton;

namespace paydesk::ui {

class ListPanel;
class Placeholder;
class RunView;
class Workspace;

/// Every repair, beside the chosen one's preview, progress or report.
class RunsPage : public Page {
    Q_OBJECT
public:
    explicit RunsPage(Workspace& workspace);

    void refresh() override;
    void present(const Subject& subject) override;
    void narrow(const PageLink& link) override;
    bool isLoaded() const override;

private:
    void layOut();
    void applyFilter();
    void open(RunId run);
    void follow(RunId run);
    void choose(RunId run);
    void showWhatIsAllowed();

    Workspace& workspace_;
    QComboBox* status_;
    QPushButton* start_;
    ListPanel* list_;
    QWidget* stage_;
    Placeholder* noRun_;
    RunView* view_ = nullptr;
};

} // namespace paydesk::ui
