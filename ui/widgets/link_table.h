#pragma once

#include "ui/widgets/page.h"

#include <QStandardItemModel>
#include <QTimeZone>
#include <QTreeView>

#include <span>
#include <vector>

namespace paydesk::ui {

/// A table of rows that are already loaded, each leading somewhere.
class LinkTable : public QTreeView {
    Q_OBJECT
public:
    struct Row {
        std::vector<FieldValue> values;
        Subject subject;

        bool operator==(const Row&) const = default;
    };

    /// The column at `widest` takes the room that is left over.
    LinkTable(const QString& name, const QString& purpose, std::vector<FieldType> types, int widest,
              const QTimeZone& zone);

    /// Keeps the current row and the scroll position.
    void present(std::vector<Row> rows);
    const std::vector<Row>& rows() const { return rows_; }

signals:
    void followed(const paydesk::ui::Subject& subject);

private:
    std::vector<FieldType> types_;
    QTimeZone zone_;
    QStandardItemModel* model_;
    std::vector<Row> rows_;
};

/// Kind, status, amount and time, which fit a detail pane.
LinkTable* makeRecordTable(const QString& name, const QString& purpose, const QTimeZone& zone);
std::vector<LinkTable::Row> rowsOf(std::span<const Record> records);

template <class Value> FieldValue valueOrUnknown(const std::optional<Value>& value) {
    return value ? FieldValue{*value} : FieldValue{};
}

} // namespace paydesk::ui
