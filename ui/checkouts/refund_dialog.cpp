#include "ui/checkouts/refund_dialog.h"

#include "core/base/errors.h"
#include "core/model/lang.h"
#include "ui/checkouts/saga_view.h"
#include "ui/detail/balance_card.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <functional>
#include <utility>

namespace paydesk::ui {

RefundDialog::RefundDialog(Workspace& workspace, RecordKey payment, QWidget* parent)
    : Dialog(parent), workspace_(workspace), payment_(std::move(payment)),
      heading_(makeParagraph(tr("Refund this payment?"), TextLook::Heading)),
      customer_(makeParagraph({}, TextLook::Muted)), balance_(new BalanceCard), notice_(new Banner("refundNotice")),
      fields_(new QWidget), amount_(makeField("refundAmount", tr("Amount"))), left_(makeLabel({}, TextLook::Muted)),
      reason_(makeField("reason", tr("Reason, for the audit trail"))), hint_(makeParagraph({}, TextLook::Caption)),
      filing_(new RequestFiling(workspace.detailLane())), outcome_(new Banner("refundOutcome")),
      again_(makeButton("lookAgain", tr("Look at it again"))), cancel_(makeButton("cancel", {})),
      confirm_(makeButton("confirm", {}, ButtonLook::Primary)) {
    setWindowTitle(tr("Refund"));
    layOut();
    for (const QLineEdit* field : {amount_, reason_})
        connect(field, &QLineEdit::textChanged, this, &RefundDialog::showState);
    // Enter leads no further than the reason: held down or pressed from habit, it must not move money.
    connect(amount_, &QLineEdit::returnPressed, reason_, qOverload<>(&QWidget::setFocus));
    connect(confirm_, &QPushButton::clicked, this, &RefundDialog::file);
    connect(again_, &QPushButton::clicked, this, &RefundDialog::load);
    connect(cancel_, &QPushButton::clicked, this, &QDialog::reject);
    connect(&workspace, &Workspace::changed, this, &RefundDialog::showState);
    connect(&watching_, &QTimer::timeout, this, &RefundDialog::watch);
    connect(filing_, &RequestFiling::busyChanged, this, &RefundDialog::showState);
    connect(filing_, &RequestFiling::carriedOut, this, [this](const RequestOutcome& outcome) {
        saga_ = outcome.run;
        outcome_->present(Tone::Info, tr("The refund has begun."));
        watching_.start(300ms);
        showState();
    });
    load();
    showState();
}

void RefundDialog::layOut() {
    heading_->setObjectName("refundHeading");
    left_->setObjectName("refundLeft");
    hint_->setObjectName("refundHint");
    amount_->setMaxLength(24);
    amount_->setFixedWidth(140);
    amount_->setAlignment(Qt::AlignRight);
    reason_->setMaxLength(500);
    auto* fields = makeColumn(fields_, {}, space::medium);
    fields->addLayout(makeRow({amount_, left_, nullptr}));
    fields->addWidget(reason_);
    fields->addWidget(hint_);
    auto* column = makeDialogColumn(this, 480);
    for (QWidget* part : std::initializer_list<QWidget*>{heading_, new IdButton(toQt(payment_.id)), customer_, balance_,
                                                         notice_, fields_, filing_, outcome_})
        column->addWidget(part);
    column->addLayout(makeRow({again_, nullptr, cancel_, confirm_}));
    balance_->hide();
}

void RefundDialog::load() {
    job_ = workspace_.detailLane().read([key = payment_](Connection& database) { return offerRefund(database, key); },
                                        std::bind_front(&RefundDialog::showOffer, this),
                                        [this](const Failure& failure) {
                                            notice_->present(Tone::Bad, failure.text,
                                                             {tr("Try again"), [this] { load(); }});
                                        });
}

void RefundDialog::showOffer(RefundOffer offer) {
    offer_ = std::move(offer);
    isSpent_ = false;
    filing_->hide();
    const Record& payment = offer_.payment;
    heading_->setText(offer_.left ? tr("Refund this payment?") : tr("This cannot be refunded from here"));
    customer_->setText(joined({titleOf(payment.key), briefly(payment.customerName), briefly(payment.customerEmail)}));
    balance_->present(balanceOf(payment));
    QStringList notices{toQt(offer_.hindrance)};
    for (const std::string& warning : offer_.warnings)
        notices << toQt(warning);
    if (const QString text = joined(notices, "\n"); text.isEmpty())
        notice_->hide();
    else
        notice_->present(offer_.left ? Tone::Warning : Tone::Info, text);
    if (offer_.left) {
        left_->setText(tr("of %1 left to refund").arg(toQt(formatMoney(*offer_.left))));
        // A partial amount must not turn into a full one at a second look.
        if (amount_->text().isEmpty())
            amount_->setText(toQt(formatNumber(*offer_.left)).remove(','));
    }
    showState();
    if (offer_.left && reason_->isEnabled())
        reason_->setFocus();
    else
        cancel_->setFocus();
    centre();
}

std::optional<Money> RefundDialog::typedAmount(QString& complaint) const {
    if (!offer_.left)
        return std::nullopt;
    try {
        return Money{parseRefundAmount(amount_->text().trimmed().toStdString(), *offer_.left), offer_.left->currency};
    } catch (const InputError& error) {
        complaint = toQt(capitalised(error.what()));
        return std::nullopt;
    }
}

void RefundDialog::showState() {
    QString complaint;
    const auto amount = typedAmount(complaint);
    const QString obstacle = workspace_.obstacleTo(Role::Operator);
    const bool isOpen = offer_.left && saga_ == 0;
    setStyleFlag(amount_, "invalid", !complaint.isEmpty());
    hint_->setText(!obstacle.isEmpty()    ? obstacle
                   : !complaint.isEmpty() ? complaint
                                          : tr("The money goes back the way it came. This cannot be undone."));
    fields_->setVisible(isOpen);
    fields_->setEnabled(!isSpent_ && obstacle.isEmpty());
    confirm_->setVisible(isOpen);
    confirm_->setText(amount ? tr("Refund %1").arg(toQt(formatMoney(*amount))) : tr("Refund"));
    confirm_->setEnabled(!isSpent_ && obstacle.isEmpty() && amount && !reason_->text().trimmed().isEmpty());
    again_->setVisible(isOpen && isSpent_ && !filing_->isBusy());
    // A filed request cannot be taken back.
    cancel_->setText(isOpen && !isSpent_ ? tr("Cancel") : tr("Close"));
}

void RefundDialog::file() {
    QString complaint;
    const auto amount = typedAmount(complaint);
    if (!amount || std::exchange(isSpent_, true))
        return;
    // On no button, so that a second Enter does not close it before the outcome is shown.
    setFocus();
    filing_->start(refundRequest(offer_.payment, amount->minor, reason_->text().trimmed().toStdString()));
}

void RefundDialog::watch() {
    if (job_.isRunning())
        return;
    job_ = workspace_.detailLane().read(
        [number = saga_, key = payment_](Connection& database) {
            auto saga = loadSaga(database, number);
            return std::pair(std::move(saga), findRecord(database, key));
        },
        [this](const std::pair<std::optional<Saga>, std::optional<Record>>& found) {
            if (found.second)
                balance_->present(balanceOf(*found.second));
            showSaga(found.first);
        },
        [this](const Failure& failure) {
            outcome_->present(Tone::Warning,
                              tr("The refund has begun, but its outcome is not known. %1").arg(failure.text));
        });
}

void RefundDialog::showSaga(const std::optional<Saga>& saga) {
    if (!saga)
        return;
    const bool isDone = saga->status == SagaStatus::Refunded;
    const QString amount = toQt(formatMoney(saga->amount));
    heading_->setText((isDone                                ? tr("%1 is refunded")
                       : saga->status == SagaStatus::Running ? tr("Refunding %1…")
                                                             : tr("The refund of %1 did not go through"))
                          .arg(amount));
    outcome_->present(isDone ? Tone::Good : toneOf(nameOf(saga->status)), standingOf(*saga),
                      {tr("Its steps"), [this] {
                           accept();
                           emit linkFollowed(SagaId{saga_});
                       }});
    if (saga->hasEnded()) {
        watching_.stop();
        cancel_->setFocus();
        emit workspace_.refreshWanted();
    }
}

} // namespace paydesk::ui
