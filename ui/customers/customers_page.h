#pragma once

#include "ui/detail/detail_page.h"

#include <QStackedWidget>
#include <QTabWidget>

namespace paydesk::ui {

class CustomerView;
class ListPanel;

/// Recent customers and purchases without an owner, or else one customer.
class CustomersPage : public DetailPage {
    Q_OBJECT
public:
    explicit CustomersPage(Workspace& workspace);

    void refresh() override;
    void present(const Subject& subject) override;
    bool isLoaded() const override;

protected:
    void closeDetail() override;
    void followFromDetail(const Subject& subject) override;

private:
    void addRecent();
    void addUnowned(Kind kind, const QString& title);
    void showOnStage(QWidget* shown);
    ListPanel& list() const;
    bool showsCustomer() const;

    QStackedWidget* stage_;
    QTabWidget* finder_;
    CustomerView* customer_;
    bool hasDetail_ = false; ///< Beside the customer.
};

} // namespace paydesk::ui
