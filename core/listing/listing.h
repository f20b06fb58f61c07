#pragma once

#include "core/database/connection.h"
#include "core/model/fields.h"

namespace paydesk {

/// A row's place in its list's order.
struct Cursor {
    std::int64_t sortValue = 0;
    std::int64_t number = 0; ///< Identifies the row within its list, whatever else changes.

    auto operator<=>(const Cursor&) const = default;
};

struct ListRow {
    Cursor cursor;
    std::vector<FieldValue> values;  ///< One for each of the list's columns.
    std::optional<RecordKey> record; ///< The record that the row is, or leads to.

    bool operator==(const ListRow&) const = default;
};

enum class SortBy : std::uint8_t { Time, Amount };

/// A column that must have exactly this value.
struct Match {
    std::string column; ///< One of the list's `sql.matchable`.
    std::string value;

    bool operator==(const Match&) const = default;
};

/// Stored by `codec` as part of a run: add members only at the end.
struct ListQuery {
    std::optional<std::string> status; ///< One of the list's `statuses`.
    std::optional<Provider> provider;
    std::optional<Instant> since; ///< Inclusive.
    std::optional<Instant> until; ///< Exclusive.
    std::optional<FaceValue> minAmount;
    std::optional<FaceValue> maxAmount;
    bool withArchived = false;
    SortBy sortBy = SortBy::Time;
    bool descending = true;
    std::vector<Match> matching;

    bool operator==(const ListQuery&) const = default;
};

/// One list, as the command line, the console and CSV all show it.
struct Listing {
    struct Indexes {
        std::string table; ///< How `from` begins.
        std::string_view byTime;
        std::string_view byStatus; ///< And then by time.
        std::string_view byAmount;
    };

    /// Expressions over `from`. An empty one means that the list has no such filter or order.
    struct Sql {
        std::string select;
        std::string from;
        std::string where;
        std::string number;
        std::string time;
        std::string status;
        std::string provider;
        std::string amount;
        std::string archived;
        std::string order;                            ///< What `SortBy::Time` sorts by, if not by `time`.
        Values values;                                ///< For the parameters in `from` and `where`.
        std::map<std::string, std::string> matchable; ///< By the name of a column.
        std::string listed;                           ///< A condition that any status implies.
        std::optional<Indexes> indexes;               ///< For a list that may be long.
    };

    std::string_view name;
    std::vector<Column> columns;
    std::vector<std::string_view> statuses;
    Sql sql;
    /// Fills `values` and `record` from the columns of `sql.select`.
    std::function<ListRow(const SqlRow& row, Instant now)> read;

    bool hasAmounts() const { return !sql.amount.empty(); }
    bool hasProviders() const { return !sql.provider.empty(); }
    bool hasArchive() const { return !sql.archived.empty(); }
};

/// Up to `limit` rows that follow `after`, or the first ones. Throws `UsageError` for a filter that the list lacks.
std::vector<ListRow> fetchPage(Connection& database, const Listing& listing, const ListQuery& query,
                               std::optional<Cursor> after, int limit);

/// Every match as of one moment, a page at a time, until `onRow` returns false.
void forEachRow(Connection& database, const Listing& listing, const ListQuery& query,
                const std::function<bool(const ListRow&)>& onRow);

/// A column that is one SQL expression.
struct SelectedColumn {
    Column column;
    std::string_view sql;
};

/// Fills in `columns`, `sql.select` and `read`. `recordSql` gives the id, provider and kind of the record that a
/// row leads to.
Listing withSelectedColumns(Listing listing, const std::vector<SelectedColumn>& columns,
                            std::string_view recordSql = {});

/// Makes a row lead to the record whose `toString` stands in the named column, if one does.
Listing leadingToResource(Listing listing, std::string_view column);

/// The same rows in the same order, but with no values.
Listing onlyCursors(Listing listing);

} // namespace paydesk
