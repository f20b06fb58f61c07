#pragma once

#include <QDateEdit>

namespace paydesk::ui {

/// A date that is typed, or picked from a calendar in the console's own colours.
QDateEdit* makeDayField(const QString& name, const QString& purpose, QDate day);

} // namespace paydesk::ui
