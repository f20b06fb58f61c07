#include "ui/runs/repairable_page.h"

#include "ui/runs/repair_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {

RepairablePage::RepairablePage(Workspace& workspace, const ListSpec& spec, std::optional<Kind> recordKind)
    : ListPage(workspace, spec), recordKind_(recordKind),
      repair_(makeIconButton("repair", "wrench", recordKind ? tr("Repair") : tr("Replay"))) {
    repair_->setShortcut(tr("Ctrl+R"));
    addTool(repair_);
    connect(repair_, &QAbstractButton::clicked, this, &RepairablePage::askWhatToRepair);
    connect(&workspace, &Workspace::changed, this, &RepairablePage::showWhatIsAllowed);
    showWhatIsAllowed();
}

void RepairablePage::present(const Subject& subject) {
    ListPage::present(subject);
    open_ = subject;
}

Scope RepairablePage::selection() const {
    using enum RunKind;
    RunSpec spec;
    for (int row = 0; row < list().model().rowCount(); ++row) {
        if (!list().table().selectionModel()->rowIntersectsSelection(row))
            continue;
        if (const ListRow& selected = list().model().rowAt(row); !recordKind_)
            spec.deliveries.push_back(selected.cursor.number);
        else if (selected.record)
            spec.records.push_back(*selected.record);
    }
    // What a link has opened need not be among the rows.
    if (const auto* key = std::get_if<RecordKey>(&open_); key != nullptr && recordKind_ && spec.records.empty())
        spec.records = {*key};
    if (const auto* id = std::get_if<DeliveryId>(&open_); id != nullptr && !recordKind_ && spec.deliveries.empty())
        spec.deliveries = {id->number};

    const auto count = std::ssize(spec.records) + std::ssize(spec.deliveries);
    if (count == 0)
        return {};
    return {count == 1 ? tr("Only %1").arg(toQt(spec.describe())) : tr("The %L1 selected rows").arg(count), spec,
            recordKind_ ? std::vector{Resync, Rebuild, Redeliver} : std::vector{Replay}};
}

Scope RepairablePage::everyMatch() const {
    using enum RunKind;
    return {tr("Every match of the filters"),
            {.filter = list().model().query(), .recordKind = recordKind_},
            recordKind_ ? std::vector{Resync, Rebuild} : std::vector{Replay}};
}

void RepairablePage::askWhatToRepair() {
    // A filter typed a moment ago counts, though the list may not show it yet.
    applyFilters();
    std::vector scopes{selection(), everyMatch()};
    std::erase_if(scopes, [](const Scope& scope) { return scope.kinds.empty(); });
    auto* dialog = new RepairDialog(workspace(), std::move(scopes), this);
    connect(dialog, &RepairDialog::started, this,
            [this](RunId run) { emit pageWanted({.page = "runs", .subject = run}); });
    dialog->open();
}

void RepairablePage::showWhatIsAllowed() {
    const QString obstacle = workspace().obstacleTo(Role::Operator);
    repair_->setEnabled(obstacle.isEmpty());
    repair_->setToolTip(
        plainTip(obstacle.isEmpty() ? tr("Preview a repair of the selection or of every match (Ctrl+R)") : obstacle));
}

} // namespace paydesk::ui
