#include "core/base/json.h"
#include "core/base/overloaded.h"
#include "core/database/dialect.h"
#include "core/model/lang.h"

#include <QSqlError>
#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <mutex>
#include <thread>

namespace paydesk {
namespace {

class SqliteRow final : public SqlRow {
public:
    explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

    bool isNull(int column) const override { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
    std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
    std::string_view bytes(int column) const override {
        const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
        return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
    }

private:
    sqlite3_stmt* statement_;
};

Trouble troubleOf(int code) {
    if (isOneOf(code, SQLITE_CONSTRAINT_UNIQUE, SQLITE_CONSTRAINT_PRIMARYKEY))
        return Trouble::Duplicate;
    const int family = code & 0xFF;
    if (isOneOf(family, SQLITE_BUSY, SQLITE_LOCKED))
        return Trouble::Contention;
    if (isOneOf(family, SQLITE_FULL, SQLITE_IOERR, SQLITE_CANTOPEN, SQLITE_READONLY, SQLITE_NOMEM, SQLITE_CORRUPT,
                SQLITE_NOTADB))
        return Trouble::Unavailable;
    return Trouble::Other;
}

/// SQLite gives its WAL files the mode of the database, so that must be private from the start.
void createPrivately(const std::filesystem::path& file) {
    std::error_code ignored;
    if (std::filesystem::create_directories(file.parent_path(), ignored))
        std::filesystem::permissions(file.parent_path(), std::filesystem::perms::owner_all, ignored);
    // Closing any descriptor of a file drops the process's locks on it, so no other thread may open it meanwhile.
    static std::mutex creating;
    const std::scoped_lock lock(creating);
    if (const int descriptor = ::open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600); descriptor >= 0)
        ::close(descriptor);
}

/// SQLite's own handler sleeps for up to 100 ms, and would never find the short gaps between another writer's batches.
int waitForWriter(void* /*context*/, int triesSoFar) {
    constexpr int mostTries = 16'000;
    std::this_thread::sleep_for(250us);
    return triesSoFar < mostTries ? 1 : 0;
}

void currentMicros(sqlite3_context* context, int /*count*/, sqlite3_value** /*arguments*/) {
    sqlite3_result_int64(context, toMicros(std::chrono::floor<Duration>(std::chrono::system_clock::now())));
}

class Sqlite final : public Dialect {
public:
    explicit Sqlite(const DatabaseAddress& address)
        : Dialect("QSQLITE", {{"now", "now_micros()"},
                              {"lock", ""},
                              {"using", ""},
                              {"integer", "INTEGER"},
                              {"div", "/"},
                              {"inserted", "last_insert_rowid()"},
                              {"begin", "BEGIN IMMEDIATE"},
                              {"snapshot", "BEGIN"},
                              {"int", "INTEGER"},
                              {"serial", "INTEGER PRIMARY KEY AUTOINCREMENT"},
                              {"key", "TEXT"},
                              {"word", "TEXT"},
                              {"text", "TEXT"},
                              {"bytes", "BLOB"},
                              {"login", "''"},
                              {"table", ""},
                              {"clustered", "WITHOUT ROWID"}}) {
        createPrivately(address.name);
        database().setDatabaseName(QString::fromStdString(address.name));
        if (!database().open())
            throw DatabaseError(Trouble::Unavailable, Lang::tr("cannot open {}: {}", address.name,
                                                               database().lastError().databaseText().toStdString()));
        connection_ = static_cast<sqlite3*>(handle());
        sqlite3_extended_result_codes(connection_, 1);
        sqlite3_busy_handler(connection_, waitForWriter, nullptr);
        sqlite3_create_function(connection_, "now_micros", 0, SQLITE_UTF8, nullptr, currentMicros, nullptr, nullptr);
        // A long log lets a checkpoint write each index page once for many commits.
        for (const char* setting : {"synchronous = FULL", "cache_size = -32000", "wal_autocheckpoint = 64000",
                                    "journal_size_limit = 335544320", "temp_store = MEMORY", "secure_delete = ON"})
            step(prepared(fmt::format("PRAGMA {}", setting), {}), {}, {});
    }

    std::int64_t run(std::string_view sql, std::span<const Value> values,
                     const Connection::RowHandler& onRow) override {
        return step(prepared(sql, values), values, onRow);
    }

    // There is no round trip to save here: one prepared statement a row is the fastest form.
    std::int64_t insert(const Table& table, std::span<const Value> cells, OnDuplicate onDuplicate) override {
        const std::size_t width = table.columns.size();
        sqlite3_stmt* statement =
            prepared(fmt::format("INSERT INTO {} ({}) VALUES ({}){}", table.name, joinColumns(table.columns, "{0}"),
                                 joinColumns(table.columns, "?"),
                                 onDuplicate == OnDuplicate::Skip ? " ON CONFLICT DO NOTHING" : ""),
                     cells.first(width));
        return stepRows(statement, width, cells);
    }

    std::int64_t update(const Table& table, std::size_t matching, std::span<const Value> cells) override {
        const std::span columns(table.columns);
        const std::string sql =
            fmt::format("UPDATE {} SET {} WHERE {}", table.name, joinColumns(columns.subspan(matching), "{0} = ?"),
                        joinColumns(columns.first(matching), "{0} = ?", " AND "));
        return stepRows(prepared(sql, cells.first(columns.size())), columns.size(), cells, matching);
    }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

    [[noreturn]] void fail() const {
        const std::string message = sqlite3_errmsg(connection_);
        throw DatabaseError(message.starts_with("no such table") ? Trouble::Schema
                                                                 : troubleOf(sqlite3_extended_errcode(connection_)),
                            message);
    }

    sqlite3_stmt* prepared(std::string_view sql, std::span<const Value> values) {
        if (const auto known = statements_.find(sql); known != statements_.end())
            return known->second.get();
        const std::string text = expand(sql, [&](std::size_t index) {
            return isList(values[index]) ? "IN (SELECT value FROM json_each(?))" : "?";
        });
        sqlite3_stmt* statement = nullptr;
        if (sqlite3_prepare_v3(connection_, text.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr) !=
            SQLITE_OK)
            fail();
        statements_.emplace(sql, Statement(statement, sqlite3_finalize));
        return statement;
    }

    static void bind(sqlite3_stmt* statement, int place, const Value& value) {
        std::visit(
            Overloaded{[&](std::monostate) { sqlite3_bind_null(statement, place); },
                       [&](std::int64_t integer) { sqlite3_bind_int64(statement, place, integer); },
                       [&](const std::string& text) {
                           sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
                       },
                       [&](const Blob& blob) {
                           sqlite3_bind_blob64(statement, place, blob.bytes.data(), blob.bytes.size(), SQLITE_STATIC);
                       },
                       [&]<class Element>(const std::vector<Element>& list) {
                           const std::string text = json::serialize(json::array(list.begin(), list.end()));
                           sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT,
                                               SQLITE_UTF8);
                       }},
            value.held);
    }

    /// The first `trailing` values belong to the last parameters.
    std::int64_t step(sqlite3_stmt* statement, std::span<const Value> values, const Connection::RowHandler& onRow,
                      std::size_t trailing = 0) {
        const Statement resetAfterwards(statement, sqlite3_reset);
        int place = 0;
        for (const auto part : {values.subspan(trailing), values.first(trailing)}) {
            for (const Value& value : part)
                bind(statement, ++place, value);
        }
        int code = SQLITE_ROW;
        while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
            if (onRow)
                onRow(SqliteRow(statement));
        }
        if (code != SQLITE_DONE)
            fail();
        return sqlite3_changes64(connection_);
    }

    std::int64_t stepRows(sqlite3_stmt* statement, std::size_t width, std::span<const Value> cells,
                          std::size_t trailing = 0) {
        std::int64_t changed = 0;
        for (std::size_t at = 0; at < cells.size(); at += width)
            changed += step(statement, cells.subspan(at, width), {}, trailing);
        return changed;
    }

    sqlite3* connection_ = nullptr;
    std::map<std::string, Statement, std::less<>> statements_;
};

} // namespace

std::unique_ptr<Dialect> openSqlite(const DatabaseAddress& address) {
    // Counting memory takes a global lock on every allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    return std::make_unique<Sqlite>(address);
}

} // namespace paydesk
