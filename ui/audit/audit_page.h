#pragma once

#include "ui/list/list_page.h"
#include "ui/widgets/notices.h"

namespace paydesk::ui {

/// What operators did, with the chosen row's reason and outcome in full below.
class AuditPage : public ListPage {
    Q_OBJECT
public:
    explicit AuditPage(Workspace& workspace);

    void present(const Subject& subject) override;

private:
    void explain();

    Banner* story_;
};

} // namespace paydesk::ui
