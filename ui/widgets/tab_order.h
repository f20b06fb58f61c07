#pragma once

class QWidget;

namespace paydesk::ui {

/// Moves the focus one stop through `window` in the order of its layouts. Qt's own order is that in which the widgets
/// were made, which puts whatever is loaded later at the end.
bool stepFocus(QWidget& window, bool forward);

} // namespace paydesk::ui
