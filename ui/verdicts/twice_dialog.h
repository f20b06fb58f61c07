#pragma once

#include "core/support/charged_twice.h"
#include "ui/verdicts/verdict_dialog.h"

#include <vector>

namespace paydesk::ui {

/// "I was charged twice": the verdict, with its evidence side by side.
class TwiceDialog : public VerdictDialog {
    Q_OBJECT
public:
    TwiceDialog(Workspace& workspace, Complaint about, QWidget* parent);

private:
    void load() override;
    const TwiceFinding& finding() const;
    void showFinding();
    void showExhibits();
    void askToRefund();

    std::vector<TwiceFinding> findings_;
    QComboBox* choice_;
    QLabel* explanation_;
    QFrame* exhibits_;
    Banner* refundNews_;
    QPushButton* refund_;
};

} // namespace paydesk::ui
