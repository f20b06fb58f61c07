#include "ui/customers/customers_page.h"

#include "ui/customers/customer_view.h"
#include "ui/list/list_panel.h"
#include "ui/workspace/workspace.h"

#include <variant>

namespace paydesk::ui {

CustomersPage::CustomersPage(Workspace& workspace)
    : DetailPage(workspace), stage_(new QStackedWidget), finder_(new QTabWidget),
      customer_(new CustomerView(workspace)) {
    finder_->setObjectName("finder");
    addRecent();
    addUnowned(Kind::Payment, tr("Payments with no owner"));
    addUnowned(Kind::Subscription, tr("Subscriptions with no owner"));
    stage_->addWidget(finder_);
    stage_->addWidget(customer_);
    makeColumn(this)->addWidget(besideDetail(stage_));

    // A list is read when it is first looked at.
    const auto showList = [this] {
        list().model().restart({});
        showOnStage(finder_);
    };
    connect(finder_, &QTabWidget::currentChanged, this, showList);
    connect(customer_, &CustomerView::linkFollowed, this, &CustomersPage::followFromDetail);
    connect(customer_, &CustomerView::closeWanted, this, [this] { emit linkFollowed({}); });
    showList();
}

void CustomersPage::addRecent() {
    auto* recent = new ListPanel(workspace(), {&recentCustomersListing(), "paid_at", tr("No customers yet"),
                                               tr("They appear with their first payment.")});
    finder_->addTab(recent, tr("Recent customers"));
    // Not `rowChosen`: the arrow keys would leave the list at their first step.
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(&recent->table(), signal, this, [this, recent](const QModelIndex& index) {
            emit linkFollowed(CustomerId{recent->textAt(recent->model().rowAt(index.row()), "owner").toStdString()});
        });
    }
}

void CustomersPage::addUnowned(Kind kind, const QString& title) {
    auto* unowned =
        new ListPanel(workspace(), {&unownedListing(kind), kind == Kind::Payment ? "created_at" : "active_from",
                                    tr("Each has an owner"),
                                    tr("A purchase that names no customer is listed here, to be assigned.")});
    finder_->addTab(unowned, title);
    connect(&unowned->table(), &ListTable::rowChosen, this, [this](const ListRow& row) { choose(recordOf(row)); });
}

ListPanel& CustomersPage::list() const {
    return *qobject_cast<ListPanel*>(finder_->currentWidget());
}

bool CustomersPage::showsCustomer() const {
    return stage_->currentWidget() == customer_;
}

void CustomersPage::showOnStage(QWidget* shown) {
    stage_->setCurrentWidget(shown);
    setFocusProxy(showsCustomer() ? shown : &list());
}

void CustomersPage::refresh() {
    if (showsCustomer())
        customer_->refresh();
    else
        list().model().refresh();
    DetailPage::refresh();
}

void CustomersPage::present(const Subject& subject) {
    const auto* customer = std::get_if<CustomerId>(&subject);
    hasDetail_ = false;
    if (customer != nullptr)
        customer_->present(customer->id);
    else if (showsCustomer())
        list().model().refresh();
    showOnStage(customer != nullptr ? static_cast<QWidget*>(customer_) : finder_);
    DetailPage::present(customer != nullptr ? Subject{} : subject);
}

bool CustomersPage::isLoaded() const {
    return (showsCustomer() ? customer_->isLoaded() : list().model().isLoaded()) && DetailPage::isLoaded();
}

void CustomersPage::closeDetail() {
    if (hasDetail_)
        present(CustomerId{customer_->id()});
    else if (showsCustomer())
        emit linkFollowed({});
    else
        choose({});
    setFocus();
}

void CustomersPage::followFromDetail(const Subject& subject) {
    if (!showsCustomer() || std::holds_alternative<RunId>(subject) || std::holds_alternative<CustomerId>(subject)) {
        emit linkFollowed(subject);
        return;
    }
    // The place in the history stays the customer, whichever of their records is open.
    hasDetail_ = true;
    DetailPage::present(subject);
}

} // namespace paydesk::ui
