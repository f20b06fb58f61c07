#include "core/base/overloaded.h"
#include "core/database/dialect.h"
#include "core/model/lang.h"

#include <QRegularExpression>
#include <QSqlError>
#include <QSqlQuery>
#include <QVariant>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

/// Far below `max_allowed_packet`, which is 16 MiB by default.
constexpr std::size_t statementBytes = 1U << 20U;

/// Statements go as text, since a prepared one would cost a round trip for each size of batch. Anything but plain
/// letters goes as hex, which cannot end its literal in any SQL mode.
void appendLiteral(std::string& sql, const Value& value) {
    const auto appendHex = [&](const std::string& bytes) {
        const QByteArray hex = QByteArray::fromRawData(bytes.data(), static_cast<qsizetype>(bytes.size())).toHex();
        sql.append("x'").append(hex.constData(), static_cast<std::size_t>(hex.size())).append("'");
    };
    std::visit(Overloaded{[&](std::monostate) { sql += "NULL"; },
                          [&](std::int64_t integer) { sql += fmt::format_int(integer).c_str(); },
                          [&](const std::string& text) {
                              if (std::ranges::all_of(text, [](char letter) {
                                      return letter >= ' ' && letter <= '~' && !isOneOf(letter, '\'', '\\');
                                  })) {
                                  sql.append("'").append(text).append("'");
                              } else {
                                  sql += "_utf8mb4 ";
                                  appendHex(text);
                              }
                          },
                          [&](const Blob& blob) { appendHex(blob.bytes); },
                          [&]<class Element>(const std::vector<Element>& list) {
                              sql += list.empty() ? "IN (NULL," : "IN (";
                              for (const Element& element : list) {
                                  appendLiteral(sql, element);
                                  sql += ',';
                              }
                              sql.back() = ')';
                          }},
               value.held);
}

class MysqlRow final : public SqlRow {
public:
    explicit MysqlRow(const QSqlQuery& query) : query_(query) {}

    bool isNull(int column) const override { return query_.isNull(column); }
    std::int64_t integer(int column) const override { return query_.value(column).toLongLong(); }
    std::string_view bytes(int column) const override {
        const QByteArray& kept = kept_.emplace_back(query_.value(column).toByteArray());
        return {kept.constData(), static_cast<std::size_t>(kept.size())};
    }

private:
    const QSqlQuery& query_;
    mutable std::vector<QByteArray> kept_;
};

DatabaseError translated(const QSqlError& error) {
    const int code = error.nativeErrorCode().toInt();
    Trouble trouble = Trouble::Other;
    if (isOneOf(code, 1205, 1213, 1020))
        trouble = Trouble::Contention;
    else if (isOneOf(code, 1062, 1050, 1060, 1061, 1359))
        trouble = Trouble::Duplicate;
    else if (isOneOf(code, 1044, 1045, 1142, 1143, 1227, 1698))
        trouble = Trouble::Denied;
    else if (code == 1146)
        trouble = Trouble::Schema;
    else if ((code >= 2000 && code < 3000) ||
             isOneOf(code, 0, 1021, 1030, 1040, 1049, 1053, 1114, 1180, 1290, 1317, 1927, 4031))
        trouble = Trouble::Unavailable;
    // These quote the value, which may be a purchase token or a person's address, and errors are logged.
    static const QRegularExpression quotedValue(R"((?<=entry |value: |near )'.*'(?= for | at line))",
                                                QRegularExpression::DotMatchesEverythingOption);
    return {trouble, Lang::tr("{} (error {})", error.databaseText().replace(quotedValue, "'...'").toStdString(), code)};
}

QString connectOptions(const DatabaseAddress& address) {
    QStringList options{"CLIENT_FOUND_ROWS", "MYSQL_OPT_CONNECT_TIMEOUT=5", "MYSQL_OPT_READ_TIMEOUT=600",
                        "MYSQL_OPT_WRITE_TIMEOUT=60"};
    for (const auto& [name, value] : address.options)
        options << QString::fromStdString(name).toUpper() + '=' + QString::fromStdString(value);
    return options.join(';');
}

class Mysql final : public Dialect {
public:
    explicit Mysql(const DatabaseAddress& address)
        : Dialect("QMYSQL", {{"now", "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))"},
                             {"lock", "FOR UPDATE"},
                             // Left alone, MariaDB reads backwards from the end of a prefix, not from the bound.
                             {"using", "FORCE INDEX ({})"},
                             {"integer", "SIGNED"},
                             {"div", "DIV"},
                             {"inserted", "LAST_INSERT_ID()"},
                             {"begin", "START TRANSACTION"},
                             {"snapshot", "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"},
                             {"int", "BIGINT"},
                             {"serial", "BIGINT AUTO_INCREMENT PRIMARY KEY"},
                             // Binary strings compare exactly: by case, and with trailing spaces.
                             {"key", "VARBINARY(760)"},
                             {"word", "VARBINARY(64)"},
                             {"text", "LONGTEXT"},
                             {"bytes", "LONGBLOB"},
                             {"login", "(SUBSTRING_INDEX(USER(), '@', 1))"},
                             {"table", "ENGINE = InnoDB CHARSET = utf8mb4"},
                             {"clustered", "ENGINE = InnoDB CHARSET = utf8mb4"}}) {
        aimAt(address);
        // To this client "localhost" means the default socket, whatever the port, and so perhaps another server.
        if (address.host == "localhost" && !address.options.contains("unix_socket"))
            database().setHostName("127.0.0.1");
        database().setConnectOptions(connectOptions(address));
        if (!database().open())
            throw translated(database().lastError());
        if (address.options.contains("ssl_ca"))
            requireEncryption();
        // Only MariaDB reads the comment, which ends the transaction of a paused process and keeps GRANT from
        // making a login without a password.
        send(
            "SET SESSION sql_mode = 'PIPES_AS_CONCAT,STRICT_ALL_TABLES', innodb_lock_wait_timeout = 4 /*M! , idle_write_transaction_timeout = 20, sql_mode = 'PIPES_AS_CONCAT,STRICT_ALL_TABLES,NO_AUTO_CREATE_USER' */",
            {});
        // A long list is otherwise judged by statistics from when the table was opened, and may then read all of it.
        send("SET SESSION eq_range_index_dive_limit = 0", {});
        // Stripe's new ids all sort into one gap, so with gap locks any two nodes would deadlock on every batch.
        send("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", {});
    }

    std::int64_t run(std::string_view sql, std::span<const Value> values,
                     const Connection::RowHandler& onRow) override {
        if (sql == "{snapshot}")
            send("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", {});
        return send(expand(sql,
                           [&](std::size_t index) {
                               std::string literal;
                               appendLiteral(literal, values[index]);
                               return literal;
                           }),
                    onRow);
    }

    std::int64_t insert(const Table& table, std::span<const Value> cells, OnDuplicate onDuplicate) override {
        const std::string head =
            fmt::format("INSERT {}INTO {} ({}) VALUES (", onDuplicate == OnDuplicate::Skip ? "IGNORE " : "", table.name,
                        joinColumns(table.columns, "{0}"));
        return sendRows(head, "),(", ")", table.columns.size(), cells);
    }

    std::int64_t update(const Table& table, std::size_t matching, std::span<const Value> cells) override {
        const std::span columns(table.columns);
        const std::string head = fmt::format("UPDATE (SELECT {} FROM {} WHERE FALSE UNION ALL SELECT ",
                                             joinColumns(columns, "{0} AS c{1}"), table.name);
        const std::string tail = fmt::format(") AS v STRAIGHT_JOIN {} AS t ON {} SET {}", table.name,
                                             joinColumns(columns.first(matching), "t.{0} = v.c{1}", " AND "),
                                             joinColumns(columns.subspan(matching), "t.{0} = v.c{1}", ", ", matching));
        return sendRows(head, " UNION ALL SELECT ", tail, columns.size(), cells);
    }

private:
    void requireEncryption() {
        bool encrypted = false;
        send("SHOW SESSION STATUS LIKE 'Ssl_cipher'", [&](const SqlRow& row) { encrypted = !row.bytes(1).empty(); });
        if (!encrypted)
            throw DatabaseError(Trouble::Denied,
                                Lang::tr("the server did not encrypt the connection, though ssl_ca asks for it"));
    }

    std::int64_t sendRows(const std::string& head, std::string_view between, std::string_view tail, std::size_t width,
                          std::span<const Value> cells) {
        std::int64_t matched = 0;
        for (std::size_t at = 0; at < cells.size();) {
            std::string sql = head;
            for (const std::size_t first = at; at < cells.size() && (at % width != 0 || sql.size() < statementBytes);
                 ++at) {
                sql += at == first ? "" : at % width == 0 ? between : ",";
                appendLiteral(sql, cells[at]);
            }
            matched += send(sql.append(tail), {});
        }
        return matched;
    }

    std::int64_t send(const std::string& sql, const Connection::RowHandler& onRow) {
        QSqlQuery query(database());
        query.setForwardOnly(true);
        if (!query.exec(QString::fromStdString(sql)))
            throw translated(query.lastError());
        while (onRow && query.next())
            onRow(MysqlRow(query));
        return query.numRowsAffected();
    }
};

} // namespace

std::unique_ptr<Dialect> openMysql(const DatabaseAddress& address) {
    return std::make_unique<Mysql>(address);
}

} // namespace paydesk
