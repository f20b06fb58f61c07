#pragma once

#include "core/model/record.h"

#include <QDialog>

namespace paydesk::ui {

class Workspace;

/// Asks whose a purchase is, and why. The dialog is open, and is accepted once the purchase is theirs.
QDialog* askToAssign(Workspace& workspace, const RecordKey& purchase, QWidget* parent);

} // namespace paydesk::ui
