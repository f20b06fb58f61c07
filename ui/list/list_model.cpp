#include "ui/list/list_model.h"

#include "core/base/clock.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/words.h"

#include <QLoggingCategory>

namespace paydesk::ui {
namespace {

Q_LOGGING_CATEGORY(listLog, "paydesk.lists", QtWarningMsg)

constexpr int readAheadRows = 80;
constexpr auto slowQuery = 250ms;
constexpr int restPerSlowQuery = 4;

/// The stores tell no names, so a customer without one goes by what else is known of them.
std::size_t shownFor(std::size_t column, const ListRow& row, const std::vector<Column>& columns) {
    if (columns.at(column).name != "customer_name")
        return column;
    for (const std::string_view name : {"customer_name", "customer_email", "account", "customer"}) {
        const auto other = static_cast<std::size_t>(std::ranges::find(columns, name, &Column::name) - columns.begin());
        if (other < columns.size() && !std::holds_alternative<std::monostate>(row.values.at(other)))
            return other;
    }
    return column;
}

} // namespace

ListModel::ListModel(Lane& lane, const Listing& listing, std::string_view timeColumn, const QTimeZone& zone,
                     QObject* parent)
    : QAbstractTableModel(parent), lane_(lane), listing_(std::make_shared<const Listing>(listing)),
      timeColumn_(timeColumn), zone_(zone) {}

int ListModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int ListModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(listing_->columns.size());
}

QVariant ListModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const ListRow& row = rowAt(index.row());
    const std::size_t column = shownFor(static_cast<std::size_t>(index.column()), row, listing_->columns);
    return cellData(row.values.at(column), listing_->columns.at(column).type, zone_, role);
}

QVariant ListModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column& column = listing_->columns.at(static_cast<std::size_t>(section));
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(alignmentOf(column.type));
    if (role != Qt::DisplayRole)
        return {};
    if (sortOf(section) != query_.sortBy)
        return titleOf(column);
    return (query_.descending ? tr("%1 ↓") : tr("%1 ↑")).arg(titleOf(column));
}

std::optional<SortBy> ListModel::sortOf(int column) const {
    const std::string_view name = listing_->columns.at(static_cast<std::size_t>(column)).name;
    if (name == timeColumn_)
        return SortBy::Time;
    if (name == "amount" && listing_->hasAmounts())
        return SortBy::Amount;
    return std::nullopt;
}

int ListModel::rowFrom(Cursor cursor) const {
    const auto found =
        std::ranges::partition_point(rows_, [&](const ListRow& row) { return precedes(row.cursor, cursor); });
    return static_cast<int>(found - rows_.begin());
}

void ListModel::restart(const ListQuery& query) {
    // Rows are removed, not reset, since a reset makes the header forget its columns' widths.
    if (!rows_.empty()) {
        emit aboutToMerge();
        merge({});
        startsList_ = endsList_ = true;
        emit merged();
    }
    query_ = query;
    anchor_.reset();
    failure_.reset();
    loaded_ = false;
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    emit stateChanged();
    load();
}

void ListModel::lookAt(int firstRow, int lastRow) {
    if (firstRow < 0 || firstRow >= rowCount())
        return;
    anchor_ = firstRow == 0 && startsList_ ? std::nullopt : std::optional(rowAt(firstRow).cursor);
    const bool nearEdge =
        (!startsList_ && firstRow < readAheadRows) || (!endsList_ && lastRow >= rowCount() - readAheadRows);
    if (nearEdge && !job_.isRunning() && !failure_)
        load();
}

void ListModel::refresh() {
    if (job_.isRunning())
        outdated_ = true;
    else if (rested_.hasExpired() || failure_)
        load();
}

ListModel::Stretch ListModel::fetchAround(Connection& database, const Listing& listing, const ListQuery& query,
                                          std::optional<Cursor> anchor) {
    const Instant began = systemNow();
    Stretch stretch;
    database.snapshot([&] {
        stretch = {};
        std::optional<Cursor> after;
        if (anchor) {
            ListQuery backwards = query;
            backwards.descending = !query.descending;
            stretch.rows = fetchPage(database, listing, backwards, anchor, rowsBehind);
            stretch.startsList = std::ssize(stretch.rows) < rowsBehind;
            std::ranges::reverse(stretch.rows);
            if (!stretch.rows.empty())
                after = stretch.rows.back().cursor;
        }
        std::vector<ListRow> ahead = fetchPage(database, listing, query, after, rowsAhead);
        stretch.endsList = std::ssize(ahead) < rowsAhead;
        std::ranges::move(ahead, std::back_inserter(stretch.rows));
    });
    stretch.cost = systemNow() - began;
    return stretch;
}

void ListModel::load() {
    outdated_ = false;
    job_ = lane_.read([listing = listing_, query = query_, anchor = anchor_](
                          Connection& database) { return fetchAround(database, *listing, query, anchor); },
                      [this](Stretch stretch) { accept(std::move(stretch)); },
                      [this](const Failure& failure) {
                          failure_ = failure;
                          loaded_ = true;
                          emit stateChanged();
                          if (outdated_)
                              load();
                      });
}

void ListModel::accept(Stretch stretch) {
    // A filter that has to scan is not run back to back on a database that others work with. One slow answer alone
    // may be a reconnection, and delays nothing.
    const Duration cost = std::min(stretch.cost, std::exchange(lastCost_, stretch.cost));
    rested_.setRemainingTime(cost > slowQuery ? cost * restPerSlowQuery : Duration{});
    const bool wasSettled = loaded_ && !failure_;
    loaded_ = true;
    failure_.reset();
    const bool differs = stretch.rows != rows_ || stretch.startsList != startsList_ || stretch.endsList != endsList_;
    if (differs) {
        emit aboutToMerge();
        startsList_ = stretch.startsList;
        endsList_ = stretch.endsList;
        merge(std::move(stretch.rows));
        emit merged();
    }
    if (differs || !wasSettled)
        emit stateChanged();
    if (!wasSettled)
        qCDebug(listLog) << rowCount() << "rows of" << std::string(listing_->name).c_str() << "read in"
                         << stretch.cost / 1ms << "ms";
    if (outdated_)
        refresh();
}

void ListModel::merge(std::vector<ListRow> fresh) {
    auto next = fresh.begin();
    int row = 0;
    while (row < rowCount() || next != fresh.end()) {
        const int keptFrom = next == fresh.end() ? rowCount() : std::max(row, rowFrom(next->cursor));
        if (keptFrom > row) {
            beginRemoveRows({}, row, keptFrom - 1);
            rows_.erase(rows_.begin() + row, rows_.begin() + keptFrom);
            endRemoveRows();
            continue;
        }
        const auto known = std::find_if(next, fresh.end(), [&](const ListRow& candidate) {
            return row < rowCount() && !precedes(candidate.cursor, rowAt(row).cursor);
        });
        if (known != next) {
            const int count = static_cast<int>(known - next);
            beginInsertRows({}, row, row + count - 1);
            rows_.insert(rows_.begin() + row, std::move_iterator(next), std::move_iterator(known));
            endInsertRows();
            row += count;
            next = known;
            continue;
        }
        if (*next != rowAt(row)) {
            *(rows_.begin() + row) = std::move(*next);
            emit dataChanged(index(row, 0), index(row, columnCount() - 1));
        }
        ++row;
        ++next;
    }
}

} // namespace paydesk::ui
