#include "tests/support/scratch_database.h"

#include "core/database/schema.h"
#include "core/recording/delivery.h"
#include "core/recovery/run_store.h"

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

std::string ScratchDatabase::everything() {
    const Engine engine = address_.engine;
    const auto columns = connection_->collect(
        engine == Engine::Sqlite
            ? "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type <> 'INTEGER'"
            : fmt::format(
                  "SELECT table_name, column_name FROM information_schema.columns WHERE data_type <> 'bigint' AND table_schema = {}",
                  engine == Engine::Mysql ? "DATABASE()" : "current_schema()"),
        {}, [](const SqlRow& row) { return std::pair(row.text(0), row.text(1)); });
    std::string all;
    const auto add = [&](std::string_view bytes) {
        all.append(bytes.starts_with("\x01\x28\xB5\x2F\xFD") ? unpackPayload(bytes) : bytes).append("\n");
    };
    for (const auto& [table, column] : columns)
        connection_->select(fmt::format("SELECT {} FROM {}", column, table), {},
                            [&](const SqlRow& row) { add(row.bytes(0)); });
    for (const std::int64_t run : connection_->column("SELECT id FROM runs")) {
        for (const RunItem& item : loadItems(*connection_, run, 0, 1'000'000, std::nullopt))
            add(item.packed);
    }
    return all;
}

} // namespace paydesk::test
