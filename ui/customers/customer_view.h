#pragma once

#include "core/support/customers.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/page.h"
#include "ui/workspace/poll.h"

#include <QStackedWidget>
#include <QTabWidget>

#include <optional>
#include <string>

namespace paydesk::ui {

class LinkTable;
class Workspace;

/// One customer: totals above their records and their timeline, from all providers.
class CustomerView : public QStackedWidget {
    Q_OBJECT
public:
    explicit CustomerView(Workspace& workspace);

    void present(const std::string& id);
    const std::string& id() const { return id_; }
    void refresh();
    bool isLoaded() const { return answered_; }

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();

private:
    template <class Opened> void openDialog();
    QLayout* buildHead();
    void load();
    void accept(std::optional<Customer> customer);
    void showTotals();
    void showTables();

    Workspace& workspace_;
    std::string id_;
    std::optional<Customer> customer_;
    bool answered_ = false;
    Placeholder* placeholder_;
    QWidget* content_;
    QLabel* name_;
    QLabel* contact_;
    Pill* access_;
    IdButton* idButton_;
    QFrame* totals_;
    QTabWidget* tabs_;
    LinkTable* records_;
    LinkTable* timeline_;
    Banner* cut_;
    Poll poll_{0ms};
};

} // namespace paydesk::ui
