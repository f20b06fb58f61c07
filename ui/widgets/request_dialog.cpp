#include "ui/widgets/request_dialog.h"

#include "ui/widgets/words.h"

namespace paydesk::ui {

RequestDialog::RequestDialog(Lane& lane, const Proposal& proposal, QWidget* parent)
    : QDialog(parent), lane_(lane), request_(proposal.request), reason_(new QLineEdit),
      news_(new Banner("requestNews")), confirm_(makeButton("confirm", proposal.verb, ButtonLook::Primary)),
      cancel_(makeButton("cancel", tr("Cancel"))) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(confirm_->text());
    reason_->setObjectName("reason");
    reason_->setPlaceholderText(tr("Reason, for the audit trail"));
    reason_->setAccessibleName(reason_->placeholderText());
    reason_->setMaxLength(500);
    confirm_->setDefault(true);

    auto* column = makeDialogColumn(this, 440);
    column->addWidget(makeParagraph(proposal.question, TextLook::Heading));
    column->addWidget(new IdButton(proposal.subject));
    column->addWidget(makeParagraph(proposal.effect, TextLook::Muted));
    column->addWidget(reason_);
    column->addWidget(news_);
    column->addLayout(makeRow({nullptr, cancel_, confirm_}));
    setBusy(false);

    connect(reason_, &QLineEdit::textChanged, this, [this] { setBusy(false); });
    connect(confirm_, &QPushButton::clicked, this, &RequestDialog::file);
    connect(cancel_, &QPushButton::clicked, this, &QDialog::reject);
    connect(&polling_, &QTimer::timeout, this, &RequestDialog::poll);
}

void RequestDialog::setBusy(bool busy) {
    reason_->setEnabled(!busy);
    confirm_->setEnabled(!busy && !reason_->text().trimmed().isEmpty());
    // A filed request cannot be taken back.
    cancel_->setText(busy ? tr("Close") : tr("Cancel"));
    if (!busy)
        reason_->setFocus();
}

void RequestDialog::file() {
    setBusy(true);
    news_->present(Tone::Info, tr("Waiting for a worker…"));
    request_.reason = reason_->text().trimmed().toStdString();
    job_ =
        lane_.run([request = request_](Connection& database, const Reply&) { return fileRequest(database, request); },
                  [this](std::int64_t filed) {
                      filed_ = filed;
                      patience_.setRemainingTime(4s);
                      polling_.start(150ms);
                  },
                  [this](const Failure& failure) {
                      news_->present(Tone::Bad, failure.text);
                      setBusy(false);
                  });
}

void RequestDialog::poll() {
    if (job_.isRunning())
        return;
    job_ =
        lane_.read([filed = filed_](Connection& database) { return outcomeOf(database, filed); },
                   [this](const std::optional<RequestOutcome>& outcome) { conclude(outcome); },
                   [this](const Failure& failure) {
                       news_->present(Tone::Warning,
                                      tr("The request is filed, but its outcome is not known. %1").arg(failure.text));
                   });
}

void RequestDialog::conclude(const std::optional<RequestOutcome>& outcome) {
    if (!outcome) {
        if (patience_.hasExpired())
            news_->present(Tone::Warning, tr("No worker has taken this yet. It stays filed, and is carried out as soon "
                                             "as “paydesk serve” runs on this database."));
        return;
    }
    polling_.stop();
    if (outcome->done) {
        accept();
        return;
    }
    news_->present(Tone::Bad, toQt(outcome->text));
    setBusy(false);
}

} // namespace paydesk::ui
