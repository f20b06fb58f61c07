#pragma once

#include "core/model/record.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <memory>

class QCheckBox;

namespace paydesk::ui {

/// Saves a case's evidence as PDF, HTML or JSON. The file appears only when it is complete.
class EvidenceDialog : public Dialog {
    Q_OBJECT
public:
    EvidenceDialog(const Lane& database, RecordKey record, QWidget* parent);

private:
    void save(const QString& path);
    void end(Tone tone, const QString& text);

    RecordKey record_;
    QComboBox* format_;
    QCheckBox* notes_;
    Banner* news_;
    QPushButton* save_;
    QPushButton* close_;
    std::unique_ptr<Lane> lane_;
    Job job_;
};

} // namespace paydesk::ui
