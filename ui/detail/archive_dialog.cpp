#include "ui/detail/archive_dialog.h"

#include "ui/widgets/words.h"

namespace paydesk::ui {

ArchiveDialog::ArchiveDialog(Lane& lane, const Record& record, QWidget* parent)
    : QDialog(parent), lane_(lane),
      request_{.action = record.archived ? Action::Restore : Action::Archive, .target = toString(record.key)},
      reason_(new QLineEdit), news_(new Banner("archiveNews")),
      confirm_(makeButton("confirm", record.archived ? tr("Restore") : tr("Archive"), ButtonLook::Primary)),
      cancel_(makeButton("cancel", tr("Cancel"))) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(confirm_->text());
    reason_->setObjectName("reason");
    reason_->setPlaceholderText(tr("Reason, for the audit trail"));
    reason_->setAccessibleName(reason_->placeholderText());
    reason_->setMaxLength(500);
    confirm_->setDefault(true);

    const QString question = record.archived ? tr("Restore this %1?") : tr("Archive this %1?");
    const QString effect = record.archived
                               ? tr("It returns to the lists, and its changes are announced again.")
                               : tr("It leaves the lists, and its changes are no longer announced to your systems. "
                                    "It keeps being updated and can be restored. Nothing changes at the provider.");
    auto* column = makeDialogColumn(this, 440);
    column->addWidget(makeLabel(question.arg(titleOf(record.key.kind).toLower()), TextLook::Heading));
    column->addWidget(new IdButton(toQt(record.key.id)));
    column->addWidget(makeParagraph(effect, TextLook::Muted));
    column->addWidget(reason_);
    column->addWidget(news_);
    column->addLayout(makeRow({nullptr, cancel_, confirm_}));
    setBusy(false);

    connect(reason_, &QLineEdit::textChanged, this, [this] { setBusy(false); });
    connect(confirm_, &QPushButton::clicked, this, &ArchiveDialog::file);
    connect(cancel_, &QPushButton::clicked, this, &QDialog::reject);
    connect(&polling_, &QTimer::timeout, this, &ArchiveDialog::poll);
}

void ArchiveDialog::setBusy(bool busy) {
    reason_->setEnabled(!busy);
    confirm_->setEnabled(!busy && !reason_->text().trimmed().isEmpty());
    // A filed request cannot be taken back.
    cancel_->setText(busy ? tr("Close") : tr("Cancel"));
    if (!busy)
        reason_->setFocus();
}

void ArchiveDialog::file() {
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

void ArchiveDialog::poll() {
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

void ArchiveDialog::conclude(const std::optional<RequestOutcome>& outcome) {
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
