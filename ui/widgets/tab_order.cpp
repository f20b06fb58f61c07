#include "ui/widgets/tab_order.h"

#include <QLayout>
#include <QWidget>

#include <algorithm>

namespace paydesk::ui {
namespace {

QWidgetList widgetsIn(QLayout* layout) {
    QWidgetList widgets;
    for (int index = 0; layout != nullptr && index < layout->count(); ++index) {
        if (QWidget* widget = layout->itemAt(index)->widget())
            widgets << widget;
        else
            widgets << widgetsIn(layout->itemAt(index)->layout());
    }
    return widgets;
}

QWidgetList inReadingOrder(QWidget& parent) {
    const QWidgetList laidOut = widgetsIn(parent.layout());
    QWidgetList children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    // Splitters and tabs place their parts without a layout.
    std::ranges::stable_sort(children, {}, [&](const QWidget* child) {
        return std::tuple(std::ranges::find(laidOut, child) - laidOut.begin(), child->y(), child->x());
    });
    QWidgetList all{&parent};
    for (QWidget* child : children) {
        if (!child->isWindow())
            all << inReadingOrder(*child);
    }
    return all;
}

bool takesTab(const QWidget* widget) {
    return (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr && widget->isVisible() &&
           widget->isEnabled();
}

} // namespace

bool stepFocus(QWidget& window, bool forward) {
    QWidgetList all = inReadingOrder(window);
    if (!forward)
        std::ranges::reverse(all);
    if (const auto from = std::ranges::find(all, window.focusWidget()); from != all.end()) {
        std::rotate(all.begin(), from, all.end());
        all.removeFirst();
    }
    const auto stop = std::ranges::find_if(all, takesTab);
    if (stop == all.end())
        return false;
    window.setAttribute(Qt::WA_KeyboardFocusChange);
    (*stop)->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return true;
}

} // namespace paydesk::ui
