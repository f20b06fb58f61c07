#include "tests/support/scratch_database.h"

#include "core/database/schema.h"

#include <QRandomGenerator>
#include <fmt/format.h>

namespace paydesk::test {
namespace {

std::string uniqueName(const std::string& prefix) {
    return fmt::format("{}_{:x}", prefix, QRandomGenerator::global()->generate());
}

} // namespace

Engine testEngine() {
    const QByteArray name = qgetenv("PAYDESK_TEST_ENGINE");
    if (name == "postgresql")
        return Engine::Postgresql;
    return name == "mariadb" ? Engine::Mysql : Engine::Sqlite;
}

DatabaseAddress serverAddress(Engine engine, int port) {
    const bool isPostgresql = engine == Engine::Postgresql;
    if (port == 0)
        port =
            qEnvironmentVariableIntValue(isPostgresql ? "PAYDESK_TEST_POSTGRESQL_PORT" : "PAYDESK_TEST_MARIADB_PORT");
    if (port == 0)
        qFatal("no database server is running: run this test through tests/with_servers");
    return {engine, isPostgresql ? "postgres" : "mysql", "127.0.0.1", port, isPostgresql ? "postgres" : "root"};
}

ScratchDatabase::ScratchDatabase(Schema schema, Engine engine, int port) {
    if (engine == Engine::Sqlite) {
        address_ = DatabaseAddress::parse(path("paydesk.db").toStdString());
    } else {
        address_ = serverAddress(engine, port);
        Connection server(address_);
        address_.name = uniqueName("test");
        server.execute("CREATE DATABASE " + address_.name);
    }
    connection_ = std::make_unique<Connection>(address_);
    if (schema == Schema::Current)
        migrate(*connection_);
}

ScratchDatabase::~ScratchDatabase() {
    connection_.reset();
    try {
        if (address_.isShared())
            Connection(serverAddress(address_.engine, address_.port))
                .execute("DROP DATABASE " + address_.name +
                         (address_.engine == Engine::Postgresql ? " WITH (FORCE)" : ""));
    } catch (const DatabaseError& error) {
        qWarning("a scratch database is left to go with its server: %s", error.what());
    }
}

DatabaseAddress ScratchDatabase::createLogin(const std::string& prefix) {
    DatabaseAddress login = address_;
    login.user = uniqueName(prefix);
    login.password = "secret";
    connection_->execute(address_.engine == Engine::Postgresql
                             ? fmt::format("CREATE ROLE {} LOGIN PASSWORD 'secret'", login.user)
                             : fmt::format("CREATE USER '{}'@'%' IDENTIFIED BY 'secret'", login.user));
    return login;
}

} // namespace paydesk::test
