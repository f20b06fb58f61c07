#pragma once

#include "ui/list/list_page.h"

class QAbstractButton;

namespace paydesk::ui {

struct Scope;

/// A list of records or deliveries from which a repair can be started.
class RepairablePage : public ListPage {
    Q_OBJECT
public:
    /// Without `recordKind`, the rows are deliveries.
    RepairablePage(Workspace& workspace, const ListSpec& spec, std::optional<Kind> recordKind);

    void present(const Subject& subject) override;

private:
    Scope selection() const;
    Scope everyMatch() const;
    void askWhatToRepair();
    void showWhatIsAllowed();

    std::optional<Kind> recordKind_;
    Subject open_;
    QAbstractButton* repair_;
};

} // namespace paydesk::ui
