#pragma once

#include "core/model/fields.h"

#include <QGridLayout>
#include <QTimeZone>
#include <QWidget>

namespace paydesk::ui {

/// Titles and values in two columns.
class FactList : public QWidget {
    Q_OBJECT
public:
    explicit FactList(const QTimeZone& zone);

    void clear();
    void addHeading(const QString& text);
    /// Adds nothing for an unknown value.
    void add(const QString& title, const FieldValue& value, FieldType type);
    void add(const QString& title, QWidget* value);

private:
    QTimeZone zone_;
    QGridLayout* grid_;
    int rows_ = 0;
};

} // namespace paydesk::ui
