#include "ui/widgets/request_dialog.h"

#include <QCheckBox>

namespace paydesk::ui {

RequestDialog::RequestDialog(Lane& lane, const Proposal& proposal, QWidget* parent)
    : Dialog(parent), request_(proposal.request), reason_(makeField("reason", tr("Reason, for the audit trail"))),
      fields_(new QWidget), filing_(new RequestFiling(lane)),
      confirm_(makeButton("confirm", proposal.verb, ButtonLook::Primary)), cancel_(makeButton("cancel", {})) {
    setWindowTitle(confirm_->text());
    reason_->setMaxLength(500);
    // A step that is retried may be a charge or a refund, which Enter in a field must not set off.
    confirm_->setDefault(request_.action != Action::RetrySaga);

    makeColumn(fields_, {}, space::medium)->addWidget(reason_);
    auto* column = makeDialogColumn(this, 440);
    column->addWidget(makeParagraph(proposal.question, TextLook::Heading));
    column->addWidget(new IdButton(proposal.subject));
    column->addWidget(makeParagraph(proposal.effect, TextLook::Muted));
    column->addWidget(fields_);
    column->addWidget(filing_);
    column->addLayout(makeRow({nullptr, cancel_, confirm_}));
    showState();
    reason_->setFocus();

    connect(reason_, &QLineEdit::textChanged, this, &RequestDialog::showState);
    connect(confirm_, &QPushButton::clicked, this, &RequestDialog::file);
    connect(cancel_, &QPushButton::clicked, this, &QDialog::reject);
    connect(filing_, &RequestFiling::carriedOut, this, &QDialog::accept);
    connect(filing_, &RequestFiling::busyChanged, this, [this] {
        showState();
        if (!filing_->isBusy())
            reason_->setFocus();
    });
}

void RequestDialog::demand(const QString& question, const QString& answer) {
    demanded_ = answer;
    answer_ = makeField("answer", question);
    answer_->setPlaceholderText({});
    fields_->layout()->addWidget(makeParagraph(question));
    fields_->layout()->addWidget(answer_);
    connect(reason_, &QLineEdit::returnPressed, answer_, qOverload<>(&QWidget::setFocus));
    connect(answer_, &QLineEdit::textChanged, this, &RequestDialog::showState);
}

void RequestDialog::askForDetails(const QString& purpose) {
    details_ = makeField("details", purpose);
    details_->setMaxLength(longestId);
    qobject_cast<QBoxLayout*>(fields_->layout())->insertWidget(0, details_);
    connect(details_, &QLineEdit::returnPressed, reason_, qOverload<>(&QWidget::setFocus));
    details_->setFocus();
    connect(details_, &QLineEdit::textChanged, this, &RequestDialog::showState);
}

void RequestDialog::offerInstead(const QString& text, const Request& request) {
    auto* box = new QCheckBox(text);
    box->setObjectName("instead");
    fields_->layout()->addWidget(box);
    connect(box, &QCheckBox::toggled, this,
            [this, request, proposed = request_](bool ticked) { request_ = ticked ? request : proposed; });
}

void RequestDialog::showState() {
    const bool busy = filing_->isBusy();
    const bool isAnswered = answer_ == nullptr || answer_->text().trimmed() == demanded_;
    const bool hasDetails = details_ == nullptr || !details_->text().trimmed().isEmpty();
    fields_->setEnabled(!busy);
    confirm_->setEnabled(!busy && isAnswered && hasDetails && !reason_->text().trimmed().isEmpty());
    // A filed request cannot be taken back.
    cancel_->setText(busy ? tr("Close") : tr("Cancel"));
}

void RequestDialog::file() {
    request_.reason = reason_->text().trimmed().toStdString();
    if (details_ != nullptr)
        request_.details = details_->text().trimmed().toStdString();
    // On no button, so that a second Enter does not close it before the outcome is shown.
    setFocus();
    filing_->start(request_);
}

} // namespace paydesk::ui
