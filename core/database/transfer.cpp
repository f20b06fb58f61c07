#include "core/database/transfer.h"

#include "core/base/errors.h"
#include "core/database/dialect.h"
#include "core/database/schema.h"
#include "core/model/lang.h"

#include <QTemporaryFile>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

namespace paydesk {
namespace {

constexpr std::size_t rowsPerWrite = 500;

void requireSqlite(const Connection& database, std::string_view instead) {
    if (database.address().isShared())
        throw UsageError(Lang::tr("this works on an SQLite database only; {}", instead));
}

std::int64_t countRows(Connection& database, const std::string& table) {
    return database.scalar("SELECT COUNT(*) FROM " + table).value();
}

void copyTable(Connection& source, Connection& target, const std::string& name) {
    const auto described = source.collect("SELECT name, type FROM pragma_table_info(?)", {name},
                                          [](const SqlRow& row) { return std::pair(row.text(0), row.text(1)); });
    Table table{name, {}};
    for (const auto& [column, type] : described)
        table.columns.push_back({column, type == "INTEGER" ? SqlType::Integer
                                         : type == "BLOB"  ? SqlType::Bytes
                                                           : SqlType::Text});
    Values cells;
    source.select(
        fmt::format("SELECT {} FROM {}", joinColumns(table.columns, "{0}"), name), {}, [&](const SqlRow& row) {
            int index = 0;
            for (const SqlColumn& column : table.columns) {
                if (row.isNull(index))
                    cells.emplace_back();
                else if (column.type == SqlType::Integer)
                    cells.emplace_back(row.integer(index));
                else
                    cells.push_back(column.type == SqlType::Bytes ? Value(Blob{row.text(index)}) : row.text(index));
                ++index;
            }
            if (cells.size() >= rowsPerWrite * table.columns.size())
                target.insert(table, std::exchange(cells, {}));
        });
    target.insert(table, cells);
    // PostgreSQL's sequences take no notice of ids that are given.
    if (target.address().engine == Engine::Postgresql && table.columns.front().type == SqlType::Integer)
        target.execute(fmt::format("SELECT setval(pg_get_serial_sequence('{0}', '{1}'), MAX({1})) FROM {0}", name,
                                   table.columns.front().name));
}

} // namespace

void backUp(Connection& database, const std::filesystem::path& file) {
    requireSqlite(database, Lang::tr("use pg_dump or mariadb-dump for a server"));
    if (std::filesystem::exists(file))
        throw UsageError(Lang::tr("{} exists already, and a backup never overwrites anything", file.string()));
    QTemporaryFile partial(QString::fromStdString(std::filesystem::absolute(file)) + ".XXXXXX");
    if (!partial.open())
        throw std::runtime_error(Lang::tr("cannot write {}: {}", file.string(), partial.errorString().toStdString()));
    database.execute("VACUUM INTO ?", {partial.fileName().toStdString()});
    if (fsync(partial.handle()) != 0 || !partial.rename(QString::fromStdString(file)))
        throw std::runtime_error(Lang::tr("cannot finish writing {}", file.string()));
    partial.setAutoRemove(false);
}

std::map<std::string, std::int64_t> copyDatabase(Connection& source, Connection& target) {
    requireSqlite(source, Lang::tr("the configured database is the source"));
    if (!target.address().isShared())
        throw UsageError(
            Lang::tr("the target must be a postgresql:// or mysql:// URL; \"paydesk backup\" copies to a file"));
    migrateTo(target, storedVersion(source));
    std::map<std::string, std::int64_t> counts;
    source.snapshot([&] {
        // Leases belong to processes on the old database.
        const auto tables = source.column<std::string>(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' "
            "AND name NOT IN ('migrations', 'leases')");
        for (const std::string& table : tables)
            counts[table] = countRows(source, table);
        target.transactionOnce([&] {
            target.execute("DELETE FROM counters");
            target.execute("DELETE FROM policy");
            for (const std::string& table : tables) {
                if (countRows(target, table) > 0)
                    throw UsageError(Lang::tr("the target is not empty: it has rows in \"{}\"", table));
            }
            for (const std::string& table : tables) {
                copyTable(source, target, table);
                if (const std::int64_t copied = countRows(target, table); copied != counts[table])
                    throw std::runtime_error(Lang::tr("\"{}\" has {} rows, but {} arrived; nothing was copied", table,
                                                      counts[table], copied));
            }
        });
    });
    return counts;
}

} // namespace paydesk
