#pragma once

#include "core/recording/importer.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <QPlainTextEdit>
#include <QProgressBar>

namespace paydesk::ui {

/// Imports files, and shows the progress and every entry that could not be read.
class ImportDialog : public Dialog {
    Q_OBJECT
public:
    ImportDialog(const Lane& database, const QStringList& files, QWidget* parent);

    /// Stops a running import after its batch; only then does the dialog close.
    void reject() override;

private:
    void start(const QStringList& files);
    void showProgress(const ImportProgress& progress);
    void showRemark(const QString& text);
    void end(Tone tone, const QString& text);

    std::unique_ptr<Lane> lane_;
    std::shared_ptr<std::atomic<bool>> stopped_ = std::make_shared<std::atomic<bool>>(false);
    QProgressBar* bar_;
    QLabel* counts_;
    QPlainTextEdit* remarks_;
    Banner* result_;
    QPushButton* button_;
    Job job_;
};

} // namespace paydesk::ui
