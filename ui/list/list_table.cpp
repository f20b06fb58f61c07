#include "ui/list/list_table.h"

#include "ui/widgets/cells.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <set>

namespace paydesk::ui {
namespace {

struct Width {
    int least = 0;
    int share = 0; ///< Of the room that is left over.
};

Width widthOf(const Column& column) {
    if (isOneOf(column.name, "time_left", "taken_by"))
        return {96, 0};
    if (column.name == "actor")
        return {110, 0};
    if (column.name == "note")
        return {130, 80};
    if (column.name == "reason" && column.type == FieldType::Text)
        return {130, 16};
    if (column.name == "outcome" && column.type != FieldType::Status)
        return {160, 40};
    switch (column.type) {
    case FieldType::Id: return {120, column.name == "resource" ? 8 : 3};
    case FieldType::Text: return {column.name == "type" ? 230 : 130, column.name == "error" ? 16 : 4};
    case FieldType::ItemList:
    case FieldType::Sentence: return column.name == "changes" ? Width{180, 120} : Width{160, 6};
    case FieldType::Word:
        if (column.name == "kind")
            return {96, 3};
        return isOneOf(column.name, "provider", "source") ? Width{80, 0} : Width{130, 3};
    case FieldType::Status: return {118, 0};
    case FieldType::Amount: return {118, 0};
    case FieldType::Time: return {138, 0};
    case FieldType::Flag:
    case FieldType::Count: break;
    }
    return {column.title.size() > 8 ? 112 : 84, 0};
}

/// The columns that give way when there is too little room, first to last. The open detail repeats them all.
std::vector<int> expendableColumns(const std::vector<Column>& columns) {
    std::multimap<int, int> byRank;
    std::set<FieldType> seen;
    int index = 0;
    for (const Column& column : columns) {
        const bool isSecond = column.prominent && !seen.insert(column.type).second;
        if (isOneOf(column.name, "provider", "note", "taken_by", "done", "lookup_waiting"))
            byRank.emplace(0, index);
        else if (isOneOf(column.name, "error", "expected_version", "found_version"))
            byRank.emplace(4, index);
        else if (column.type == FieldType::Id)
            byRank.emplace(isSecond ? 1 : column.name == "resource" ? 5 : 3, index);
        else if (column.type == FieldType::Time && isSecond)
            byRank.emplace(2, index);
        ++index;
    }
    std::vector<int> ordered;
    for (const auto& [rank, column] : byRank)
        ordered.push_back(column);
    return ordered;
}

} // namespace

ListTable::ListTable(ListModel& model) : rows_(model), columnMenu_(new QMenu(this)) {
    setObjectName("table");
    columnMenu_->setObjectName("columnMenu");
    styleAsTable(*this);
    setModel(&model);
    setSelectionMode(ExtendedSelection);
    // The scroll bar's value is then the first row on screen.
    setVerticalScrollMode(ScrollPerItem);
    header()->setStretchLastSection(false);
    header()->setSectionsClickable(true);
    header()->setSectionsMovable(false);
    header()->setMinimumSectionSize(2 * space::huge);
    header()->setContextMenuPolicy(Qt::CustomContextMenu);
    resetColumns();
    buildColumnMenu();

    connect(header(), &QWidget::customContextMenuRequested, this,
            [this](QPoint where) { columnMenu_->popup(header()->mapToGlobal(where)); });
    connect(header(), &QHeaderView::sectionResized, this, [this](int column, int /*was*/, int width) {
        if (!adjusting_)
            draggedWidths_[column] = width;
    });
    connect(&model, &ListModel::aboutToMerge, this, &ListTable::notePlace);
    connect(&model, &ListModel::merged, this, &ListTable::returnToPlace);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &ListTable::reportView);
    connect(verticalScrollBar(), &QScrollBar::sliderReleased, this, &ListTable::reportView);
    // A click or Enter on the current row changes nothing in the view, but must open it again.
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated})
        connect(this, signal, this, [this](const QModelIndex& index) { emit rowChosen(rows_.rowAt(index.row())); });
}

void ListTable::buildColumnMenu() {
    for (int column = 0; column < rows_.columnCount(); ++column) {
        QAction* action = columnMenu_->addAction(titleOf(columnAt(column)), this, [this, column](bool shown) {
            chosen_[column] = shown;
            fitColumns();
        });
        action->setCheckable(true);
        connect(columnMenu_, &QMenu::aboutToShow, action, [this, action, column] {
            action->setChecked(!isColumnHidden(column));
            action->setEnabled(isColumnHidden(column) || header()->count() - header()->hiddenSectionCount() > 1);
        });
    }
    columnMenu_->addSeparator();
    columnMenu_->addAction(tr("Reset columns"), this, &ListTable::resetColumns);
}

bool ListTable::isWanted(int column) const {
    return chosen_.contains(column) ? chosen_.at(column) : columnAt(column).prominent;
}

void ListTable::resetColumns() {
    chosen_.clear();
    draggedWidths_.clear();
    fitColumns();
}

void ListTable::save(QSettings& settings) const {
    settings.remove("shown");
    settings.remove("width");
    for (const auto& [column, shown] : chosen_)
        settings.setValue("shown/" + toQt(columnAt(column).name), shown);
    for (const auto& [column, width] : draggedWidths_)
        settings.setValue("width/" + toQt(columnAt(column).name), width);
}

void ListTable::restore(const QSettings& settings) {
    for (int column = 0; column < rows_.columnCount(); ++column) {
        const QString name = toQt(columnAt(column).name);
        if (const QVariant shown = settings.value("shown/" + name); shown.isValid())
            chosen_[column] = shown.toBool();
        if (const int width = settings.value("width/" + name).toInt(); width > 0)
            draggedWidths_[column] = width;
    }
    fitColumns();
}

void ListTable::fitColumns() {
    const QScopedValueRollback guard(adjusting_, true);
    std::map<int, Width> widths;
    int spare = viewport()->width();
    for (int column = 0; column < rows_.columnCount(); ++column) {
        if (!isWanted(column))
            continue;
        widths[column] = draggedWidths_.contains(column) ? Width{draggedWidths_[column]} : widthOf(columnAt(column));
        spare -= widths[column].least;
    }
    // Columns that the user has arranged stay as they are, and scroll sideways.
    const bool isArranged = !chosen_.empty() || !draggedWidths_.empty();
    for (const int column : expendableColumns(rows_.listing().columns)) {
        if (!isArranged && spare < 0 && widths.contains(column))
            spare += widths.extract(column).mapped().least;
    }
    int shares = 0;
    for (int column = 0; column < rows_.columnCount(); ++column) {
        setColumnHidden(column, !widths.contains(column));
        shares += widths.contains(column) ? widths[column].share : 0;
    }
    for (const auto& [column, width] : widths) {
        const int extra = width.share > 0 && spare > 0 ? spare * width.share / shares : 0;
        spare -= extra;
        shares -= width.share;
        setColumnWidth(column, width.least + extra);
    }
    // The arrow keys do not move from a hidden cell.
    if (const QModelIndex cell = currentIndex(); cell.isValid() && !widths.empty() && !widths.contains(cell.column()))
        selectionModel()->setCurrentIndex(cell.siblingAtColumn(widths.begin()->first), QItemSelectionModel::NoUpdate);
}

void ListTable::mark(std::function<bool(const ListRow&)> matches) {
    marked_ = std::move(matches);
    applyMark();
}

void ListTable::applyMark() {
    if (!marked_ || (currentIndex().isValid() && marked_(rows_.rowAt(currentIndex().row()))))
        return;
    const QScopedValueRollback guard(adjusting_, true);
    const int scrolled = verticalScrollBar()->value();
    selectionModel()->clear();
    for (int row = 0; row < rows_.rowCount(); ++row) {
        if (marked_(rows_.rowAt(row))) {
            selectionModel()->setCurrentIndex(rows_.index(row, std::max(0, header()->logicalIndexAt(0))),
                                              QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
            break;
        }
    }
    verticalScrollBar()->setValue(scrolled);
}

void ListTable::goToTop() {
    if (rows_.startsList())
        scrollToTop();
    else
        rows_.restart(rows_.query());
}

void ListTable::notePlace() {
    adjusting_ = true;
    const int first = verticalScrollBar()->value();
    // New rows come into view at the top, until they have pushed the open row halfway down.
    const QRect current = visualRect(currentIndex());
    const bool isReading = marked_ && current.top() > viewport()->height() / 2 && current.top() < viewport()->height();
    const bool atTop = first == 0 && rows_.startsList() && !isReading;
    topRow_ = atTop || first >= rows_.rowCount() ? std::nullopt : std::optional(rows_.rowAt(first).cursor);
}

void ListTable::returnToPlace() {
    executeDelayedItemsLayout();
    updateGeometries();
    applyMark();
    verticalScrollBar()->setValue(topRow_ ? rows_.rowFrom(*topRow_) : 0);
    adjusting_ = false;
    reportView();
}

void ListTable::reportView() {
    // Rows that slide under a dragged handle would make the list run away.
    if (adjusting_ || verticalScrollBar()->isSliderDown())
        return;
    const int first = verticalScrollBar()->value();
    rows_.lookAt(first, first + verticalScrollBar()->pageStep());
}

void ListTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTreeView::currentChanged(current, previous);
    if (!adjusting_ && current.isValid())
        emit rowChosen(rows_.rowAt(current.row()));
}

void ListTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy))
        copySelection();
    else if (event->key() == Qt::Key_Home && !rows_.startsList())
        goToTop();
    else
        QTreeView::keyPressEvent(event);
}

void ListTable::contextMenuEvent(QContextMenuEvent* event) {
    const QModelIndex cell = event->reason() == QContextMenuEvent::Mouse ? indexAt(event->pos()) : currentIndex();
    if (!cell.isValid())
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Copy “%1”").arg(titleOf(columnAt(cell.column()))), this,
                    [this, text = cell.data(fullTextRole).toString()] { copyText(text, this); });
    menu->addAction(tr("Copy selected rows"), this, &ListTable::copySelection);
    menu->popup(event->globalPos());
}

void ListTable::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    fitColumns();
}

void ListTable::focusInEvent(QFocusEvent* event) {
    // Qt would make the first row current, unseen, and the Down key would then skip it.
    QAbstractScrollArea::focusInEvent(event);
    viewport()->update();
}

void ListTable::copySelection() {
    QStringList lines;
    for (int row = 0; row < rows_.rowCount(); ++row) {
        if (!selectionModel()->rowIntersectsSelection(row))
            continue;
        QStringList cells;
        for (int column = 0; column < rows_.columnCount(); ++column) {
            if (!isWanted(column))
                continue;
            QString text = rows_.index(row, column).data(fullTextRole).toString().simplified();
            // These lines end up in spreadsheets, which would run a customer's name as a formula.
            if (columnAt(column).type != FieldType::Amount && !text.isEmpty() && QString("=+-@\"").contains(text[0]))
                text.prepend('\'');
            cells << text;
        }
        lines << cells.join('\t');
    }
    if (!lines.isEmpty())
        copyText(lines.join('\n'), this);
}

} // namespace paydesk::ui
