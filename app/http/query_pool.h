#pragma once

#include "core/database/worker_loop.h"
#include "core/net/http_server.h"

#include <deque>
#include <list>
#include <mutex>

namespace paydesk {

/// Answers the requests that must wait for something, away from the server's thread.
class QueryPool {
public:
    using Query = std::function<HttpResponse(Connection&)>;

    QueryPool(const DatabaseAddress& address, int threads, std::size_t mostWaiting);

    /// Answers 503 if too many are waiting, or if the database fails.
    void run(Query query, HttpServer::Respond respond);
    /// As `run`, within a snapshot.
    void read(Query query, HttpServer::Respond respond);

private:
    Duration runNext(Connection& database);

    std::size_t mostWaiting_;
    std::mutex mutex_;
    std::deque<std::pair<Query, HttpServer::Respond>> waiting_;
    std::list<WorkerLoop> loops_;
};

} // namespace paydesk
