#pragma once

#include "ui/list/list_model.h"

#include <QMenu>
#include <QSettings>
#include <QTreeView>

#include <map>

namespace paydesk::ui {

/// Shows a `ListModel`, and keeps the selection and the scroll position while rows come and go.
class ListTable : public QTreeView {
    Q_OBJECT
public:
    explicit ListTable(ListModel& model);

    QMenu* columnMenu() const { return columnMenu_; }
    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

    /// Highlights the row that `matches`, now or whenever it is loaded, without `rowChosen`.
    void mark(std::function<bool(const ListRow&)> matches);
    void goToTop();

signals:
    void rowChosen(const paydesk::ListRow& row);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;

private:
    const Column& columnAt(int column) const { return rows_.listing().columns.at(static_cast<std::size_t>(column)); }
    bool isWanted(int column) const;
    void buildColumnMenu();
    void resetColumns();
    void fitColumns();
    void notePlace();
    void returnToPlace();
    void reportView();
    void applyMark();
    void copySelection();

    ListModel& rows_;
    QMenu* columnMenu_;
    std::map<int, bool> chosen_;
    std::map<int, int> draggedWidths_;
    std::function<bool(const ListRow&)> marked_;
    std::optional<Cursor> topRow_;
    bool adjusting_ = false; ///< While changes come from the program and not from the user.
};

} // namespace paydesk::ui
