#include "ui/widgets/link_table.h"

#include "core/support/wording.h"
#include "ui/widgets/cells.h"

#include <QHeaderView>
#include <QScrollBar>

#include <algorithm>
#include <utility>

namespace paydesk::ui {

LinkTable::LinkTable(const QString& name, const QString& purpose, std::vector<FieldType> types, int widest,
                     const QTimeZone& zone)
    : types_(std::move(types)), zone_(zone), model_(new QStandardItemModel(0, static_cast<int>(types_.size()), this)) {
    setObjectName(name);
    setAccessibleName(purpose);
    styleAsTable(*this);
    setModel(model_);
    setHeaderHidden(true);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(widest, QHeaderView::Stretch);
    viewport()->setCursor(Qt::PointingHandCursor);
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(this, signal, this, [this](const QModelIndex& index) {
            // A copy, since following it may replace the rows.
            emit followed(Subject{rows_.at(static_cast<std::size_t>(index.row())).subject});
        });
    }
}

void LinkTable::present(std::vector<Row> rows) {
    if (rows == rows_)
        return;
    const int scrolled = verticalScrollBar()->value();
    const Subject current =
        currentIndex().isValid() ? rows_.at(static_cast<std::size_t>(currentIndex().row())).subject : Subject{};
    model_->setRowCount(0);
    rows_ = std::move(rows);
    for (const Row& row : rows_) {
        QList<QStandardItem*> cells;
        for (std::size_t column = 0; column < types_.size(); ++column) {
            cells << new QStandardItem;
            for (const int role : {int{Qt::DisplayRole}, int{Qt::ToolTipRole}, fieldTypeRole, toneRole, fullTextRole})
                cells.back()->setData(cellData(row.values.at(column), types_[column], zone_, role), role);
        }
        model_->appendRow(cells);
    }
    const auto kept = std::ranges::find(rows_, current, &Row::subject);
    setCurrentIndex(model_->index(static_cast<int>(kept - rows_.begin()), 0));
    executeDelayedItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

LinkTable* makeRecordTable(const QString& name, const QString& purpose, const QTimeZone& zone) {
    using enum FieldType;
    return new LinkTable(name, purpose, {Word, Status, Amount, Time}, 3, zone);
}

std::vector<LinkTable::Row> rowsOf(std::span<const Record> records) {
    std::vector<LinkTable::Row> rows;
    for (const Record& record : records) {
        rows.push_back({{std::string(nameOf(record.key.kind)), std::string(record.status ? nameOf(*record.status) : ""),
                         valueOrUnknown(moneyOf(record)), valueOrUnknown(record.createdAt)},
                        record.key});
    }
    return rows;
}

} // namespace paydesk::ui
