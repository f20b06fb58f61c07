#include "core/base/overloaded.h"
#include "core/database/dialect.h"
#include "core/model/lang.h"

#include <QSqlError>
#include <QStringList>
#include <QtEndian>
#include <algorithm>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

namespace paydesk {
namespace {

struct WireType {
    Oid scalar;
    Oid array;
};

constexpr WireType wireTypeOf(SqlType type) {
    switch (type) {
    case SqlType::Integer: return {20, 1016};
    case SqlType::Text: return {25, 1009};
    default: return {17, 1001};
    }
}

template <class Integer> void appendBigEndian(std::string& bytes, Integer integer) {
    std::array<char, sizeof integer> buffer{};
    qToBigEndian(integer, buffer.data());
    bytes.append(buffer.data(), buffer.size());
}

/// A parameter in PostgreSQL's binary form.
struct Parameter {
    Oid type = 0;
    std::optional<std::string> bytes;
};

class ArrayParameter {
public:
    ArrayParameter(SqlType type, std::size_t count) : type_(wireTypeOf(type).array) {
        for (const std::size_t word :
             {std::size_t{1}, std::size_t{1}, std::size_t{wireTypeOf(type).scalar}, count, std::size_t{1}})
            appendBigEndian(bytes_, static_cast<std::int32_t>(word));
    }

    void add(std::monostate /*null*/) { appendBigEndian(bytes_, std::int32_t{-1}); }
    void add(std::int64_t integer) {
        appendBigEndian(bytes_, std::int32_t{8});
        appendBigEndian(bytes_, integer);
    }
    void add(const std::string& text) {
        appendBigEndian(bytes_, static_cast<std::int32_t>(text.size()));
        bytes_ += text;
    }
    void add(const Blob& blob) { add(blob.bytes); }
    template <class Element> void add(const std::vector<Element>& list) {
        for (const Element& element : list)
            add(element);
    }

    Parameter take() { return {type_, std::move(bytes_)}; }

private:
    Oid type_;
    std::string bytes_;
};

Parameter toParameter(const Value& value) {
    return std::visit(
        Overloaded{[](std::monostate) { return Parameter{}; },
                   [](std::int64_t integer) {
                       std::string bytes;
                       appendBigEndian(bytes, integer);
                       return Parameter{wireTypeOf(SqlType::Integer).scalar, bytes};
                   },
                   [](const std::string& text) { return Parameter{wireTypeOf(SqlType::Text).scalar, text}; },
                   [](const Blob& blob) { return Parameter{wireTypeOf(SqlType::Bytes).scalar, blob.bytes}; },
                   []<class Element>(const std::vector<Element>& list) {
                       ArrayParameter array(std::is_integral_v<Element> ? SqlType::Integer : SqlType::Text,
                                            list.size());
                       array.add(list);
                       return array.take();
                   }},
        value.held);
}

/// One array a column.
std::vector<Parameter> transposed(const Table& table, std::span<const Value> cells) {
    const std::size_t width = table.columns.size();
    std::vector<Parameter> arrays;
    for (std::size_t column = 0; column < width; ++column) {
        ArrayParameter array(table.columns[column].type, cells.size() / width);
        for (std::size_t at = column; at < cells.size(); at += width)
            std::visit([&](const auto& held) { array.add(held); }, cells[at].held);
        arrays.push_back(array.take());
    }
    return arrays;
}

class PostgresqlRow final : public SqlRow {
public:
    PostgresqlRow(const PGresult* result, int row) : result_(result), row_(row) {}

    bool isNull(int column) const override { return PQgetisnull(result_, row_, column) != 0; }
    std::string_view bytes(int column) const override {
        return {PQgetvalue(result_, row_, column), static_cast<std::size_t>(PQgetlength(result_, row_, column))};
    }
    std::int64_t integer(int column) const override {
        const std::string_view raw = bytes(column);
        switch (raw.size()) {
        case 8: return qFromBigEndian<std::int64_t>(raw.begin());
        case 4: return qFromBigEndian<std::int32_t>(raw.begin());
        case 1: return raw.front() != 0 ? 1 : 0;
        case 0: return 0;
        default: throw DatabaseError(Trouble::Other, Lang::tr("a column is no integer"));
        }
    }

private:
    const PGresult* result_;
    int row_;
};

Trouble troubleOf(std::string_view state) {
    if (isOneOf(state, "40001", "40P01", "55P03"))
        return Trouble::Contention;
    if (state == "23505")
        return Trouble::Duplicate;
    if (state == "42501" || state.starts_with("28"))
        return Trouble::Denied;
    if (state == "42P01")
        return Trouble::Schema;
    if (state.empty() || isOneOf(state.substr(0, 2), "08", "53", "57", "58") || isOneOf(state, "25006", "25P03"))
        return Trouble::Unavailable;
    return Trouble::Other;
}

QString connectOptions(const DatabaseAddress& address) {
    std::map<std::string, std::string> options = address.withSafeDefaults().options;
    options.insert({{"connect_timeout", "5"},
                    {"application_name", "paydesk"},
                    {"keepalives_idle", "10"},
                    {"keepalives_interval", "5"},
                    {"tcp_user_timeout", "20000"}});
    QStringList pairs;
    for (const auto& [name, value] : options)
        pairs << QString::fromStdString(name) + "='" +
                     QString::fromStdString(value).replace("\\", "\\\\").replace("'", "\\'") + "'";
    return pairs.join(' ');
}

class Postgresql final : public Dialect {
public:
    explicit Postgresql(const DatabaseAddress& address)
        : Dialect("QPSQL", {{"now", "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT)"},
                            {"lock", "FOR UPDATE"},
                            {"using", ""},
                            {"integer", "BIGINT"},
                            {"div", "/"},
                            {"inserted", "lastval()"},
                            {"begin", "BEGIN ISOLATION LEVEL READ COMMITTED"},
                            {"int", "BIGINT"},
                            {"serial", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"},
                            {"key", "TEXT COLLATE \"C\""},
                            {"word", "TEXT COLLATE \"C\""},
                            {"text", "TEXT"},
                            {"bytes", "BYTEA"},
                            {"login", "SESSION_USER"},
                            {"table", ""},
                            {"clustered", ""}}) {
        aimAt(address);
        database().setConnectOptions(connectOptions(address));
        if (!database().open()) {
            const QString cause = database().lastError().databaseText().simplified();
            throw DatabaseError(cause.contains("password") || cause.contains("role \"") ? Trouble::Denied
                                                                                        : Trouble::Unavailable,
                                cause.toStdString());
        }
        connection_ = static_cast<PGconn*>(handle());
        PQsetNoticeProcessor(connection_, [](void*, const char*) {}, nullptr);
        // Every statement here is written for an index. A plan made while a table was still empty would scan it
        // for as long as the statement stays prepared.
        checked(PQexec(connection_, "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
                                    "SET enable_bitmapscan = off; SET jit = off; SET lock_timeout = '4s'"));
        // A process that is paused within a transaction must not keep its locks for ever.
        checked(PQexec(connection_, "SET idle_in_transaction_session_timeout = '20s'"));
    }

    std::int64_t run(std::string_view sql, std::span<const Value> values,
                     const Connection::RowHandler& onRow) override {
        if (sql == "{snapshot}") {
            // A reader holds no locks, and may be feeding a slow pipe.
            checked(PQexec(
                connection_,
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL idle_in_transaction_session_timeout = 0"));
            return 0;
        }
        std::vector<Parameter> parameters;
        std::ranges::transform(values, std::back_inserter(parameters), toParameter);
        return send(sql, parameters, onRow, [&](std::size_t index) {
            return isList(values[index]) ? fmt::format("= ANY(${})", index + 1) : fmt::format("${}", index + 1);
        });
    }

    std::int64_t insert(const Table& table, std::span<const Value> cells, OnDuplicate onDuplicate) override {
        return sendRows(fmt::format("INSERT INTO {} ({}) SELECT {}{}", table.name, joinColumns(table.columns, "{0}"),
                                    joinColumns(table.columns, "unnest(?)"),
                                    onDuplicate == OnDuplicate::Skip ? " ON CONFLICT DO NOTHING" : ""),
                        table, cells);
    }

    std::int64_t update(const Table& table, std::size_t matching, std::span<const Value> cells) override {
        const std::span columns(table.columns);
        return sendRows(fmt::format("UPDATE {} AS t SET {} FROM (SELECT {}) AS v WHERE {}", table.name,
                                    joinColumns(columns.subspan(matching), "{0} = v.c{1}", ", ", matching),
                                    joinColumns(columns, "unnest(?) AS c{1}"),
                                    joinColumns(columns.first(matching), "t.{0} = v.c{1}", " AND ")),
                        table, cells);
    }

    bool waitForNotification(std::string_view channel, Duration longest) override {
        if (channel_ != channel) {
            execute(fmt::format("LISTEN {}", channel));
            channel_ = channel;
            return true;
        }
        pollfd socket{PQsocket(connection_), POLLIN, 0};
        poll(&socket, 1, static_cast<int>(longest / 1ms));
        if (PQconsumeInput(connection_) == 0)
            throw DatabaseError(Trouble::Unavailable, Lang::tr("the listening connection was lost"));
        bool notified = false;
        while (PGnotify* notification = PQnotifies(connection_)) {
            PQfreemem(notification);
            notified = true;
        }
        return notified;
    }

private:
    using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

    Result checked(PGresult* raw) const {
        Result result(raw, PQclear);
        if (isOneOf(PQresultStatus(raw), PGRES_COMMAND_OK, PGRES_TUPLES_OK))
            return result;
        const char* state = PQresultErrorField(raw, PG_DIAG_SQLSTATE);
        const char* message = PQresultErrorField(raw, PG_DIAG_MESSAGE_PRIMARY);
        throw DatabaseError(
            troubleOf(state != nullptr && PQstatus(connection_) == CONNECTION_OK ? state : ""),
            QString(message != nullptr ? message : PQerrorMessage(connection_)).simplified().toStdString());
    }

    std::int64_t sendRows(const std::string& sql, const Table& table, std::span<const Value> cells) {
        return send(sql, transposed(table, cells), {}, [](std::size_t index) { return fmt::format("${}", index + 1); });
    }

    std::int64_t send(std::string_view sql, const std::vector<Parameter>& parameters,
                      const Connection::RowHandler& onRow, const std::function<std::string(std::size_t)>& placeholder) {
        std::vector<Oid> types;
        std::vector<const char*> data;
        std::vector<int> sizes;
        for (const Parameter& parameter : parameters) {
            types.push_back(parameter.type);
            data.push_back(parameter.bytes ? parameter.bytes->data() : nullptr);
            sizes.push_back(parameter.bytes ? static_cast<int>(parameter.bytes->size()) : 0);
        }
        const auto count = static_cast<int>(parameters.size());
        std::string& name = statements_[{std::string(sql), types}];
        if (name.empty()) {
            const std::string fresh = fmt::format("s{}", ++prepared_);
            checked(PQprepare(connection_, fresh.c_str(), expand(sql, placeholder).c_str(), count, types.data()));
            name = fresh;
        }
        const std::vector<int> binary(parameters.size(), 1);
        const Result result =
            checked(PQexecPrepared(connection_, name.c_str(), count, data.data(), sizes.data(), binary.data(), 1));
        // PostgreSQL answers the commit of a failed transaction with a quiet rollback.
        if (sql == "COMMIT" && std::string_view(PQcmdStatus(result.get())) != "COMMIT")
            throw DatabaseError(Trouble::Other, Lang::tr("the transaction was rolled back"));
        for (int row = 0; onRow && row < PQntuples(result.get()); ++row)
            onRow(PostgresqlRow(result.get(), row));
        return QByteArrayView(PQcmdTuples(result.get())).toLongLong();
    }

    PGconn* connection_ = nullptr;
    std::map<std::pair<std::string, std::vector<Oid>>, std::string> statements_;
    std::int64_t prepared_ = 0;
    std::string channel_;
};

} // namespace

std::unique_ptr<Dialect> openPostgresql(const DatabaseAddress& address) {
    return std::make_unique<Postgresql>(address);
}

} // namespace paydesk
