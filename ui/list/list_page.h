#pragma once

#include "ui/detail/detail_page.h"
#include "ui/list/list_panel.h"

namespace paydesk::ui {

class FilterBar;

/// Any list, with its filters above it and the chosen row's detail beside it.
class ListPage : public DetailPage {
    Q_OBJECT
public:
    ListPage(Workspace& workspace, const ListSpec& spec);
    ~ListPage() override;

    void refresh() override;
    void present(const Subject& subject) override;
    void narrow(const PageLink& link) override;
    bool isLoaded() const override;

protected:
    ListPanel& list() const { return *list_; }
    void addTool(QWidget* tool);
    void applyFilters();

private:
    void addTools();
    QString settingsGroup() const;

    Subject (*subjectOf_)(const ListRow& row);
    FilterBar* filters_;
    ListPanel* list_;
    QSplitter* splitter_;
};

} // namespace paydesk::ui
