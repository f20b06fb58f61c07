#include "ui/verdicts/verdict_dialog.h"

#include "ui/widgets/words.h"

#include <utility>

namespace paydesk::ui {

VerdictDialog::VerdictDialog(Workspace& workspace, Complaint about, const QString& question, int width, QWidget* parent)
    : Dialog(parent), workspace_(workspace), about_(std::move(about)),
      headline_(makeParagraph(tr("Looking…"), TextLook::Heading)), trouble_(new Banner("verdictTrouble")),
      content_(new QWidget), body_(makeColumn(nullptr, {}, space::medium)), summary_(makeParagraph()),
      copy_(makeButton("copySummary", tr("Copy summary"))), buttons_(makeRow({copy_, nullptr})) {
    setWindowTitle(question);
    headline_->setObjectName("verdict");
    summary_->setObjectName("summary");
    QPushButton* close = makeButton("cancel", tr("Close"));
    buttons_->addWidget(close);
    copy_->setDefault(true);
    copy_->setEnabled(false);

    auto* content = makeColumn(content_, {}, space::tiny);
    content->addLayout(body_);
    content->addSpacing(space::small);
    content->addWidget(makeLabel(tr("Summary for the customer"), TextLook::Caption));
    content->addWidget(summary_);
    auto* column = makeDialogColumn(this, width);
    column->addWidget(headline_);
    column->addWidget(trouble_);
    column->addWidget(content_);
    column->addLayout(buttons_);
    content_->hide();

    connect(copy_, &QPushButton::clicked, this, [this] { copyText(summary_->text(), copy_); });
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
}

void VerdictDialog::addButton(QWidget* button) {
    buttons_->addWidget(button);
    button->hide();
}

void VerdictDialog::conclude(const QString& headline, const std::string& summary) {
    headline_->setText(headline);
    summary_->setText(toQt(summary));
    copy_->setEnabled(true);
    trouble_->hide();
    if (!content_->isHidden())
        return;
    content_->show();
    copy_->setFocus();
    centre();
}

void VerdictDialog::leaveFor(const Subject& subject) {
    accept();
    emit linkFollowed(subject);
}

void VerdictDialog::fail(const Failure& failure) {
    headline_->setText(tr("This could not be worked out"));
    trouble_->present(Tone::Bad, failure.text, {tr("Try again"), [this] { load(); }});
}

} // namespace paydesk::ui
