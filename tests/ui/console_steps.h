#pragma once

#include "tests/ui/console_fixture.h"

namespace paydesk::test {

/// For what waits on a worker.
inline constexpr int patienceMs = 10'000;

/// The cells under `title`.
QStringList column(Console& console, const QString& title, const QString& table = "table");
QString textOfRows(Console& console, const QString& view);
/// Sends the key to whatever has the focus.
void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
/// The name of the widget that has the focus.
QString focused();
/// Gives the open dialog its reason, and confirms it.
void confirm(Console& console, const QString& reason);
void confirmAndWait(Console& console, const QString& reason);
void saveAs(Console& console, const QString& button, const QString& path);
/// Waits for it on the overview, and clicks it.
void followConcern(Console& console, const QString& title);

} // namespace paydesk::test
