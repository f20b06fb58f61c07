#include "ui/workspace/lane.h"

#include "core/base/errors.h"
#include "ui/widgets/words.h"
#include "ui/workspace/backend.h"

#include <QDeadlineTimer>
#include <QThreadPool>

#include <condition_variable>
#include <deque>
#include <malloc.h>
#include <mutex>
#include <optional>

namespace paydesk::ui {
namespace {

QThreadPool& laneThreads() {
    static QThreadPool pool;
    // A lane keeps its thread for life, so none may wait for a free one.
    pool.setMaxThreadCount(256);
    return pool;
}

} // namespace

void Reply::post(std::function<void()> call) const {
    QMetaObject::invokeMethod(
        QCoreApplication::instance(),
        [wanted = wanted_, call = std::move(call)] {
            if (*wanted)
                call();
        },
        Qt::QueuedConnection);
}

void Reply::finish(std::function<void()> call) const {
    post([wanted = wanted_, call = std::move(call)] {
        *wanted = false;
        call();
    });
}

Job& Job::operator=(Job&& other) noexcept {
    cancel();
    wanted_ = std::move(other.wanted_);
    return *this;
}

void Job::cancel() {
    if (wanted_)
        *wanted_ = false;
}

struct Lane::Queue {
    struct Entry {
        Step step;
        OnFailure failed;
        Reply reply;
    };

    std::shared_ptr<Backend> backend;
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Entry> entries;
    bool closed = false;

    std::optional<Entry> next() {
        std::unique_lock lock(mutex);
        changed.wait(lock, [this] { return closed || !entries.empty(); });
        if (closed)
            return std::nullopt;
        Entry entry = std::move(entries.front());
        entries.pop_front();
        return entry;
    }

    void serve() {
        std::optional<Connection> database;
        while (const auto entry = next()) {
            const auto fail = [&](const std::exception& error, Trouble trouble) {
                entry->reply.finish(std::bind_front(entry->failed, Failure{toQt(error.what()).trimmed(), trouble}));
            };
            try {
                if (!entry->reply.isWanted())
                    continue;
                if (!database)
                    database.emplace(backend->address());
                const QDeadlineTimer brief(100ms);
                entry->step(*database, entry->reply);
                // A long query of a file leaves a full cache and the room it sorted in. Opening it again is cheap.
                if (brief.hasExpired() && !database->address().isShared()) {
                    database.reset();
                    malloc_trim(0);
                }
            } catch (const DatabaseError& error) {
                fail(error, error.trouble());
            } catch (const std::exception& error) {
                fail(error, Trouble::Other);
            }
        }
        database.reset();
        // The last lane to end stops the workers: here, where the wait freezes nothing.
        backend.reset();
    }
};

Lane::Lane(const Target& target) : Lane(std::make_shared<Backend>(target)) {}

Lane::Lane(std::shared_ptr<Backend> backend) : queue_(std::make_shared<Queue>()) {
    queue_->backend = std::move(backend);
    laneThreads().start([queue = queue_] { queue->serve(); });
}

Lane::~Lane() {
    const std::scoped_lock lock(queue_->mutex);
    queue_->closed = true;
    queue_->changed.notify_one();
}

std::unique_ptr<Lane> Lane::branch() const {
    return std::unique_ptr<Lane>(new Lane(queue_->backend));
}

Job Lane::prepare(std::function<void()> done, OnFailure failed) {
    // A plain pointer, since a step may be destroyed on the GUI thread; the lane's thread keeps the backend alive.
    const auto step = [backend = queue_->backend.get(), done = std::move(done)](Connection& database,
                                                                                const Reply& reply) {
        backend->prepare(database);
        reply.finish(done);
    };
    return enqueue(step, std::move(failed));
}

Job Lane::enqueue(Step step, OnFailure failed) {
    const Reply reply;
    const std::scoped_lock lock(queue_->mutex);
    queue_->entries.push_back({std::move(step), std::move(failed), reply});
    queue_->changed.notify_one();
    return Job(reply);
}

bool waitForLanes(std::chrono::milliseconds patience) {
    return laneThreads().waitForDone(static_cast<int>(patience.count()));
}

} // namespace paydesk::ui
