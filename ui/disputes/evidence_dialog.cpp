#include "ui/disputes/evidence_dialog.h"

#include "core/base/clock.h"
#include "core/support/evidence.h"
#include "ui/disputes/evidence_pdf.h"
#include "ui/widgets/save_dialog.h"
#include "ui/widgets/words.h"

#include <QCheckBox>
#include <QLocale>
#include <QRegularExpression>
#include <QSaveFile>

#include <stdexcept>
#include <utility>

namespace paydesk::ui {
namespace {

QString sizeOf(qint64 bytes) {
    return QLocale::c().formattedDataSize(bytes, 1, QLocale::DataSizeSIFormat);
}

QByteArray composeEvidence(Connection& database, const RecordKey& record, const QString& format, WithNotes notes) {
    const auto found = loadCase(database, record);
    if (!found)
        throw std::runtime_error(EvidenceDialog::tr("The case is no longer recorded.").toStdString());
    if (format == "json")
        return QByteArray::fromStdString(json::serialize(evidenceJson(*found, notes, systemNow())) + '\n');
    const std::string html = evidenceHtml(*found, notes, systemNow());
    return format == "html" ? QByteArray::fromStdString(html)
                            : renderPdf(toQt(html), EvidenceDialog::tr("Evidence for %1").arg(toQt(record.id)));
}

void store(const QByteArray& content, const QString& path) {
    if (std::cmp_greater(content.size(), largestEvidenceBytes))
        throw std::runtime_error(
            EvidenceDialog::tr("It would take %1, and Stripe accepts %2. Leave the notes out, or choose HTML.")
                .arg(sizeOf(content.size()), sizeOf(largestEvidenceBytes))
                .toStdString());
    QSaveFile file(path);
    // It names a customer.
    const bool saved = file.open(QIODevice::WriteOnly) &&
                       file.setPermissions(QFileDevice::ReadOwner | QFileDevice::WriteOwner) &&
                       file.write(content) == content.size() && file.commit();
    if (!saved)
        throw std::runtime_error(file.errorString().toStdString());
}

} // namespace

EvidenceDialog::EvidenceDialog(const Lane& database, RecordKey record, QWidget* parent)
    : Dialog(parent), record_(std::move(record)), format_(makeChoice("evidenceFormat", tr("Format"))),
      notes_(new QCheckBox(tr("Include our internal notes"))), news_(new Banner("evidenceNews")),
      save_(makeButton("saveEvidence", tr("Save…"), ButtonLook::Primary)), close_(makeButton("cancel", tr("Close"))),
      lane_(database.branch()) {
    setWindowTitle(tr("Export evidence"));
    notes_->setObjectName("withNotes");
    format_->addItem(tr("PDF, for the bank"), "pdf");
    format_->addItem(tr("HTML, for a browser"), "html");
    format_->addItem(tr("JSON, for a program"), "json");
    save_->setDefault(true);

    auto* column = makeDialogColumn(this, 460);
    column->addWidget(makeParagraph(windowTitle(), TextLook::Heading));
    column->addWidget(makeParagraph(tr("The payment, its card checks and its history in order, with this customer's "
                                       "earlier payments. Nothing is sent to the provider."),
                                    TextLook::Muted));
    column->addWidget(format_);
    column->addWidget(notes_);
    column->addWidget(news_);
    column->addLayout(makeRow({nullptr, close_, save_}));

    connect(close_, &QPushButton::clicked, this, &QDialog::reject);
    connect(save_, &QPushButton::clicked, this, [this] {
        const QString stem = toQt(record_.id).left(60).replace(QRegularExpression("[^\\w-]"), "-");
        askWhereToSave(this, windowTitle(), "evidence-" + stem, format_->currentData().toString(),
                       [this](const QString& path) { save(path); });
    });
}

void EvidenceDialog::save(const QString& path) {
    save_->setEnabled(false);
    news_->present(Tone::Info, tr("Writing…"));
    job_ = lane_->run(
        [record = record_, format = format_->currentData().toString(), path,
         notes = notes_->isChecked() ? WithNotes::Yes : WithNotes::No](Connection& database, const Reply&) {
            const QByteArray content = composeEvidence(database, record, format, notes);
            store(content, path);
            return content.size();
        },
        [this, path](qint64 bytes) { end(Tone::Good, tr("Saved %1 as %2").arg(sizeOf(bytes), path)); },
        [this, path](const Failure& failure) { end(Tone::Bad, tr("%1 was not written. %2").arg(path, failure.text)); });
}

void EvidenceDialog::end(Tone tone, const QString& text) {
    news_->present(tone, text);
    save_->setEnabled(true);
    (tone == Tone::Good ? close_ : save_)->setFocus();
}

} // namespace paydesk::ui
