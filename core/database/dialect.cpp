#include "core/database/dialect.h"

#include "core/model/lang.h"

#include <QSqlDriver>
#include <QVariant>
#include <fmt/format.h>

#include <atomic>

namespace paydesk {

Dialect::Dialect(const char* driver, Marks marks) : marks_(std::move(marks)) {
    static std::atomic<std::uint64_t> opened = 0;
    if (!QSqlDatabase::isDriverAvailable(driver))
        throw DatabaseError(Trouble::Unavailable, Lang::tr("Qt's {} driver is not installed", driver));
    database_ = QSqlDatabase::addDatabase(driver, QString("paydesk-%1").arg(++opened));
}

Dialect::~Dialect() {
    const QString name = database_.connectionName();
    database_ = {};
    QSqlDatabase::removeDatabase(name);
}

void Dialect::aimAt(const DatabaseAddress& address) {
    database_.setDatabaseName(QString::fromStdString(address.name));
    database_.setHostName(QString::fromStdString(address.host));
    database_.setPort(address.port);
    database_.setUserName(QString::fromStdString(address.user));
    database_.setPassword(QString::fromStdString(address.password));
}

void* Dialect::handle() const {
    return *static_cast<void* const*>(database_.driver()->handle().constData());
}

std::string Dialect::expand(std::string_view sql, const std::function<std::string(std::size_t)>& parameter) const {
    constexpr std::string_view inList = "IN (?*)";
    std::string text;
    std::size_t parameters = 0;
    char quote = 0;
    for (std::size_t at = 0; at < sql.size(); ++at) {
        const char letter = sql[at];
        if (quote != 0 || isOneOf(letter, '\'', '"', '`')) {
            quote = quote == 0 ? letter : letter == quote ? '\0' : quote;
            text += letter;
        } else if (sql.substr(at).starts_with(inList)) {
            text += parameter(parameters++);
            at += inList.size() - 1;
        } else if (letter == '?') {
            text += parameter(parameters++);
        } else if (letter == '{') {
            const std::size_t end = sql.find('}', at);
            const std::string_view mark = sql.substr(at + 1, end - at - 1);
            const std::size_t space = mark.find(' ');
            const std::string_view words = marks_.at(mark.substr(0, space));
            text += space == std::string_view::npos ? std::string(words)
                                                    : fmt::format(fmt::runtime(words), mark.substr(space + 1));
            at = end;
        } else {
            text += letter;
        }
    }
    return text;
}

std::string joinColumns(std::span<const SqlColumn> columns, std::string_view pattern, std::string_view separator,
                        std::size_t firstPlace) {
    std::string text;
    for (const SqlColumn& column : columns)
        text.append(text.empty() ? "" : separator)
            .append(fmt::format(fmt::runtime(pattern), column.name, firstPlace++));
    return text;
}

bool isList(const Value& value) {
    return std::holds_alternative<std::vector<std::int64_t>>(value.held) ||
           std::holds_alternative<std::vector<std::string>>(value.held);
}

} // namespace paydesk
