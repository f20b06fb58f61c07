#include "core/control/roles.h"

#include "core/base/errors.h"
#include "core/control/audit.h"
#include "core/model/lang.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

namespace paydesk {
namespace {

constexpr std::string_view writingNotes = "INSERT (target, written_at, kind, body) ON notes";
constexpr std::string_view filingRequests = "INSERT (action, target, token, reason, details) ON requests";

/// Tries a statement that touches no row.
bool mayRun(Connection& database, std::string_view sql) {
    try {
        database.execute(sql);
        return true;
    } catch (const DatabaseError& error) {
        if (error.trouble() != Trouble::Denied)
            throw;
        return false;
    }
}

std::string systemUser() {
    std::array<char, 4096> buffer{};
    passwd entry{};
    passwd* found = nullptr;
    getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? found->pw_name : Lang::tr("uid {}", geteuid());
}

void grantOnPostgresql(Connection& database, Role role, const std::string& login) {
    const std::string schema = database.scalar<std::string>("SELECT quote_ident(current_schema())").value();
    const std::string who = fmt::format("\"{}\"", login);
    database.transaction([&] {
        database.execute(fmt::format("REVOKE ALL ON ALL TABLES IN SCHEMA {} FROM {}", schema, who));
        database.execute(fmt::format("GRANT USAGE ON SCHEMA {} TO {}", schema, who));
        database.execute(fmt::format("GRANT SELECT ON ALL TABLES IN SCHEMA {} TO {}", schema, who));
        database.execute(
            fmt::format("ALTER DEFAULT PRIVILEGES IN SCHEMA {} GRANT SELECT ON TABLES TO {}", schema, who));
        database.execute(fmt::format("GRANT {} TO {}", writingNotes, who));
        database.execute(fmt::format("GRANT SELECT ON ALL SEQUENCES IN SCHEMA {} TO {}", schema, who));
        if (role == Role::Operator)
            database.execute(fmt::format("GRANT {} TO {}", filingRequests, who));
    });
}

void grantOnMysql(Connection& database, Role role, const std::string& login) {
    const std::size_t at = login.rfind('@');
    const std::string who =
        fmt::format("'{}'@'{}'", login.substr(0, at), at == std::string::npos ? "%" : login.substr(at + 1));
    // In a grant, these two would match other databases' names.
    const QString name =
        QString::fromStdString(database.address().name).replace("`", "``").replace("_", "\\_").replace("%", "\\%");
    database.execute(fmt::format("GRANT SELECT ON `{}`.* TO {}", name.toStdString(), who));
    database.execute(fmt::format("GRANT {} TO {}", writingNotes, who));
    // Only what has been granted can be revoked.
    database.execute(fmt::format("GRANT {} TO {}", filingRequests, who));
    if (role != Role::Operator)
        database.execute(fmt::format("REVOKE {} FROM {}", filingRequests, who));
}

} // namespace

Login currentLogin(Connection& database) {
    if (!database.address().isShared())
        return {systemUser(), Role::Service};
    Login login{database.scalar<std::string>("SELECT {login}").value(), Role::Support};
    if (mayRun(database, "UPDATE records SET entries = 0 WHERE 1 = 0"))
        login.role = Role::Service;
    else if (
        mayRun(
            database,
            "INSERT INTO requests (action, target, token, reason) SELECT name, name, value, name FROM counters WHERE 1 = 0"))
        login.role = Role::Operator;
    return login;
}

void grantRole(Connection& database, Role role, const std::string& login) {
    static const QRegularExpression plainName(R"(\A[\w.@%:/-]{1,63}\z)");
    if (!database.address().isShared())
        throw UsageError(Lang::tr(
            "SQLite has no logins: whoever can write the file may do everything. Roles need PostgreSQL or MariaDB"));
    if (role == Role::Service)
        throw UsageError(
            Lang::tr("the role must be support or operator; the service's login is the one that owns the tables"));
    if (!plainName.match(QString::fromStdString(login)).hasMatch() ||
        QString::fromStdString(login).toLower() == "public")
        throw UsageError(
            Lang::tr("a login's name may hold only letters, digits and _ . - @ % : /, and cannot be \"public\""));
    const std::string own = currentLogin(database).name;
    if (login == own)
        throw UsageError(Lang::tr("that is this connection's own login, which would lose its right to record"));
    if (database.address().engine == Engine::Postgresql)
        grantOnPostgresql(database, role, login);
    else
        grantOnMysql(database, role, login);
    appendAudit(database, {own, "grant", login, "", Lang::tr("Is now {}.", nameOf(role))});
}

void insertAsLogin(Connection& database, std::string_view table, std::string_view columns, Values values) {
    // On a server the column's default is the login, and a restricted one may not name the column.
    const bool namesActor = !database.address().isShared();
    if (namesActor)
        values.emplace_back(systemUser());
    database.execute(fmt::format("INSERT INTO {} ({}{}) VALUES ({})", table, columns, namesActor ? ", actor" : "",
                                 fmt::join(std::vector(values.size(), '?'), ", ")),
                     values);
}

} // namespace paydesk
