#include "ui/widgets/dialog.h"

#include "ui/widgets/tab_order.h"

#include <QLayout>
#include <QScreen>

#include <algorithm>

namespace paydesk::ui {

Dialog::Dialog(QWidget* parent) : QDialog(parent) {
    setAttribute(Qt::WA_DeleteOnClose);
}

void Dialog::centre() {
    layout()->activate();
    const QPoint corner = parentWidget()->window()->geometry().center() - rect().center();
    move(corner.x(), std::max(corner.y(), screen()->availableGeometry().top()));
}

bool Dialog::focusNextPrevChild(bool next) {
    return stepFocus(*this, next);
}

void Dialog::resizeEvent(QResizeEvent* event) {
    QDialog::resizeEvent(event);
    const QRect room = screen()->availableGeometry();
    if (const int excess = geometry().bottom() - room.bottom(); isVisible() && excess > 0)
        move(x(), std::max(room.top(), y() - excess));
}

} // namespace paydesk::ui
