#pragma once

#include "core/control/requests.h"
#include "core/model/record.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <QDeadlineTimer>
#include <QDialog>
#include <QLineEdit>

namespace paydesk::ui {

/// Asks for a reason, files the request to archive or restore a record, and is accepted once a worker has done it.
class ArchiveDialog : public QDialog {
    Q_OBJECT
public:
    ArchiveDialog(Lane& lane, const Record& record, QWidget* parent);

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
