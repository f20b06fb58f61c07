#pragma once

#include "core/listing/listing.h"
#include "ui/widgets/notices.h"

#include <QCheckBox>
#include <QDateEdit>
#include <QLineEdit>
#include <QSettings>
#include <QTimeZone>
#include <QTimer>

namespace paydesk::ui {

/// The filters and orders that a list has, and no others.
class FilterBar : public QWidget {
    Q_OBJECT
public:
    FilterBar(const Listing& listing, const QTimeZone& zone);

    /// "Today" is worked out anew at each call.
    ListQuery query() const;
    /// Whether anything narrows the list.
    bool isFiltering() const;
    void clear();
    /// Replaces the filters by the status, provider and times of `query`.
    void impose(const ListQuery& query);
    void focusFirst();
    /// Sorts by `sortBy`, or turns the order round if it already does.
    void toggleSort(SortBy sortBy);
    /// Places one of the page's own buttons at the right.
    void addTool(QWidget* tool);

    void save(QSettings& settings) const;
    void restore(const QSettings& settings);

signals:
    void changed();

private:
    void fillChoices(const Listing& listing);
    void layOut(const Listing& listing);
    void addMatchFields(const Listing& listing, QVBoxLayout& column);
    void showState();
    void commit();

    QTimeZone zone_;
    QComboBox* status_;
    QComboBox* provider_;
    QComboBox* period_;
    QComboBox* order_;
    QLineEdit* least_;
    QLineEdit* most_;
    std::map<std::string, QLineEdit*> matches_; ///< By the name of a column.
    QCheckBox* archived_;
    QToolButton* clear_;
    QWidget* dates_;
    QDateEdit* firstDay_;
    QDateEdit* lastDay_;
    Banner* complaint_;
    QHBoxLayout* row_ = nullptr;
    QTimer typing_;
    ListQuery imposed_;
};

} // namespace paydesk::ui
