#include "ui/disputes/queue_page.h"

#include "ui/list/list_panel.h"
#include "ui/widgets/controls.h"

#include <variant>

namespace paydesk::ui {
namespace {

Subject caseOf(const ListRow& row) {
    return row.record ? Subject{CaseId{*row.record}} : Subject{};
}

} // namespace

QueuePage::QueuePage(Workspace& workspace, Queue queue)
    : DetailPage(workspace),
      list_(new ListPanel(workspace, {&disputeQueue(queue), "respond_by",
                                      queue == Queue::Chargebacks ? tr("No open chargebacks") : tr("No open inquiries"),
                                      tr("Those that are decided are under All disputes.")})) {
    QSplitter* splitter = besideDetail(list_);
    splitter->setSizes({620, 475});
    makeColumn(this)->addWidget(splitter);
    setFocusProxy(list_);
    connect(&list_->table(), &ListTable::rowChosen, this, [this](const ListRow& row) { choose(caseOf(row)); });
    list_->model().restart({.descending = false});
}

void QueuePage::refresh() {
    list_->model().refresh();
    DetailPage::refresh();
}

void QueuePage::present(const Subject& subject) {
    DetailPage::present(subject);
    // A payment or payload opened from the case still belongs to the highlighted row.
    if (std::holds_alternative<CaseId>(subject))
        list_->table().mark([subject](const ListRow& row) { return caseOf(row) == subject; });
    else if (subject == Subject{})
        list_->table().mark({});
}

bool QueuePage::isLoaded() const {
    return list_->model().isLoaded() && DetailPage::isLoaded();
}

} // namespace paydesk::ui
