#pragma once

#include "ui/widgets/controls.h"
#include "ui/widgets/page.h"

#include <optional>
#include <string>

namespace paydesk::ui {

class Workspace;

/// Copies a record's link, and opens it at its provider.
class RecordTools : public QWidget {
    Q_OBJECT
public:
    RecordTools();

    void present(const Record& record);

private:
    Record record_;
    QToolButton* provider_;
};

/// What the support desk does next from a record.
class RecordActions : public QWidget {
    Q_OBJECT
public:
    explicit RecordActions(Workspace& workspace);

    void present(const Record& record, const std::optional<std::string>& customer);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);

private:
    template <class Opened> void openDialog();
    void showState();

    Workspace& workspace_;
    RecordKey key_;
    std::optional<std::string> owner_;
    QPushButton* customer_;
    QPushButton* assign_;
    QPushButton* case_;
    QPushButton* twice_;
    QPushButton* access_;
    QPushButton* refund_;
};

} // namespace paydesk::ui
