#include "core/database/connection.h"

#include "core/database/dialect.h"
#include "core/model/lang.h"

#include <QRandomGenerator>
#include <QScopeGuard>
#include <spdlog/spdlog.h>

#include <thread>

namespace paydesk {

Connection::Connection(DatabaseAddress address) : address_(std::move(address)) {}

Connection::~Connection() = default;

Dialect& Connection::dialect() {
    if (!dialect_) {
        if (inTransaction_)
            throw DatabaseError(Trouble::Unavailable, Lang::tr("the connection was lost within a transaction"));
        switch (address_.engine) {
        case Engine::Sqlite: dialect_ = openSqlite(address_); break;
        case Engine::Postgresql: dialect_ = openPostgresql(address_); break;
        case Engine::Mysql: dialect_ = openMysql(address_); break;
        }
    }
    return *dialect_;
}

template <class Call> auto Connection::guarded(const Call& call) {
    try {
        return call(dialect());
    } catch (const DatabaseError& error) {
        if (error.trouble() == Trouble::Unavailable)
            dialect_.reset();
        throw;
    }
}

std::int64_t Connection::execute(std::string_view sql, const Values& values) {
    return guarded([&](Dialect& open) { return open.run(sql, values, {}); });
}

void Connection::select(std::string_view sql, const Values& values, const RowHandler& onRow) {
    guarded([&](Dialect& open) { return open.run(sql, values, onRow); });
}

std::int64_t Connection::insert(const Table& table, std::span<const Value> cells, OnDuplicate onDuplicate) {
    return cells.empty() ? 0 : guarded([&](Dialect& open) { return open.insert(table, cells, onDuplicate); });
}

std::int64_t Connection::update(const Table& table, std::size_t matching, std::span<const Value> cells) {
    return cells.empty() ? 0 : guarded([&](Dialect& open) { return open.update(table, matching, cells); });
}

void Connection::enclose(std::string_view begin, const std::function<void()>& work) {
    if (inTransaction_) {
        work();
        return;
    }
    const bool wasOpen = dialect_ != nullptr;
    try {
        execute(begin);
    } catch (const DatabaseError& error) {
        // The server may have restarted while this connection was idle.
        if (!wasOpen || error.trouble() != Trouble::Unavailable)
            throw;
        execute(begin);
    }
    inTransaction_ = true;
    const auto leave = qScopeGuard([this] { inTransaction_ = false; });
    try {
        work();
        execute("COMMIT");
    } catch (...) {
        try {
            execute("ROLLBACK");
        } catch (const DatabaseError&) {
            dialect_.reset();
        }
        throw;
    }
}

void Connection::transactionOnce(const std::function<void()>& work) {
    enclose("{begin}", work);
}

void Connection::transaction(const std::function<void()>& work) {
    for (int tried = 1;; ++tried) {
        try {
            transactionOnce(work);
            return;
        } catch (const DatabaseError& error) {
            if (inTransaction_ || !error.lostRace() || tried == tries)
                throw;
            spdlog::debug("trying a transaction again: {}", error.what());
            pauseAfterLostRace(tried);
        }
    }
}

void Connection::snapshot(const std::function<void()>& work) {
    enclose("{snapshot}", work);
}

void Connection::notify(std::string_view channel) {
    if (address_.engine == Engine::Postgresql)
        execute(fmt::format("NOTIFY {}", channel));
}

bool Connection::waitForNotification(std::string_view channel, Duration longest) {
    return guarded([&](Dialect& open) { return open.waitForNotification(channel, longest); });
}

Instant Connection::now() {
    return scalar<Instant>("SELECT {now}").value();
}

void pauseAfterLostRace(int triesSoFar) {
    std::this_thread::sleep_for(Duration(QRandomGenerator::global()->bounded(2000 * triesSoFar * triesSoFar)));
}

} // namespace paydesk
