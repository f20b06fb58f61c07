#include "core/database/schema.h"

#include "core/model/lang.h"

#include <QDir>
#include <QFile>
#include <QRegularExpression>
#include <spdlog/spdlog.h>

namespace paydesk {
namespace {

QFileInfoList migrationFiles() {
    return QDir(":/migrations").entryInfoList(QDir::Files, QDir::Name);
}

/// The statements of a migration for one engine. One that begins with "[sqlite postgresql]" is only for those.
std::vector<std::string> statementsIn(const QFileInfo& migration, Engine engine) {
    static const QRegularExpression comment("^\\s*--.*$", QRegularExpression::MultilineOption);
    static const QRegularExpression limited(R"(^\[([a-z ]+)\])");
    constexpr std::array engineNames{"sqlite", "postgresql", "mysql"};
    QFile file(migration.filePath());
    file.open(QIODevice::ReadOnly);
    std::vector<std::string> statements;
    for (QString statement : QString::fromUtf8(file.readAll()).remove(comment).split(";\n")) {
        statement = statement.trimmed();
        const auto only = limited.match(statement);
        if (!statement.isEmpty() &&
            (!only.hasMatch() || only.captured(1).contains(engineNames.at(static_cast<std::size_t>(engine)))))
            statements.push_back(statement.remove(limited).toStdString());
    }
    return statements;
}

void refuseNewer(std::int64_t stored) {
    if (stored > migrationFiles().size())
        throw DatabaseError(
            Trouble::Schema,
            Lang::tr("the database has schema version {}, but this Paydesk knows only up to {}: upgrade Paydesk",
                     stored, migrationFiles().size()));
}

void applyMissing(Connection& database, std::int64_t upTo) {
    const Engine engine = database.address().engine;
    database.execute(
        "CREATE TABLE IF NOT EXISTS migrations (version {int} PRIMARY KEY, applied_at {int} NOT NULL) {table}");
    const QFileInfoList files = migrationFiles();
    const std::int64_t stored = storedVersion(database);
    refuseNewer(stored);
    for (std::int64_t version = stored + 1; version <= upTo; ++version) {
        for (const std::string& statement : statementsIn(files.at(version - 1), engine)) {
            try {
                database.execute(statement);
            } catch (const DatabaseError& error) {
                // MySQL commits each definition by itself, so an interrupted migration has left some behind.
                if (engine != Engine::Mysql || error.trouble() != Trouble::Duplicate)
                    throw;
            }
        }
        database.execute("INSERT INTO migrations (version, applied_at) VALUES (?, {now})", {version});
        spdlog::debug("migrated the database to schema version {}", version);
    }
}

/// Unlike other statements, the change to WAL does not wait for a program that is making the same change.
void useWriteAheadLog(Connection& database) {
    for (int tried = 1;; ++tried) {
        try {
            database.execute("PRAGMA journal_mode = WAL");
            return;
        } catch (const DatabaseError& error) {
            if (!error.lostRace() || tried == 100)
                throw;
            pauseAfterLostRace(3);
        }
    }
}

} // namespace

std::int64_t storedVersion(Connection& database) {
    try {
        return database.scalar("SELECT MAX(version) FROM migrations").value_or(0);
    } catch (const DatabaseError& error) {
        if (error.trouble() != Trouble::Schema)
            throw;
        return 0;
    }
}

void migrate(Connection& database) {
    migrateTo(database, migrationFiles().size());
}

void migrateTo(Connection& database, std::int64_t version) {
    const std::int64_t stored = storedVersion(database);
    refuseNewer(stored);
    if (!database.address().isShared())
        useWriteAheadLog(database);
    if (stored >= version)
        return;
    switch (database.address().engine) {
    case Engine::Sqlite: database.transaction([&] { applyMissing(database, version); }); break;
    case Engine::Postgresql:
        database.transaction([&] {
            database.execute("SET LOCAL lock_timeout = 0");
            database.execute("SELECT pg_advisory_xact_lock(hashtext('paydesk migration'))");
            applyMissing(database, version);
        });
        break;
    case Engine::Mysql:
        if (database.scalar("SELECT GET_LOCK(MD5(CONCAT('paydesk ', DATABASE())), 500)") != 1)
            throw DatabaseError(Trouble::Contention,
                                Lang::tr("another program has been migrating the database for too long"));
        applyMissing(database, version);
        database.execute("DO RELEASE_LOCK(MD5(CONCAT('paydesk ', DATABASE())))");
        break;
    }
}

void requireCurrentSchema(Connection& database) {
    const std::int64_t stored = storedVersion(database);
    refuseNewer(stored);
    if (stored < migrationFiles().size())
        throw DatabaseError(
            Trouble::Schema,
            stored == 0
                ? Lang::tr("the database has no Paydesk schema yet: start this version's \"paydesk serve\" on it first")
                : Lang::tr("the database has an older schema: start this version's \"paydesk serve\" on it first"));
}

void prepareForConsole(Connection& database) {
    if (database.address().isShared())
        requireCurrentSchema(database);
    else
        migrate(database);
}

Instant databaseCreatedAt(Connection& database) {
    return database.scalar<Instant>("SELECT value FROM counters WHERE name = 'created_at'").value();
}

std::int64_t advanceCounter(Connection& database, std::string_view name, std::int64_t count) {
    std::int64_t value = 0;
    database.transaction([&] {
        database.execute("UPDATE counters SET value = value + ? WHERE name = ?", {count, name});
        value = database.scalar("SELECT value FROM counters WHERE name = ?", {name}).value();
    });
    return value;
}

} // namespace paydesk
