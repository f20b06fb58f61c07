#include "ui/audit/audit_page.h"

#include "core/control/audit.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {

AuditPage::AuditPage(Workspace& workspace)
    : ListPage(workspace, {&auditListing(), "at", tr("Nobody has acted yet"),
                           tr("What operators do is listed here, with who did it and why.")}),
      story_(new Banner("auditStory")) {
    list().layout()->addWidget(story_);
    connect(&list().model(), &ListModel::stateChanged, this, &AuditPage::explain);
}

void AuditPage::present(const Subject& subject) {
    ListPage::present(subject);
    explain();
}

void AuditPage::explain() {
    const ListRow* row = list().currentRow();
    if (row == nullptr) {
        story_->hide();
        return;
    }
    const QString reason = list().textAt(*row, "reason");
    story_->present(Tone::Neutral, joined({reason.isEmpty() ? reason : tr("Reason: %1").arg(reason),
                                           tr("Outcome: %1").arg(list().textAt(*row, "outcome"))},
                                          "\n"));
}

} // namespace paydesk::ui
