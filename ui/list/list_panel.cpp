#include "ui/list/list_panel.h"

#include "ui/list/csv_export.h"
#include "ui/widgets/save_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

bool isFiltering(const ListQuery& query) {
    return query.status || query.provider || query.since || query.until || query.minAmount || query.maxAmount ||
           !query.matching.empty();
}

} // namespace

Subject recordOf(const ListRow& row) {
    return row.record ? Subject{*row.record} : Subject{};
}

Listing showingOnly(Listing listing, std::initializer_list<std::string_view> columns) {
    for (Column& column : listing.columns)
        column.prominent = std::ranges::find(columns, column.name) != columns.end();
    return listing;
}

ListPanel::ListPanel(Workspace& workspace, ListSpec spec)
    : workspace_(workspace), emptyTitle_(std::move(spec.emptyTitle)), emptyText_(std::move(spec.emptyText)),
      model_(new ListModel(workspace.listLane(), *spec.listing, spec.timeColumn, workspace.zone(), this)),
      table_(new ListTable(*model_)), placeholder_(new Placeholder("listPlaceholder")),
      trouble_(new Banner("listBanner")), farDown_(new Banner("farDown")), export_(new CsvExport) {
    table_->setAccessibleName(titleOf(spec.listing->name));
    setFocusProxy(table_);
    // Over the table rather than in its place, so that the header and the keyboard focus stay.
    makeColumn(table_->viewport())->addWidget(placeholder_);
    auto* column = makeColumn(this);
    column->addWidget(export_);
    column->addWidget(trouble_);
    column->addWidget(table_, 1);
    column->addWidget(farDown_);
    connect(model_, &ListModel::stateChanged, this, &ListPanel::showState);
}

ListPanel::~ListPanel() {
    // The table refers to the model, which as the older child would go first.
    delete table_;
}

const ListRow* ListPanel::currentRow() const {
    const QModelIndex current = table_->currentIndex();
    return current.isValid() ? &model_->rowAt(current.row()) : nullptr;
}

const FieldValue& ListPanel::valueOf(const ListRow& row, std::string_view column) const {
    const auto& columns = model_->listing().columns;
    return row.values.at(static_cast<std::size_t>(std::ranges::find(columns, column, &Column::name) - columns.begin()));
}

QString ListPanel::textAt(const ListRow& row, std::string_view column) const {
    return textOf(valueOf(row, column), FieldType::Text, workspace_.zone());
}

void ListPanel::showState() {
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
    else if (isFiltering(model_->query()))
        placeholder_->present("funnel", tr("Nothing matches these filters"), tr("Widen them, or see the whole list."),
                              {tr("Clear filters"), [this] { emit filtersUnwanted(); }});
    else
        placeholder_->present("inbox", emptyTitle_, emptyText_);
}

void ListPanel::askWhereToExport() {
    if (export_->isRunning())
        return;
    askWhereToSave(this, tr("Export every match"), toQt(model_->listing().name), "csv", [this](const QString& path) {
        export_->start(workspace_.listLane(), model_->listing(), model_->query(), path);
    });
}

} // namespace paydesk::ui
