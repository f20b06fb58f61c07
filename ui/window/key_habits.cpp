#include "ui/window/key_habits.h"

#include "ui/theme/theme.h"

#include <QAbstractButton>
#include <QAbstractScrollArea>
#include <QApplication>
#include <QCheckBox>
#include <QKeyEvent>
#include <QPainter>

namespace paydesk::ui {
namespace {

class FocusRing : public QWidget {
public:
    explicit FocusRing(QWidget* around) : QWidget(around) {
        setObjectName("focusRing");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        resize(around->size());
        show();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(colors().accent);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    }
};

/// Qt would hand the key to the dialog's default button, even from "Cancel".
bool pressByEnter(QObject* target, const QKeyEvent& key) {
    auto* button = qobject_cast<QAbstractButton*>(target);
    if (button == nullptr || (key.key() != Qt::Key_Return && key.key() != Qt::Key_Enter))
        return false;
    // After a tick it means "go on". Before one it must not, or a wish for a trial would start the whole run.
    if (qobject_cast<QCheckBox*>(target) != nullptr && button->isChecked()) {
        // Past the box, which GNOME's habits would have Enter untick.
        QCoreApplication::postEvent(button->window(), key.clone());
        return true;
    }
    // Spares what gets the focus next. X11 does not mark every repeat, so nothing grave may rely on this.
    if (!key.isAutoRepeat())
        button->click();
    return true;
}

} // namespace

KeyHabits::KeyHabits(QObject* parent) : QObject(parent) {
    qApp->installEventFilter(this);
}

bool KeyHabits::eventFilter(QObject* target, QEvent* event) {
    switch (event->type()) {
    case QEvent::ShortcutOverride:
    case QEvent::KeyPress: {
        const auto& key = dynamic_cast<const QKeyEvent&>(*event);
        isTabbing_ = key.key() == Qt::Key_Tab || key.key() == Qt::Key_Backtab;
        return event->type() == QEvent::KeyPress && pressByEnter(target, key);
    }
    case QEvent::MouseButtonPress: isTabbing_ = false; break;
    case QEvent::FocusIn:
        isTabbing_ = isTabbing_ && dynamic_cast<const QFocusEvent&>(*event).reason() != Qt::MouseFocusReason;
        outline(target);
        break;
    case QEvent::FocusOut:
    case QEvent::Resize:
        if (ring_ != nullptr && ring_->parent() == target) {
            ring_->resize(ring_->parentWidget()->size());
            ring_->setVisible(ring_->parentWidget()->hasFocus());
        }
        break;
    case QEvent::ZOrderChange:
        // A scroll area raises its bars whenever it lays them out.
        if (ring_ != nullptr && target != ring_ && target->parent() == ring_->parent())
            ring_->raise();
        break;
    default: break;
    }
    return false;
}

void KeyHabits::outline(QObject* focused) {
    // Qt also tells the style of each change of focus.
    if (!focused->isWidgetType())
        return;
    delete ring_;
    // With no current row, nothing else would show where the focus has gone.
    if (auto* area = qobject_cast<QAbstractScrollArea*>(focused); area != nullptr && isTabbing_)
        ring_ = new FocusRing(area);
}

} // namespace paydesk::ui
