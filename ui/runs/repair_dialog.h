#pragma once

#include "core/recovery/run.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/page.h"

#include <QTimeZone>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace paydesk::ui {

class RequestFiling;
class Workspace;

/// Something that was chosen in a list, and the repairs that can work on it.
struct Scope {
    QString title;
    RunSpec spec;
    std::vector<RunKind> kinds;
};

/// Asks which repair and of what, and has it previewed.
class RepairDialog : public Dialog {
    Q_OBJECT
public:
    /// Without `scopes`, it asks for a provider and for ids or a window of time.
    RepairDialog(Workspace& workspace, std::vector<Scope> scopes, QWidget* parent);

signals:
    void started(paydesk::ui::RunId run);

private:
    void layOut();
    void offerKinds();
    void offerExtents();
    void showState();
    RunKind kind() const;
    RunSpec spec() const;
    RunSpec typedSpec() const;
    /// Empty once all that is needed has been given.
    QString whatIsMissing() const;

    QTimeZone zone_;
    std::vector<Scope> scopes_;
    QWidget* fields_;
    QComboBox* scope_;
    QComboBox* kind_;
    QLabel* purpose_;
    QComboBox* provider_;
    QComboBox* extent_;
    QLineEdit* ids_;
    QLineEdit* since_;
    QLineEdit* until_;
    QCheckBox* announce_;
    QLabel* hint_;
    RequestFiling* filing_;
    QPushButton* preview_;
    QPushButton* cancel_;
};

} // namespace paydesk::ui
