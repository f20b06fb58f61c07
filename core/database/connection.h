#pragma once

#include "core/database/address.h"
#include "core/database/value.h"

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>

namespace paydesk {

class Dialect;

enum class Trouble : std::uint8_t {
    Contention,  ///< Deadlock, busy or serialisation: another try may pass.
    Duplicate,   ///< A unique index refused a row.
    Unavailable, ///< No connection, no disk space, or read-only.
    Denied,      ///< The login is wrong or may not do this.
    Schema,      ///< A table is missing, or the schema is not the one this program knows.
    Other,
};

class DatabaseError : public std::runtime_error {
public:
    DatabaseError(Trouble trouble, const std::string& message) : std::runtime_error(message), trouble_(trouble) {}

    Trouble trouble() const { return trouble_; }
    bool lostRace() const { return isOneOf(trouble_, Trouble::Contention, Trouble::Duplicate); }

private:
    Trouble trouble_;
};

enum class SqlType : std::uint8_t { Integer, Text, Bytes };

struct SqlColumn {
    std::string_view name;
    SqlType type{};
};

/// The columns of a set-based write.
struct Table {
    std::string_view name;
    std::vector<SqlColumn> columns;
};

enum class OnDuplicate : std::uint8_t { Fail, Skip };

/// One thread's connection. It connects on first use and again after a failure.
///
/// SQL is written once, with `?` for a parameter, `IN (?*)` for a list, and these marks for what differs: `{now}`
/// (the database's clock), `{lock}` (after a SELECT), `{using INDEX}` (after a table; only MariaDB needs telling),
/// `{integer}` (in a CAST), `{div}` and `{inserted}` (the last serial id).
class Connection {
public:
    using RowHandler = std::function<void(const SqlRow&)>;
    static constexpr int tries = 3;

    explicit Connection(DatabaseAddress address);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    const DatabaseAddress& address() const { return address_; }

    /// Returns how many rows it matched.
    std::int64_t execute(std::string_view sql, const Values& values = {});
    /// `onRow` must not use this connection.
    void select(std::string_view sql, const Values& values, const RowHandler& onRow);

    /// The first column of the last row, unless that is null or there is no row.
    template <class Type = std::int64_t> std::optional<Type> scalar(std::string_view sql, const Values& values = {}) {
        std::optional<Type> found;
        select(sql, values, [&](const SqlRow& row) { found = row.maybe<Type>(0); });
        return found;
    }

    template <class Read> auto collect(std::string_view sql, const Values& values, const Read& read) {
        std::vector<std::invoke_result_t<Read, const SqlRow&>> rows;
        select(sql, values, [&](const SqlRow& row) { rows.push_back(read(row)); });
        return rows;
    }

    /// The first column of every row.
    template <class Type = std::int64_t> std::vector<Type> column(std::string_view sql, const Values& values = {}) {
        return collect(sql, values, [](const SqlRow& row) { return row.get<Type>(0); });
    }

    /// `cells` holds whole rows, one after another. Returns how many went in.
    std::int64_t insert(const Table& table, std::span<const Value> cells, OnDuplicate onDuplicate = OnDuplicate::Fail);
    /// In each row the first `matching` columns find a stored row, and the others are written to it.
    std::int64_t update(const Table& table, std::size_t matching, std::span<const Value> cells);

    /// Runs `work` in a transaction, and again if it loses a race, up to `tries` times. Inside another it just runs.
    void transaction(const std::function<void()>& work);
    /// As `transaction`, with one try.
    void transactionOnce(const std::function<void()>& work);
    /// Runs reads that all see one moment.
    void snapshot(const std::function<void()>& work);

    /// Wakes those who wait on the channel when the transaction commits. Only PostgreSQL can; the others do nothing.
    void notify(std::string_view channel);
    /// On PostgreSQL: whether something may have been announced, as it may when the connection is new.
    bool waitForNotification(std::string_view channel, Duration longest);

    Instant now();
    Dialect& dialect();

private:
    template <class Call> auto guarded(const Call& call);
    void enclose(std::string_view begin, const std::function<void()>& work);

    DatabaseAddress address_;
    std::unique_ptr<Dialect> dialect_;
    bool inTransaction_ = false;
};

/// Waits a short random time, longer after more tries, so that two losers do not meet again.
void pauseAfterLostRace(int triesSoFar);

} // namespace paydesk
