#pragma once

#include "ui/widgets/page.h"
#include "ui/workspace/lane.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace paydesk::ui {

class FactList;
class IdButton;
class ListPanel;
class Workspace;

/// One run's items, with the chosen one's fields before and after beside them.
class RunItems : public QWidget {
    Q_OBJECT
public:
    RunItems(Workspace& workspace, RunId run);

    void refresh();
    bool isLoaded() const;

signals:
    void recordWanted(const paydesk::RecordKey& key);

private:
    void layOut();
    void applyFilter();
    void choose(const ListRow& item);
    void showItem(const ListRow& item, const std::vector<FieldChange>& changes);

    Workspace& workspace_;
    RunId run_;
    ListRow chosen_;
    QComboBox* outcome_;
    ListPanel* list_;
    QWidget* side_;
    IdButton* id_;
    QLabel* origin_;
    QPushButton* open_;
    FactList* facts_;
    Job job_;
};

} // namespace paydesk::ui
