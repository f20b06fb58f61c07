#include "ui/customers/assigning.h"

#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {

QDialog* askToAssign(Workspace& workspace, const RecordKey& purchase, QWidget* parent) {
    const Proposal proposal{
        .request = {.action = Action::Assign, .target = toString(purchase)},
        .question = purchase.kind == Kind::Payment ? Words::tr("Whose is this payment?")
                                                   : Words::tr("Whose is this subscription?"),
        .subject = toQt(purchase.id),
        .effect = Words::tr("It moves to that customer's page, with any access that it gives. "
                            "Nothing changes at the provider."),
        .verb = Words::tr("Assign"),
    };
    auto* dialog = new RequestDialog(workspace.detailLane(), proposal, parent);
    dialog->askForDetails(Words::tr("The customer's id in your own systems"));
    QObject::connect(dialog, &QDialog::accepted, &workspace, &Workspace::refreshWanted);
    dialog->open();
    return dialog;
}

} // namespace paydesk::ui
