#pragma once

#include "core/support/no_access.h"
#include "ui/verdicts/verdict_dialog.h"

#include <array>

namespace paydesk::ui {

class RequestFiling;

/// "I paid but have no access": the chain, its first broken link and the repair.
class AccessDialog : public VerdictDialog {
    Q_OBJECT
public:
    AccessDialog(Workspace& workspace, Complaint about, QWidget* parent);

private:
    void load() override;
    QWidget* buildChain();
    void showChain();
    void repair();

    AccessChain chain_;
    std::array<Pill*, namesOf(Link{}).size()> links_{};
    Banner* sentence_;
    QLabel* purchase_;
    RequestFiling* filing_;
    QPushButton* open_;
    QPushButton* repair_;
};

} // namespace paydesk::ui
