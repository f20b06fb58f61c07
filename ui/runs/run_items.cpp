#include "ui/runs/run_items.h"

#include "core/recovery/run.h"
#include "ui/detail/fact_list.h"
#include "ui/detail/timeline_model.h"
#include "ui/list/list_panel.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/name_choice.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QScrollArea>

namespace paydesk::ui {
namespace {

ListPanel* makeItemList(Workspace& workspace, RunId run) {
    const Listing listing = showingOnly(runItemListing(run.number), {"record", "outcome", "done", "changes", "note"});
    return new ListPanel(
        workspace,
        {&listing, {}, RunItems::tr("No items"), RunItems::tr("Those that need nothing done are only counted.")});
}

} // namespace

RunItems::RunItems(Workspace& workspace, RunId run)
    : workspace_(workspace), run_(run),
      outcome_(makeNameChoice("outcome", tr("Outcome"), runItemListing(run.number).statuses)),
      list_(makeItemList(workspace, run)), side_(new QWidget), id_(new IdButton),
      origin_(makeParagraph({}, TextLook::Caption)), open_(makeButton("openRecord", tr("Open"))),
      facts_(new FactList(workspace.zone())) {
    list_->table().setObjectName("items");
    facts_->setObjectName("itemChanges");
    open_->setToolTip(tr("Go to this record"));
    layOut();

    const auto openRecord = [this] {
        if (chosen_.record)
            emit recordWanted(*chosen_.record);
    };
    connect(open_, &QPushButton::clicked, this, openRecord);
    connect(&list_->table(), &ListTable::rowChosen, this, &RunItems::choose);
    connect(&list_->table(), &ListTable::doubleClicked, this, openRecord);
    connect(outcome_, &QComboBox::currentIndexChanged, this, &RunItems::applyFilter);
    connect(list_, &ListPanel::filtersUnwanted, this, [this] { outcome_->setCurrentIndex(0); });
    connect(&list_->model(), &ListModel::merged, this, [this] {
        if (const ListRow* item = list_->currentRow(); item != nullptr && item->cursor == chosen_.cursor)
            choose(*item);
    });
    applyFilter();
}

void RunItems::layOut() {
    QPushButton* save = makeButton("export", tr("Export…"));
    save->setShortcut(tr("Ctrl+E"));
    save->setToolTip(tr("Save these items as CSV (Ctrl+E)"));
    connect(save, &QPushButton::clicked, list_, &ListPanel::askWhereToExport);

    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setWidget(facts_);
    auto* side = makeColumn(side_);
    side->addLayout(makeRow({id_, nullptr, open_}, {space::large, space::tiny, space::large, 0}));
    side->addLayout(makeRow({origin_}, padding(space::large, 0)));
    side->addWidget(scroller, 1);
    side_->setFixedWidth(320);
    side_->hide();

    auto* column = makeColumn(this);
    column->addLayout(makeRow({makeLabel(tr("Items"), TextLook::Strong), nullptr, outcome_, save},
                              padding(space::large, space::small)));
    column->addWidget(makeRule());
    column->addLayout(makeRow({list_, side_}, {}, 0), 1);
}

void RunItems::refresh() {
    list_->model().refresh();
}

bool RunItems::isLoaded() const {
    return list_->model().isLoaded();
}

void RunItems::applyFilter() {
    job_.cancel();
    chosen_ = {};
    side_->hide();
    list_->model().restart({.status = nameIn(*outcome_), .descending = false});
}

void RunItems::choose(const ListRow& item) {
    if (item == chosen_)
        return;
    chosen_ = item;
    job_ =
        workspace_.detailLane().read([run = run_.number, number = item.cursor.number](
                                         Connection& database) { return changesOfItem(database, run, number); },
                                     [this, item](const std::vector<FieldChange>& changes) { showItem(item, changes); },
                                     [this, item](const Failure& failure) {
                                         showItem(item, {});
                                         facts_->add(tr("Not loaded"), makeParagraph(failure.text));
                                     });
}

void RunItems::showItem(const ListRow& item, const std::vector<FieldChange>& changes) {
    id_->setId(item.record ? toQt(item.record->id) : list_->textAt(item, "item"));
    open_->setVisible(item.record.has_value());
    origin_->setText(list_->textAt(item, "item"));
    facts_->clear();
    facts_->add(tr("Note"), list_->valueOf(item, "note"), FieldType::Sentence);
    for (const FieldChange& change : changes) {
        const Story::Change told = tellChange(change, workspace_.zone());
        facts_->add(told.field,
                    makeParagraph(told.before.isEmpty() ? told.after : tr("%1 → %2").arg(told.before, told.after)));
    }
    facts_->add(tr("Messages"), list_->valueOf(item, "messages"), FieldType::Text);
    facts_->add(tr("Done"), list_->valueOf(item, "done"), FieldType::Flag);
    side_->show();
}

} // namespace paydesk::ui
