#pragma once

#include "core/listing/listing.h"
#include "ui/workspace/lane.h"

#include <QAbstractTableModel>
#include <QDeadlineTimer>
#include <QTimeZone>

namespace paydesk::ui {

/// A few hundred rows of a list of any length: those around the place that the user is looking at. Scrolling and
/// refreshing are the same step, which reads that stretch again and merges it in.
class ListModel : public QAbstractTableModel {
    Q_OBJECT
public:
    static constexpr int rowsBehind = 200;
    static constexpr int rowsAhead = 300;

    /// `timeColumn` names the column that the list is ordered by in time.
    ListModel(Lane& lane, const Listing& listing, std::string_view timeColumn, const QTimeZone& zone,
              QObject* parent = nullptr);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    const Listing& listing() const { return *listing_; }
    const ListQuery& query() const { return query_; }
    const ListRow& rowAt(int row) const { return rows_.at(static_cast<std::size_t>(row)); }
    /// The row with this cursor, or else the one that follows its place.
    int rowFrom(Cursor cursor) const;
    /// The order that a click on this column asks for.
    std::optional<SortBy> sortOf(int column) const;

    bool isLoaded() const { return loaded_; }
    bool startsList() const { return startsList_; }
    bool endsList() const { return endsList_; }
    const std::optional<Failure>& failure() const { return failure_; }

    /// Drops the rows and starts from the top.
    void restart(const ListQuery& query);
    /// Tells which rows are on screen, and reads on if they are near an edge of what is held.
    void lookAt(int firstRow, int lastRow);
    void refresh();

signals:
    void aboutToMerge();
    void merged();
    /// Loading began, ended or failed.
    void stateChanged();

private:
    struct Stretch {
        std::vector<ListRow> rows;
        bool startsList = true;
        bool endsList = true;
        Duration cost{};
    };

    static Stretch fetchAround(Connection& database, const Listing& listing, const ListQuery& query,
                               std::optional<Cursor> anchor);
    void load();
    void accept(Stretch stretch);
    void merge(std::vector<ListRow> fresh);
    bool precedes(Cursor one, Cursor other) const { return query_.descending ? one > other : one < other; }

    Lane& lane_;
    std::shared_ptr<const Listing> listing_; ///< Shared with queries, which may outlive the model.
    std::string_view timeColumn_;
    QTimeZone zone_;
    ListQuery query_;
    std::vector<ListRow> rows_;
    std::optional<Cursor> anchor_; ///< None at the top of the list, where new rows come into view.
    std::optional<Failure> failure_;
    bool loaded_ = false;
    bool startsList_ = true;
    bool endsList_ = true;
    bool outdated_ = false;
    Duration lastCost_{};
    QDeadlineTimer rested_;
    Job job_;
};

} // namespace paydesk::ui
