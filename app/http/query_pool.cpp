#include "app/http/query_pool.h"

#include "core/model/lang.h"

#include <spdlog/spdlog.h>

namespace paydesk {

QueryPool::QueryPool(const DatabaseAddress& address, int threads, std::size_t mostWaiting) : mostWaiting_(mostWaiting) {
    while (std::ssize(loops_) < threads) {
        loops_.emplace_back("queries", address, [this](Connection& database) {
            return [this, &database](const std::stop_token&) { return runNext(database); };
        });
    }
}

void QueryPool::run(Query query, HttpServer::Respond respond) {
    {
        const std::scoped_lock lock(mutex_);
        if (waiting_.size() >= mostWaiting_) {
            respond(errorResponse(503, Lang::tr("too many requests are waiting")));
            return;
        }
        waiting_.emplace_back(std::move(query), std::move(respond));
    }
    for (WorkerLoop& loop : loops_)
        loop.wake();
}

void QueryPool::read(Query query, HttpServer::Respond respond) {
    run(
        [query = std::move(query)](Connection& database) {
            HttpResponse response;
            database.snapshot([&] { response = query(database); });
            return response;
        },
        std::move(respond));
}

Duration QueryPool::runNext(Connection& database) {
    std::unique_lock lock(mutex_);
    if (waiting_.empty())
        return 1h;
    const Query query = std::move(waiting_.front().first);
    const HttpServer::Respond respond = std::move(waiting_.front().second);
    waiting_.pop_front();
    lock.unlock();
    try {
        respond(query(database));
    } catch (const std::exception& error) {
        spdlog::warn("a request failed: {}", error.what());
        respond(errorResponse(503, Lang::tr("cannot answer now")));
    }
    return {};
}

} // namespace paydesk
