#pragma once

#include "ui/list/list_table.h"
#include "ui/widgets/page.h"

namespace paydesk::ui {

class Banner;
class CsvExport;
class Placeholder;
class Workspace;

/// The record that the row is or leads to, if any.
Subject recordOf(const ListRow& row);

/// For a narrow place. The other columns stay in the column menu and the export.
Listing showingOnly(Listing listing, std::initializer_list<std::string_view> columns);

/// What tells one list from another.
struct ListSpec {
    const Listing* listing = nullptr; ///< A panel keeps a copy.
    std::string_view timeColumn;      ///< The column that shows the time by which the list is ordered.
    QString emptyTitle;
    QString emptyText;
    Subject (*subjectOf)(const ListRow& row) = recordOf;
};

/// A list's table, with its loading, empty, filtered-out and failed states and its export.
class ListPanel : public QWidget {
    Q_OBJECT
public:
    ListPanel(Workspace& workspace, ListSpec spec);
    ~ListPanel() override;

    ListModel& model() const { return *model_; }
    ListTable& table() const { return *table_; }
    /// Null unless a row is highlighted.
    const ListRow* currentRow() const;
    const FieldValue& valueOf(const ListRow& row, std::string_view column) const;
    QString textAt(const ListRow& row, std::string_view column) const;

    void askWhereToExport();

signals:
    void filtersUnwanted();

private:
    void showState();

    Workspace& workspace_;
    QString emptyTitle_;
    QString emptyText_;
    ListModel* model_;
    ListTable* table_;
    Placeholder* placeholder_;
    Banner* trouble_;
    Banner* farDown_;
    CsvExport* export_;
};

} // namespace paydesk::ui
