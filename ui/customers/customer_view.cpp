#include "ui/customers/customer_view.h"

#include "core/support/wording.h"
#include "ui/verdicts/access_dialog.h"
#include "ui/verdicts/twice_dialog.h"
#include "ui/widgets/link_table.h"
#include "ui/widgets/record_link.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QGridLayout>

#include <functional>
#include <utility>

namespace paydesk::ui {
namespace {

using Type = FieldType;

LinkTable::Row rowOf(const Record& record) {
    const auto item = record.items.empty() ? std::nullopt : record.items.front().description;
    const QString what = briefly(record.name ? record.name : item);
    return {
        {valueOrUnknown(record.createdAt),
         joined({titleOf(record.key), what, record.archived ? CustomerView::tr("archived") : QString()}).toStdString(),
         valueOrUnknown(moneyOf(record)), std::string(record.status ? nameOf(*record.status) : "")},
        subjectFor(record.key)};
}

} // namespace

template <class Opened> void CustomerView::openDialog() {
    auto* dialog = new Opened(workspace_, customer_.value().id, this);
    connect(dialog, &Opened::linkFollowed, this, &CustomerView::linkFollowed);
    dialog->open();
}

CustomerView::CustomerView(Workspace& workspace)
    : workspace_(workspace), placeholder_(new Placeholder("customerPlaceholder")), content_(new QWidget),
      name_(makeLabel({}, TextLook::Title)), contact_(makeParagraph({}, TextLook::Muted)), access_(new Pill),
      idButton_(new IdButton), totals_(new QFrame), tabs_(new QTabWidget),
      records_(new LinkTable("customerRecords", tr("Records"), {Type::Time, Type::Text, Type::Amount, Type::Status}, 1,
                             workspace.zone())),
      timeline_(new LinkTable("customerTimeline", tr("Timeline"), {Type::Time, Type::Word, Type::Text, Type::Amount}, 2,
                              workspace.zone())),
      cut_(new Banner("customerCut")) {
    name_->setObjectName("customerName");
    name_->setMinimumWidth(1);
    access_->setObjectName("customerAccess");
    idButton_->setObjectName("customerId");
    totals_->setObjectName("card");
    tabs_->setObjectName("customerTabs");
    auto* grid = new QGridLayout(totals_);
    grid->setContentsMargins(padding(space::medium, space::small));
    grid->setVerticalSpacing(2);
    tabs_->addTab(records_, {});
    tabs_->addTab(timeline_, tr("Timeline"));
    auto* column = makeColumn(content_);
    column->addLayout(buildHead());
    column->addWidget(tabs_, 1);
    column->addWidget(cut_);
    addWidget(placeholder_);
    addWidget(content_);
    setFocusProxy(records_);
    for (const LinkTable* table : {records_, timeline_})
        connect(table, &LinkTable::followed, this, &CustomerView::linkFollowed);
}

QLayout* CustomerView::buildHead() {
    QPushButton* twice = makeButton("customerChargedTwice", tr("Charged twice?"), ButtonLook::Small);
    QPushButton* access = makeButton("customerNoAccess", tr("No access?"), ButtonLook::Small);
    QToolButton* link = makeIconButton("copyCustomerLink", "link-45deg", tr("Copy a link to this customer"));
    QToolButton* close = makeIconButton("closeCustomer", "x-lg", tr("All customers (Esc)"));
    connect(twice, &QPushButton::clicked, this, &CustomerView::openDialog<TwiceDialog>);
    connect(access, &QPushButton::clicked, this, &CustomerView::openDialog<AccessDialog>);
    connect(link, &QToolButton::clicked, this, [this, link] { copyText(linkToCustomer(customer_.value().id), link); });
    connect(close, &QToolButton::clicked, this, &CustomerView::closeWanted);

    auto* head = makeColumn(nullptr, {space::large, space::medium, space::large, space::small}, space::tiny);
    head->addLayout(makeRow({name_, access_, nullptr, link, close}));
    head->addLayout(makeRow({idButton_, nullptr, twice, access}, {}, space::tiny));
    head->addWidget(contact_);
    head->addSpacing(space::tiny);
    head->addWidget(totals_);
    return head;
}

void CustomerView::present(const std::string& id) {
    if (id != id_) {
        id_ = id;
        answered_ = false;
        customer_.reset();
        records_->present({});
        timeline_->present({});
        placeholder_->presentLoading();
        setCurrentWidget(placeholder_);
    }
    load();
}

void CustomerView::refresh() {
    if (poll_.isDue())
        load();
}

void CustomerView::load() {
    const auto read = [id = id_](Connection& database) {
        // One of Stripe's ids leads to the merchant's own customer.
        return loadCustomer(database, customerOf(database, {id, Provider::Stripe, Kind::Customer}).value_or(id));
    };
    poll_.read(workspace_.listLane(), read, std::bind_front(&CustomerView::accept, this),
               [this](const Failure& failure) {
                   answered_ = true;
                   // What is on screen stays useful during an outage, which the window announces.
                   if (customer_ && failure.trouble == Trouble::Unavailable)
                       return;
                   placeholder_->present("exclamation-triangle", tr("This customer could not be loaded"), failure.text,
                                         {tr("Try again"), [this] { load(); }});
                   setCurrentWidget(placeholder_);
               });
}

void CustomerView::accept(std::optional<Customer> customer) {
    answered_ = true;
    const auto was = std::exchange(customer_, std::move(customer));
    if (!customer_) {
        placeholder_->present("question-circle", tr("No customer has this id"), toQt(id_),
                              {tr("All customers"), [this] { emit closeWanted(); }});
        setCurrentWidget(placeholder_);
        return;
    }
    setCurrentWidget(content_);
    if (was == customer_)
        return;
    name_->setText(customer_->name ? briefly(customer_->name) : tr("Customer"));
    access_->present(customer_->hasAccess ? tr("Has access") : tr("No subscription in force"),
                     customer_->hasAccess ? Tone::Good : Tone::Neutral);
    idButton_->setId(toQt(customer_->id));
    QStringList contact{briefly(customer_->email)};
    for (const std::string& id : customer_->stripeIds) {
        if (id != customer_->id)
            contact << tr("%1 at Stripe").arg(toQt(id));
    }
    contact_->setText(joined(contact));
    contact_->setHidden(contact_->text().isEmpty());
    showTotals();
    showTables();
}

void CustomerView::showTotals() {
    auto* grid = qobject_cast<QGridLayout*>(totals_->layout());
    qDeleteAll(totals_->findChildren<QLabel*>());
    int row = 0;
    const auto addRow = [&](const QStringList& texts, TextLook look) {
        int column = 0;
        for (const QString& text : texts)
            grid->addWidget(makeLabel(text, look), row, column++, Qt::AlignRight);
        ++row;
    };
    addRow({tr("Paid"), tr("Refunded"), tr("Disputed")}, TextLook::Caption);
    for (const Spending& spent : customer_.value().spending) {
        const QString paid = toQt(formatMoney(spent.captured));
        addRow({spent.live ? paid : tr("Test money: %1").arg(paid), toQt(formatMoney(spent.refunded)),
                toQt(formatMoney(spent.disputed))},
               TextLook::Strong);
    }
    totals_->setVisible(row > 1);
}

void CustomerView::showTables() {
    const Customer& customer = customer_.value();
    std::vector<LinkTable::Row> records;
    for (const Record& record : customer.records)
        records.push_back(rowOf(record));
    records_->present(std::move(records));
    tabs_->setTabText(0, tr("Records (%1)").arg(customer.records.size()));

    std::vector<LinkTable::Row> moments;
    for (auto moment = customer.timeline.rbegin(); moment != customer.timeline.rend(); ++moment) {
        moments.push_back(
            {{moment->at, std::string(nameOf(moment->record.provider)), moment->text, valueOrUnknown(moment->amount)},
             subjectFor(moment->record)});
    }
    timeline_->present(std::move(moments));
    if (customer.isCut)
        cut_->present(Tone::Neutral, tr("Only the newest records are shown. Search finds older ones by their id."));
    else
        cut_->hide();
}

} // namespace paydesk::ui
