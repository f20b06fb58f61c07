#pragma once

#include "core/listing/listing.h"
#include "ui/widgets/page.h"

#include <QSplitter>

namespace paydesk::ui {

class Banner;
class CsvExport;
class DetailPane;
class FilterBar;
class ListModel;
class ListTable;
class Placeholder;
class Workspace;

/// The record that the row is or leads to, if any.
Subject recordOf(const ListRow& row);

/// What tells one list page from another.
struct ListSpec {
    const Listing* listing = nullptr;
    std::string_view timeColumn; ///< The column that shows the time by which the list is ordered.
    QString emptyTitle;
    QString emptyText;
    Subject (*subjectOf)(const ListRow& row) = recordOf;
};

/// Any list, with its filters above it and the chosen row's detail beside it.
class ListPage : public Page {
    Q_OBJECT
public:
    ListPage(Workspace& workspace, ListSpec spec);
    ~ListPage() override;

    void refresh() override;
    void present(const Subject& subject) override;
    bool isLoaded() const override;

private:
    void layOut();
    void addTools();
    void choose(const Subject& subject);
    void applyFilters();
    void showState();
    void askWhereToExport();
    QString settingsGroup() const;

    Workspace& workspace_;
    ListSpec spec_;
    ListModel* model_;
    FilterBar* filters_;
    ListTable* table_;
    Placeholder* placeholder_;
    Banner* trouble_;
    Banner* farDown_;
    CsvExport* export_;
    DetailPane* detail_;
    QSplitter* splitter_;
};

} // namespace paydesk::ui
