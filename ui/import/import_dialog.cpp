#include "ui/import/import_dialog.h"

#include "ui/widgets/words.h"

#include <QFileInfo>

namespace paydesk::ui {
namespace {

constexpr int barSteps = 1000;
constexpr int mostRemarks = 1000;

QString describe(const ImportRemark& remark) {
    const QString file = QFileInfo(toQt(remark.file)).fileName();
    if (remark.line == 0)
        return QString("%1: %2").arg(file, toQt(capitalised(remark.text)));
    return Words::tr("%1, line %2: %3").arg(file, QString::number(remark.line), toQt(capitalised(remark.text)));
}

std::pair<Tone, QString> conclusionOf(const ImportProgress& progress) {
    const bool hasRecords = std::ranges::any_of(progress.verdicts, [](const auto& counted) {
        return !isOneOf(counted.first, Verdict::Informational, Verdict::Failed, Verdict::Rejected);
    });
    if (!hasRecords)
        return {progress.unreadable > 0 ? Tone::Bad : Tone::Warning,
                ImportDialog::tr("No record came of this. Paydesk imports a provider's events or objects, saved as "
                                 "JSON or JSON Lines.")};
    if (progress.unreadable > 0)
        return {
            Tone::Warning,
            ImportDialog::tr("Finished, but %L1 could not be read. The rest is recorded.").arg(progress.unreadable)};
    return {Tone::Good, ImportDialog::tr("Finished.")};
}

} // namespace

ImportDialog::ImportDialog(const Lane& database, const QStringList& files, QWidget* parent)
    : Dialog(parent), lane_(database.branch()), bar_(new QProgressBar), counts_(makeParagraph()),
      remarks_(new QPlainTextEdit), result_(new Banner("importResult")), button_(makeButton("stop", tr("Stop"))) {
    setWindowTitle(tr("Import"));
    bar_->setTextVisible(false);
    bar_->setRange(0, barSteps);
    counts_->setObjectName("importCounts");
    remarks_->setReadOnly(true);
    remarks_->setFixedHeight(140);
    remarks_->setFont(monoFont());
    remarks_->setAccessibleName(tr("Entries that need attention"));

    auto* column = makeDialogColumn(this, 560);
    column->addWidget(makeParagraph(files.size() == 1 ? tr("Import %1").arg(QFileInfo(files.front()).fileName())
                                                      : tr("Import %1 files").arg(files.size()),
                                    TextLook::Heading));
    column->addWidget(makeParagraph(
        tr("Nothing is announced to your systems, and importing a file again changes nothing."), TextLook::Muted));
    for (QWidget* part : std::initializer_list<QWidget*>{bar_, counts_, remarks_, result_})
        column->addWidget(part);
    column->addLayout(makeRow({nullptr, button_}));
    remarks_->hide();
    connect(button_, &QPushButton::clicked, this, &QDialog::reject);
    showProgress({});
    start(files);
}

void ImportDialog::start(const QStringList& files) {
    std::vector<std::string> paths;
    for (const QString& file : files)
        paths.push_back(file.toStdString());
    const auto work = [this, paths, stopped = stopped_](Connection& database, const Reply& reply) {
        std::int64_t remarks = 0;
        ImportOptions options;
        options.onProgress = [&](const ImportProgress& progress) {
            reply.post([this, progress] { showProgress(progress); });
            return reply.isWanted() && !*stopped;
        };
        options.onRemark = [&](const ImportRemark& remark) {
            // A file of the wrong sort has a remark for every line.
            if (++remarks <= mostRemarks)
                reply.post([this, remark] { showRemark(describe(remark)); });
            else if (remarks == mostRemarks + 1)
                reply.post([this] { showRemark(tr("There are more. “paydesk import” lists them all.")); });
        };
        return importFiles(database, paths, options);
    };
    const auto done = [this](const ImportProgress& progress) {
        showProgress(progress);
        if (*stopped_) {
            end(Tone::Neutral, tr("Stopped. What was read so far is recorded."));
            return;
        }
        bar_->setValue(barSteps);
        const auto [tone, text] = conclusionOf(progress);
        end(tone, text);
    };
    job_ = lane_->run(work, done, [this](const Failure& failure) {
        end(Tone::Bad, tr("The import broke off, and can safely be run again. %1").arg(failure.text));
    });
}

void ImportDialog::showProgress(const ImportProgress& progress) {
    if (progress.bytesInAll > 0)
        bar_->setValue(static_cast<int>(barSteps * progress.bytesRead / progress.bytesInAll));
    QStringList counts{tr("Entries: %L1").arg(progress.entries)};
    std::int64_t withoutVerdict = progress.entries;
    for (const auto& [verdict, count] : progress.verdicts) {
        counts << tr("%1: %L2").arg(titleOf(verdict)).arg(count);
        withoutVerdict -= count;
    }
    if (withoutVerdict > 0)
        counts << tr("Unreadable: %L1").arg(withoutVerdict);
    counts_->setText(counts.join(" · "));
}

void ImportDialog::showRemark(const QString& text) {
    remarks_->appendPlainText(text);
    remarks_->show();
}

void ImportDialog::end(Tone tone, const QString& text) {
    result_->present(tone, text);
    button_->setText(tr("Close"));
    button_->setEnabled(true);
    button_->setDefault(true);
    button_->setFocus();
    centre();
}

void ImportDialog::reject() {
    if (!job_.isRunning() || *stopped_) {
        QDialog::reject();
        return;
    }
    *stopped_ = true;
    button_->setEnabled(false);
}

} // namespace paydesk::ui
