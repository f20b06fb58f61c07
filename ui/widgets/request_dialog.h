#pragma once

#include "core/control/requests.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <QDeadlineTimer>
#include <QDialog>
#include <QLineEdit>

namespace paydesk::ui {

/// A request without its reason, and the words that put it to the operator.
struct Proposal {
    Request request;
    QString question;
    QString subject; ///< The id or name of what is acted on.
    QString effect;
    QString verb;
};

/// Asks for a reason, files the request, and is accepted once a worker has carried it out.
class RequestDialog : public QDialog {
    Q_OBJECT
public:
    RequestDialog(Lane& lane, const Proposal& proposal, QWidget* parent);

private:
    void file();
    void poll();
    void conclude(const std::optional<RequestOutcome>& outcome);
    void setBusy(bool busy);

    Lane& lane_;
    Request request_;
    std::int64_t filed_ = 0;
    QLineEdit* reason_;
    Banner* news_;
    QPushButton* confirm_;
    QPushButton* cancel_;
    QTimer polling_;
    QDeadlineTimer patience_;
    Job job_;
};

} // namespace paydesk::ui
