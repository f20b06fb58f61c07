#include "core/listing/listing.h"

#include "core/base/clock.h"
#include "core/base/errors.h"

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
            throw UsageError(fmt::format("{} cannot be filtered or sorted by {}", listing.name, what));
        return expression;
    }

    void add(const std::string& expression, std::string_view what, std::string_view comparison, Value value) {
        sql += fmt::format(" AND {} {} ?", required(expression, what), comparison);
        values.push_back(std::move(value));
    }
};

Conditions conditionsOf(const Listing& listing, const ListQuery& query) {
    const Listing::Sql& sql = listing.sql;
    Conditions where{listing, sql.where.empty() ? "1 = 1" : sql.where, sql.values};
    if (query.status) {
        where.add(sql.status, "status", "=", *query.status);
        if (std::ranges::find(listing.statuses, *query.status) == listing.statuses.end())
            throw UsageError(fmt::format("{} have no status \"{}\"; choose from {}", listing.name, *query.status,
                                         fmt::join(listing.statuses, ", ")));
    }
    if (query.provider)
        where.add(sql.provider, "provider", "=", *query.provider);
    if (query.since)
        where.add(sql.time, "time", ">=", *query.since);
    if (query.until)
        where.add(sql.time, "time", "<", *query.until);
    if (query.minAmount || query.maxAmount)
        where.add(sql.amount, "amount", ">=", query.minAmount.value_or(FaceValue{}).thousandths);
    if (query.maxAmount)
        where.add(sql.amount, "amount", "<=", query.maxAmount->thousandths);
    for (const Match& match : query.matching) {
        const auto column = std::ranges::find(listing.columns, match.column, &Column::name);
        const std::string expression = sql.matchable.contains(match.column) ? sql.matchable.at(match.column) : "";
        const bool isCount = column != listing.columns.end() && column->type == FieldType::Count;
        where.add(expression, match.column, "=",
                  isCount ? Value(QByteArrayView(match.value).toLongLong()) : match.value);
    }
    if (!query.withArchived && listing.hasArchive())
        where.sql += fmt::format(" AND {} = 0", sql.archived);
    return where;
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

} // namespace

std::vector<ListRow> fetchPage(Connection& database, const Listing& listing, const ListQuery& query,
                               std::optional<Cursor> after, int limit) {
    const Listing::Sql& sql = listing.sql;
    Conditions where = conditionsOf(listing, query);
    const std::string& sort = query.sortBy == SortBy::Amount ? where.required(sql.amount, "amount")
                              : sql.order.empty()            ? sql.time
                                                             : sql.order;
    const Instant now = systemNow();
    std::vector<ListRow> rows;
    const auto fetch = [&](const std::string& position, const Values& positionValues) {
        Values values = where.values;
        values.insert(values.end(), positionValues.begin(), positionValues.end());
        values.emplace_back(limit - std::ssize(rows));
        database.select(fmt::format("SELECT {0}, {1}, {2} FROM {3} WHERE {4}{5} ORDER BY {0}{6}, {1}{6} LIMIT ?", sort,
                                    sql.number, sql.select, sql.from, where.sql, position,
                                    query.descending ? " DESC" : ""),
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

void forEachRow(Connection& database, const Listing& listing, const ListQuery& query,
                const std::function<bool(const ListRow&)>& onRow) {
    database.snapshot([&] {
        for (std::optional<Cursor> after;;) {
            const auto page = fetchPage(database, listing, query, after, rowsPerPage);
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
