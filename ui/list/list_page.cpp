#include "ui/list/list_page.h"

#include "ui/list/filter_bar.h"
#include "ui/list/saved_filters.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QHeaderView>
#include <QShortcut>

namespace paydesk::ui {

ListPage::ListPage(Workspace& workspace, const ListSpec& spec)
    : DetailPage(workspace), subjectOf_(spec.subjectOf), filters_(new FilterBar(*spec.listing, workspace.zone())),
      list_(new ListPanel(workspace, spec)), splitter_(besideDetail(list_)) {
    addTools();
    auto* column = makeColumn(this);
    column->addWidget(filters_);
    column->addWidget(makeRule());
    column->addWidget(splitter_, 1);
    setFocusProxy(list_);

    QSettings settings;
    settings.beginGroup(settingsGroup());
    filters_->restore(settings);
    list_->table().restore(settings);
    splitter_->restoreState(settings.value("splitter").toByteArray());

    connect(filters_, &FilterBar::changed, this, &ListPage::applyFilters);
    connect(list_, &ListPanel::filtersUnwanted, filters_, &FilterBar::clear);
    connect(&list_->table(), &ListTable::rowChosen, this, [this](const ListRow& row) { choose(subjectOf_(row)); });
    connect(list_->table().header(), &QHeaderView::sectionClicked, this, [this](int section) {
        if (const auto sortBy = list_->model().sortOf(section))
            filters_->toggleSort(*sortBy);
    });
    new QShortcut(QKeySequence::Find, this, filters_, &FilterBar::focusFirst);
    list_->model().restart(filters_->query());
}

ListPage::~ListPage() {
    QSettings settings;
    settings.beginGroup(settingsGroup());
    filters_->save(settings);
    list_->table().save(settings);
    settings.setValue("splitter", splitter_->saveState());
}

QString ListPage::settingsGroup() const {
    // A filter left over from playing with the demo must not hide real payments.
    return (workspace().target().origin == Origin::Demo ? "demo-" : "list-") + toQt(list_->model().listing().name);
}

void ListPage::addTools() {
    auto* saved = new SavedFilters(*filters_, "saved-" + settingsGroup());
    connect(saved, &SavedFilters::recalled, this, &ListPage::applyFilters);
    filters_->addTool(saved);

    QToolButton* columns = makeIconButton("columns", "layout-three-columns", tr("Choose columns"));
    columns->setMenu(list_->table().columnMenu());
    columns->setPopupMode(QToolButton::InstantPopup);
    filters_->addTool(columns);

    QPushButton* save = makeButton("export", tr("Export…"));
    save->setShortcut(tr("Ctrl+E"));
    save->setToolTip(tr("Save every match as CSV (Ctrl+E)"));
    connect(save, &QPushButton::clicked, this, [this] {
        // An amount typed a moment ago counts, though the list may not show it yet.
        applyFilters();
        list_->askWhereToExport();
    });
    filters_->addTool(save);
}

void ListPage::addTool(QWidget* tool) {
    filters_->addTool(tool);
}

void ListPage::refresh() {
    applyFilters();
    list_->model().refresh();
    DetailPage::refresh();
}

void ListPage::present(const Subject& subject) {
    DetailPage::present(subject);
    // A payload opened from a timeline still belongs to the highlighted row.
    if (std::holds_alternative<DeliveryId>(subject) && subjectOf_ == recordOf)
        return;
    if (subject != Subject{})
        list_->table().mark(
            [subject, subjectOf = subjectOf_](const ListRow& row) { return subjectOf(row) == subject; });
    else
        list_->table().mark({});
}

void ListPage::narrow(const PageLink& link) {
    filters_->impose(link.query);
}

bool ListPage::isLoaded() const {
    return list_->model().isLoaded() && DetailPage::isLoaded();
}

void ListPage::applyFilters() {
    if (const ListQuery query = filters_->query(); query != list_->model().query())
        list_->model().restart(query);
}

} // namespace paydesk::ui
