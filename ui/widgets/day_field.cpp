#include "ui/widgets/day_field.h"

#include "ui/theme/theme.h"

#include <QCalendarWidget>
#include <QLayout>
#include <QTextCharFormat>
#include <QToolButton>

namespace paydesk::ui {
namespace {

void restyle(QCalendarWidget& calendar) {
    // Qt paints weekends pure red, and brings arrows of its own.
    for (const Qt::DayOfWeek day : {Qt::Saturday, Qt::Sunday})
        calendar.setWeekdayTextFormat(day, {});
    for (const auto& [name, arrow] :
         {std::pair{"qt_calendar_prevmonth", "arrow-left"}, {"qt_calendar_nextmonth", "arrow-right"}}) {
        if (auto* button = calendar.findChild<QToolButton*>(name))
            button->setIcon(icon(arrow));
    }
    calendar.setAttribute(Qt::WA_StyledBackground);
    calendar.layout()->setContentsMargins(space::tiny, space::tiny, space::tiny, space::tiny);
    calendar.setMinimumSize(280, 240);
}

class DayField : public QDateEdit {
public:
    using QDateEdit::QDateEdit;

protected:
    // Asking for the calendar builds it, and most lists never show their dates.
    void showEvent(QShowEvent* event) override {
        restyle(*calendarWidget());
        QDateEdit::showEvent(event);
    }
};

} // namespace

QDateEdit* makeDayField(const QString& name, const QString& purpose, QDate day) {
    auto* field = new DayField(day);
    field->setObjectName(name);
    field->setAccessibleName(purpose);
    field->setDisplayFormat("yyyy-MM-dd");
    field->setCalendarPopup(true);
    field->setFixedWidth(128);
    return field;
}

} // namespace paydesk::ui
