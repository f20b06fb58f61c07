#include "ui/detail/record_actions.h"

#include "core/support/wording.h"
#include "ui/checkouts/refund_dialog.h"
#include "ui/customers/assigning.h"
#include "ui/verdicts/access_dialog.h"
#include "ui/verdicts/twice_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QDesktopServices>
#include <QUrl>

namespace paydesk::ui {

RecordTools::RecordTools() : provider_(makeIconButton("openAtProvider", "box-arrow-up-right", {})) {
    QToolButton* link = makeIconButton("copyLink", "link-45deg", tr("Copy a link to this"));
    setLayout(makeRow({link, provider_}, {}, space::tiny));
    connect(link, &QToolButton::clicked, this, [this, link] { copyText(toQt(linkTo(record_.key)), link); });
    connect(provider_, &QToolButton::clicked, this,
            [this] { QDesktopServices::openUrl(QUrl(toQt(providerUrl(record_)))); });
}

void RecordTools::present(const Record& record) {
    record_ = record;
    provider_->setAccessibleName(tr("Open at %1").arg(toQt(paydesk::titleOf(record.key.provider))));
    provider_->setToolTip(plainTip(provider_->accessibleName() + '\n' + toQt(providerUrl(record))));
}

template <class Opened> void RecordActions::openDialog() {
    auto* dialog = new Opened(workspace_, key_, this);
    connect(dialog, &Opened::linkFollowed, this, &RecordActions::linkFollowed);
    dialog->open();
}

RecordActions::RecordActions(Workspace& workspace)
    : workspace_(workspace), customer_(makeButton("customer", tr("Customer"), ButtonLook::Small)),
      assign_(makeButton("assign", tr("Assign…"), ButtonLook::Small)),
      case_(makeButton("openCase", tr("Open the case"), ButtonLook::Small)),
      twice_(makeButton("chargedTwice", tr("Charged twice?"), ButtonLook::Small)),
      access_(makeButton("noAccess", tr("No access?"), ButtonLook::Small)),
      refund_(makeButton("refund", tr("Refund…"), ButtonLook::Small)) {
    setLayout(makeRow({customer_, assign_, case_, twice_, access_, refund_, nullptr}, {}, space::tiny));
    connect(customer_, &QPushButton::clicked, this, [this] { emit linkFollowed(CustomerId{owner_.value_or("")}); });
    connect(assign_, &QPushButton::clicked, this, [this] { askToAssign(workspace_, key_, this); });
    connect(case_, &QPushButton::clicked, this, [this] { emit linkFollowed(CaseId{key_}); });
    connect(twice_, &QPushButton::clicked, this, &RecordActions::openDialog<TwiceDialog>);
    connect(access_, &QPushButton::clicked, this, &RecordActions::openDialog<AccessDialog>);
    connect(refund_, &QPushButton::clicked, this, &RecordActions::openDialog<RefundDialog>);
    connect(&workspace, &Workspace::changed, this, &RecordActions::showState);
}

void RecordActions::present(const Record& record, const std::optional<std::string>& customer) {
    key_ = record.key;
    owner_ = customer;
    showState();
}

void RecordActions::showState() {
    const bool isPurchase = isOneOf(key_.kind, Kind::Payment, Kind::Subscription);
    customer_->setVisible(owner_.has_value());
    assign_->setVisible(isPurchase && !owner_);
    case_->setVisible(key_.kind == Kind::Dispute);
    twice_->setVisible(isPurchase);
    access_->setVisible(isPurchase);
    // Open to every role, since it also tells who can refund, and where.
    refund_->setVisible(key_.kind == Kind::Payment);
    workspace_.allow(*assign_, Role::Operator);
}

} // namespace paydesk::ui
