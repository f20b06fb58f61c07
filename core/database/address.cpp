#include "core/database/address.h"

#include "core/base/errors.h"
#include "core/base/loopback.h"
#include "core/model/lang.h"
#include "core/model/names.h"

#include <QUrl>
#include <QUrlQuery>

namespace paydesk {
namespace {

void readOptions(const QUrl& url, const std::filesystem::path& folder, DatabaseAddress& address) {
    for (const auto& [key, given] : QUrlQuery(url).queryItems(QUrl::FullyDecoded)) {
        const std::string name = key.toStdString();
        const bool isMysql = address.engine == Engine::Mysql;
        const bool isFile = isMysql ? isOneOf(name, "ssl_ca", "ssl_cert", "ssl_key", "unix_socket")
                                    : isOneOf(name, "sslrootcert", "sslcert", "sslkey", "sslcrl", "passfile");
        if (!isFile && (isMysql || !isOneOf(name, "sslmode", "connect_timeout", "target_session_attrs", "options")))
            throw UsageError(Lang::tr("the database URL has the unknown option \"{}\"", name));
        if (given.isEmpty() || given.contains(';'))
            throw UsageError(Lang::tr("the database URL's \"{}\" needs a value without a semicolon", name));
        address.options[name] = isFile ? (folder / given.toStdString()).string() : given.toStdString();
    }
}

} // namespace

DatabaseAddress DatabaseAddress::parse(const std::string& text, const std::filesystem::path& folder) {
    if (text.empty())
        throw UsageError(Lang::tr("the database needs a file name or a URL"));
    if (text.find("://") == std::string::npos)
        return {.name = std::filesystem::absolute(folder / text).lexically_normal()};

    const QUrl url(QString::fromStdString(text), QUrl::StrictMode);
    const bool isPostgresql = isOneOf(url.scheme(), "postgresql", "postgres");
    // The text may hold a password, so no message repeats it.
    if (!url.isValid() || url.hasFragment() || (!isPostgresql && !isOneOf(url.scheme(), "mysql", "mariadb")) ||
        url.path().size() < 2)
        throw UsageError(
            Lang::tr("a database URL looks like postgresql://user@host:5432/name or mysql://user@host:3306/name, "
                     "with any special character in the password percent-encoded"));
    DatabaseAddress address{
        .engine = isPostgresql ? Engine::Postgresql : Engine::Mysql,
        .name = url.path().mid(1).toStdString(),
        .host = url.host().toStdString(),
        .port = url.port(isPostgresql ? 5432 : 3306),
        .user = url.userName().toStdString(),
        .password = url.password().toStdString(),
    };
    readOptions(url, folder, address);
    if (!isPostgresql && !address.isLocal() && !address.options.contains("ssl_ca"))
        throw UsageError(Lang::tr("{} is another machine, so the database URL needs ?ssl_ca=FILE with the certificate "
                                  "of the authority that signed the server's",
                                  address.host));
    return address;
}

bool DatabaseAddress::isLocal() const {
    return host.empty() || isLoopback(QString::fromStdString(host));
}

DatabaseAddress DatabaseAddress::withSafeDefaults() const {
    DatabaseAddress safe = *this;
    if (engine == Engine::Postgresql && !isLocal())
        safe.options.emplace("sslmode", "verify-full");
    return safe;
}

std::string DatabaseAddress::display() const {
    if (!isShared())
        return name;
    QUrl url;
    url.setScheme(engine == Engine::Postgresql ? "postgresql" : "mysql");
    if (!user.empty())
        url.setUserName(QString::fromStdString(user));
    url.setHost(host.empty() ? QString("") : QString::fromStdString(host));
    url.setPort(port);
    url.setPath('/' + QString::fromStdString(name));
    QUrlQuery query;
    for (const auto& [key, value] : options)
        query.addQueryItem(QString::fromStdString(key), QUrl::toPercentEncoding(QString::fromStdString(value), "/"));
    url.setQuery(query);
    return url.toString(QUrl::FullyEncoded).toStdString();
}

} // namespace paydesk
