#include "core/listing/listing.h"

#include "core/base/clock.h"
#include "core/base/errors.h"
#include "core/model/lang.h"

#include <QByteArrayView>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

constexpr int rowsPerPage = 1000;

/// The columns of `sql.select`, which follow the two of the cursor.
class ShiftedRow final : public SqlRow {
public:
    explicit ShiftedRow(const SqlRow& row) : row_(row) {}

    bool isNull(int column) const override { return row_.isNull(column + 2); }
    std::int64_t integer(int column) const override { return row_.integer(column + 2); }
    std::string_view bytes(int column) const override { return row_.bytes(column + 2); }

private:
    const SqlRow& row_;
};

struct Conditions {
    const Listing& listing;
    std::string sql;
    Values values;

    const std::string& required(const std::string& expression, std::string_view what) const {
        if (expression.empty())
            throw UsageError(Lang::tr("{} cannot be filtered or sorted by {}", listing.name, what));
        return expression;
    }

    void add(const std::string& expression, std::string_view what, std::string_view comparison, Value value) {
        sql += fmt::format(" AND {} {} ?", required(expression, what), comparison);
        values.push_back(std::move(value));
    }
};

/// Which index a query walks. No planner knows how many rows a filter leaves, so the others are hidden from it.
enum class Walk : std::uint8_t { Any, Time, Amount };

std::string hidden(const std::string& expression, std::string_view behind, bool isHidden) {
    return isHidden && !expression.empty() ? expression + std::string(behind) : expression;
}

Conditions conditionsOf(const Listing& listing, const ListQuery& query, Walk walk) {
    const Listing::Sql& sql = listing.sql;
    const std::string time = hidden(sql.time, " + 0", walk == Walk::Amount);
    const std::string amount = hidden(sql.amount, " + 0", walk == Walk::Time);
    Conditions where{listing, sql.where.empty() ? "1 = 1" : sql.where, sql.values};
    if (query.status) {
        where.add(hidden(sql.status, " || ''", walk == Walk::Amount), "status", "=", *query.status);
        if (std::ranges::find(listing.statuses, *query.status) == listing.statuses.end())
            throw UsageError(Lang::tr("{} have no status \"{}\"; choose from {}", listing.name, *query.status,
                                      fmt::join(listing.statuses, ", ")));
    }
    if (!query.status && !sql.listed.empty())
        where.sql += " AND " + sql.listed;
    if (query.provider)
        where.add(sql.provider, "provider", "=", *query.provider);
    if (query.since)
        where.add(time, "time", ">=", *query.since);
    if (query.until)
        where.add(time, "time", "<", *query.until);
    if (query.minAmount || query.maxAmount)
        where.add(amount, "amount", ">=", query.minAmount.value_or(FaceValue{}).thousandths);
    if (query.maxAmount)
        where.add(amount, "amount", "<=", query.maxAmount->thousandths);
    for (const Match& match : query.matching) {
        const auto column = std::ranges::find(listing.columns, match.column, &Column::name);
        const std::string expression = sql.matchable.contains(match.column) ? sql.matchable.at(match.column) : "";
        const bool isCount = column != listing.columns.end() && column->type == FieldType::Count;
        bool isNumber = false;
        const std::int64_t number = QByteArrayView(match.value).toLongLong(&isNumber);
        if (isCount && !isNumber)
            throw UsageError(Lang::tr("{} must be a whole number", match.column));
        where.add(expression, match.column, "=", isCount ? Value(number) : match.value);
    }
    if (!query.withArchived && listing.hasArchive())
        where.sql += fmt::format(" AND {} = 0", sql.archived);
    return where;
}

std::string tableFor(const Listing::Indexes& indexes, const ListQuery& query, Walk walk) {
    return fmt::format("{} {{using {}}}", indexes.table,
                       walk == Walk::Amount ? indexes.byAmount
                       : query.status       ? indexes.byStatus
                                            : indexes.byTime);
}

/// The order's own index, unless the filters leave so few rows in another that sorting those is quicker.
Walk chooseWalk(Connection& database, Listing listing, const ListQuery& query) {
    if (!listing.sql.indexes)
        return Walk::Any;
    listing.sql.listed.clear();
    const auto leavesFewerThan = [&](int rows, Walk walk, ListQuery filter) {
        filter.withArchived = true;
        Conditions where = conditionsOf(listing, filter, walk);
        where.values.emplace_back(rows);
        return !database.scalar(fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1 OFFSET ?",
                                            tableFor(*listing.sql.indexes, filter, walk), where.sql),
                                where.values);
    };
    // Only the index by status holds all that is asked; in the others each row must be fetched.
    if (query.sortBy == SortBy::Time)
        return (query.minAmount || query.maxAmount) &&
                       leavesFewerThan(2000, Walk::Amount, {.minAmount = query.minAmount, .maxAmount = query.maxAmount})
                   ? Walk::Amount
                   : Walk::Time;
    return (query.status || query.since || query.until) &&
                   leavesFewerThan(query.status ? 100'000 : 10'000, Walk::Time,
                                   {.status = query.status, .since = query.since, .until = query.until})
               ? Walk::Time
               : Walk::Amount;
}

FieldValue readValue(const SqlRow& row, int column, FieldType type) {
    if (row.isNull(column))
        return {};
    switch (type) {
    case FieldType::Flag: return row.get<bool>(column);
    case FieldType::Count: return row.integer(column);
    case FieldType::Time: return row.instant(column);
    default: return row.text(column);
    }
}

std::vector<ListRow> fetchBy(Walk walk, Connection& database, const Listing& listing, const ListQuery& query,
                             std::optional<Cursor> after, int limit) {
    const Listing::Sql& sql = listing.sql;
    Conditions where = conditionsOf(listing, query, walk);
    const bool byAmount = query.sortBy == SortBy::Amount;
    const bool mustSort = walk == (byAmount ? Walk::Time : Walk::Amount);
    const std::string sort = hidden(byAmount            ? where.required(sql.amount, "amount")
                                    : sql.order.empty() ? sql.time
                                                        : sql.order,
                                    " + 0", mustSort);
    const std::string order = fmt::format("ORDER BY {0}{2}, {1}{2}", sort, sql.number, query.descending ? " DESC" : "");
    const std::string table = sql.indexes ? tableFor(*sql.indexes, query, walk) : "";
    const std::string walking = sql.indexes ? table + sql.from.substr(sql.indexes->table.size()) : sql.from;
    // Sorting, and passing over other providers' rows, are done within the index, before any row is fetched or joined.
    const bool choosesFirst = mustSort || (sql.indexes && query.provider);
    const Instant now = systemNow();
    std::vector<ListRow> rows;
    const auto fetch = [&](const std::string& position, const Values& positionValues) {
        Values values = where.values;
        values.insert(values.end(), positionValues.begin(), positionValues.end());
        values.emplace_back(limit - std::ssize(rows));
        std::string chosen = fmt::format("{}{} {} LIMIT ?", where.sql, position, order);
        if (choosesFirst) {
            values = {database.column(fmt::format("SELECT {} FROM {} WHERE {}", sql.number, table, chosen), values)};
            chosen = fmt::format("{} IN (?*) {}", sql.number, order);
        }
        database.select(fmt::format("SELECT {}, {}, {} FROM {} WHERE {}", sort, sql.number, sql.select,
                                    choosesFirst ? sql.from : walking, chosen),
                        values, [&](const SqlRow& row) {
                            rows.push_back(listing.read(ShiftedRow(row), now));
                            rows.back().cursor = {row.integer(0), row.integer(1)};
                        });
    };
    if (!after) {
        fetch("", {});
        return rows;
    }
    // Two ranges, since not every database finds a pair of values in an index, and a price may repeat a million times.
    const char beyond = query.descending ? '<' : '>';
    fetch(fmt::format(" AND {} = ? AND {} {} ?", sort, sql.number, beyond), {after->sortValue, after->number});
    if (std::ssize(rows) < limit)
        fetch(fmt::format(" AND {} {} ?", sort, beyond), {after->sortValue});
    return rows;
}

} // namespace

std::vector<ListRow> fetchPage(Connection& database, const Listing& listing, const ListQuery& query,
                               std::optional<Cursor> after, int limit) {
    std::vector<ListRow> rows;
    // A row that went between two statements would make the page look like the last.
    database.snapshot(
        [&] { rows = fetchBy(chooseWalk(database, listing, query), database, listing, query, after, limit); });
    return rows;
}

void forEachRow(Connection& database, const Listing& listing, const ListQuery& query,
                const std::function<bool(const ListRow&)>& onRow) {
    database.snapshot([&] {
        const Walk walk = chooseWalk(database, listing, query);
        for (std::optional<Cursor> after;;) {
            const auto page = fetchBy(walk, database, listing, query, after, rowsPerPage);
            if (!std::ranges::all_of(page, onRow) || page.size() < rowsPerPage)
                return;
            after = page.back().cursor;
        }
    });
}

Listing withSelectedColumns(Listing listing, const std::vector<SelectedColumn>& columns, std::string_view recordSql) {
    for (const SelectedColumn& selected : columns) {
        listing.columns.push_back(selected.column);
        listing.sql.select.append(listing.sql.select.empty() ? "" : ", ").append(selected.sql);
    }
    if (!recordSql.empty())
        listing.sql.select.append(", ").append(recordSql);
    listing.read = [all = listing.columns, leadsToRecord = !recordSql.empty()](const SqlRow& row, Instant /*now*/) {
        ListRow result;
        int index = 0;
        for (const Column& column : all)
            result.values.push_back(readValue(row, index++, column.type));
        if (leadsToRecord && !row.isNull(index))
            result.record = RecordKey{row.text(index), row.get<Provider>(index + 1), row.get<Kind>(index + 2)};
        return result;
    };
    return listing;
}

Listing leadingToResource(Listing listing, std::string_view column) {
    const auto place =
        static_cast<int>(std::ranges::find(listing.columns, column, &Column::name) - listing.columns.begin());
    listing.read = [read = listing.read, place](const SqlRow& row, Instant now) {
        ListRow result = read(row, now);
        result.record = keyFromString(row.bytes(place));
        return result;
    };
    return listing;
}

Listing onlyCursors(Listing listing) {
    listing.sql.select = "0";
    listing.read = [](const SqlRow&, Instant) { return ListRow{}; };
    return listing;
}

} // namespace paydesk
