#pragma once

#include "core/database/connection.h"

#include <QSqlDatabase>

namespace paydesk {

/// An open Qt Sql connection, and all that differs between the databases. Errors leave it as `DatabaseError`.
class Dialect {
public:
    /// What the marks in shared SQL and in the migrations stand for.
    using Marks = std::map<std::string_view, std::string_view>;

    virtual ~Dialect();
    Dialect(const Dialect&) = delete;
    Dialect& operator=(const Dialect&) = delete;

    virtual std::int64_t run(std::string_view sql, std::span<const Value> values,
                             const Connection::RowHandler& onRow) = 0;
    virtual std::int64_t insert(const Table& table, std::span<const Value> cells, OnDuplicate onDuplicate) = 0;
    virtual std::int64_t update(const Table& table, std::size_t matching, std::span<const Value> cells) = 0;

    virtual bool waitForNotification(std::string_view /*channel*/, Duration /*longest*/) {
        throw std::logic_error("this database has no notifications");
    }

    std::int64_t execute(std::string_view sql) { return run(sql, {}, {}); }

protected:
    Dialect(const char* driver, Marks marks);

    QSqlDatabase& database() { return database_; }
    void aimAt(const DatabaseAddress& address);
    /// The native connection behind Qt's driver.
    void* handle() const;

    /// Replaces the marks, and each `?` or `IN (?*)` by what `parameter` gives for its index.
    std::string expand(std::string_view sql, const std::function<std::string(std::size_t index)>& parameter) const;

private:
    QSqlDatabase database_;
    Marks marks_;
};

/// `pattern` for each column, with `{0}` its name and `{1}` its place, joined by `separator`. An update may name a
/// column twice: to match it, and to set it.
std::string joinColumns(std::span<const SqlColumn> columns, std::string_view pattern, std::string_view separator = ", ",
                        std::size_t firstPlace = 0);

bool isList(const Value& value);

std::unique_ptr<Dialect> openSqlite(const DatabaseAddress& address);
std::unique_ptr<Dialect> openPostgresql(const DatabaseAddress& address);
std::unique_ptr<Dialect> openMysql(const DatabaseAddress& address);

} // namespace paydesk
