#pragma once

#include <QMenu>
#include <QToolButton>

namespace paydesk::ui {

class FilterBar;

/// A menu that keeps a list's filters under a name, in the settings below `group`.
class SavedFilters : public QToolButton {
    Q_OBJECT
public:
    SavedFilters(FilterBar& filters, QString group);

signals:
    void recalled();

private:
    void fillMenu();
    void askForName();
    QString groupOf(const QString& name) const;

    FilterBar& filters_;
    QString group_;
    QMenu* menu_;
    QMenu* forget_;
};

} // namespace paydesk::ui
