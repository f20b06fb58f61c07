#pragma once

#include "core/checkout/refunds.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/page.h"
#include "ui/widgets/request_filing.h"

#include <optional>

namespace paydesk::ui {

class BalanceCard;
class Workspace;

/// Shows what is left of a payment, refunds it as it was shown, and follows the refund to its end.
class RefundDialog : public Dialog {
    Q_OBJECT
public:
    RefundDialog(Workspace& workspace, RecordKey payment, QWidget* parent);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);

private:
    void layOut();
    void load();
    void showOffer(RefundOffer offer);
    void showState();
    /// None, with the reason in `complaint`, unless it can be refunded.
    std::optional<Money> typedAmount(QString& complaint) const;
    void file();
    void watch();
    void showSaga(const std::optional<Saga>& saga);

    Workspace& workspace_;
    RecordKey payment_;
    RefundOffer offer_;
    bool isSpent_ = false; ///< An offer is used for one request at most.
    std::int64_t saga_ = 0;
    QLabel* heading_;
    QLabel* customer_;
    BalanceCard* balance_;
    Banner* notice_;
    QWidget* fields_;
    QLineEdit* amount_;
    QLabel* left_;
    QLineEdit* reason_;
    QLabel* hint_;
    RequestFiling* filing_;
    Banner* outcome_;
    QPushButton* again_;
    QPushButton* cancel_;
    QPushButton* confirm_;
    QTimer watching_;
    Job job_;
};

} // namespace paydesk::ui
