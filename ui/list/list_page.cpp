#include "ui/list/list_page.h"

#include "ui/detail/detail_pane.h"
#include "ui/list/csv_export.h"
#include "ui/list/filter_bar.h"
#include "ui/list/list_table.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QFileDialog>
#include <QHeaderView>
#include <QShortcut>

namespace paydesk::ui {

Subject recordOf(const ListRow& row) {
    return row.record ? Subject{*row.record} : Subject{};
}

ListPage::ListPage(Workspace& workspace, ListSpec spec)
    : workspace_(workspace), spec_(std::move(spec)),
      model_(new ListModel(workspace.listLane(), *spec_.listing, spec_.timeColumn, workspace.zone(), this)),
      filters_(new FilterBar(*spec_.listing, workspace.zone())), table_(new ListTable(*model_)),
      placeholder_(new Placeholder("listPlaceholder")), trouble_(new Banner("listBanner")),
      farDown_(new Banner("farDown")), export_(new CsvExport), detail_(new DetailPane(workspace)),
      splitter_(new QSplitter) {
    table_->setAccessibleName(titleOf(spec_.listing->name));
    addTools();
    layOut();
    setFocusProxy(table_);

    QSettings settings;
    settings.beginGroup(settingsGroup());
    filters_->restore(settings);
    table_->restore(settings);
    splitter_->restoreState(settings.value("splitter").toByteArray());

    connect(filters_, &FilterBar::changed, this, &ListPage::applyFilters);
    connect(model_, &ListModel::stateChanged, this, &ListPage::showState);
    connect(table_, &ListTable::rowChosen, this, [this](const ListRow& row) { choose(spec_.subjectOf(row)); });
    connect(table_->header(), &QHeaderView::sectionClicked, this, [this](int column) {
        if (const auto sortBy = model_->sortOf(column))
            filters_->toggleSort(*sortBy);
    });
    connect(detail_, &DetailPane::linkFollowed, this, &Page::linkFollowed);
    const auto closeDetail = [this] {
        choose({});
        table_->setFocus();
    };
    connect(detail_, &DetailPane::closeWanted, this, closeDetail);
    new QShortcut(QKeySequence::Cancel, this, this, closeDetail);
    new QShortcut(QKeySequence::Find, this, filters_, &FilterBar::focusFirst);
    model_->restart(filters_->query());
}

ListPage::~ListPage() {
    QSettings settings;
    settings.beginGroup(settingsGroup());
    filters_->save(settings);
    table_->save(settings);
    settings.setValue("splitter", splitter_->saveState());
    // The table refers to the model, which as the older child would go first.
    delete table_;
}

QString ListPage::settingsGroup() const {
    // A filter left over from playing with the demo must not hide real payments.
    return (workspace_.target().origin == Origin::Demo ? "demo-" : "list-") + toQt(spec_.listing->name);
}

void ListPage::addTools() {
    QToolButton* columns = makeIconButton("columns", "layout-three-columns", tr("Choose columns"));
    columns->setMenu(table_->columnMenu());
    columns->setPopupMode(QToolButton::InstantPopup);
    filters_->addTool(columns);

    QPushButton* save = makeButton("export", tr("Export…"));
    save->setShortcut(tr("Ctrl+E"));
    save->setToolTip(tr("Save every match as CSV (Ctrl+E)"));
    connect(save, &QPushButton::clicked, this, &ListPage::askWhereToExport);
    filters_->addTool(save);
}

void ListPage::layOut() {
    // Over the table rather than in its place, so that the header and the keyboard focus stay.
    makeColumn(table_->viewport())->addWidget(placeholder_);
    auto* list = new QWidget;
    auto* listColumn = makeColumn(list);
    listColumn->addWidget(table_, 1);
    listColumn->addWidget(farDown_);

    splitter_->setHandleWidth(1);
    splitter_->setChildrenCollapsible(false);
    splitter_->addWidget(list);
    splitter_->addWidget(detail_);
    splitter_->setStretchFactor(0, 1);
    detail_->hide();

    auto* column = makeColumn(this);
    column->addWidget(filters_);
    column->addWidget(export_);
    column->addWidget(trouble_);
    column->addWidget(makeRule());
    column->addWidget(splitter_, 1);
}

void ListPage::refresh() {
    applyFilters();
    model_->refresh();
    detail_->refresh();
}

void ListPage::present(const Subject& subject) {
    const bool isOpen = subject != Subject{};
    detail_->present(subject);
    detail_->setVisible(isOpen);
    // A payload opened from a timeline still belongs to the highlighted row.
    if (std::holds_alternative<DeliveryId>(subject) && spec_.subjectOf == recordOf)
        return;
    if (isOpen)
        table_->mark([subject, subjectOf = spec_.subjectOf](const ListRow& row) { return subjectOf(row) == subject; });
    else
        table_->mark({});
}

bool ListPage::isLoaded() const {
    return model_->isLoaded() && detail_->isLoaded();
}

void ListPage::choose(const Subject& subject) {
    present(subject);
    emit subjectChosen(subject);
}

void ListPage::applyFilters() {
    if (const ListQuery query = filters_->query(); query != model_->query())
        model_->restart(query);
}

void ListPage::showState() {
    const auto& failure = model_->failure();
    const bool hasRows = model_->rowCount() > 0;
    const NextStep tryAgain{tr("Try again"), [this] { model_->refresh(); }};

    // The window has a banner of its own for a database that is away.
    if (failure && hasRows && failure->trouble != Trouble::Unavailable)
        trouble_->present(Tone::Bad, tr("These rows may be out of date. %1").arg(failure->text), tryAgain);
    else
        trouble_->hide();
    if (model_->startsList())
        farDown_->hide();
    else
        farDown_->present(Tone::Neutral, tr("More rows load as you scroll."),
                          {tr("Back to the top"), [this] { table_->goToTop(); }});

    placeholder_->setVisible(!hasRows);
    if (hasRows)
        return;
    if (!model_->isLoaded())
        placeholder_->presentLoading();
    else if (failure)
        placeholder_->present("exclamation-triangle", tr("The list could not be loaded"), failure->text, tryAgain);
    else if (filters_->isFiltering())
        placeholder_->present("funnel", tr("Nothing matches these filters"), tr("Widen them, or see the whole list."),
                              {tr("Clear filters"), [this] { filters_->clear(); }});
    else
        placeholder_->present("inbox", spec_.emptyTitle, spec_.emptyText);
}

void ListPage::askWhereToExport() {
    if (export_->isRunning())
        return;
    auto* dialog = new QFileDialog(this, tr("Export every match"), {}, tr("CSV files (*.csv)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix("csv");
    dialog->selectFile(QString("%1-%2.csv").arg(toQt(spec_.listing->name), QDate::currentDate().toString(Qt::ISODate)));
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& path) {
        // An amount typed a moment ago counts, though the list may not show it yet.
        applyFilters();
        export_->start(workspace_.listLane(), *spec_.listing, model_->query(), path);
    });
    dialog->open();
}

} // namespace paydesk::ui
