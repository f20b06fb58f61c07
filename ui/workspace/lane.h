#pragma once

#include "core/database/connection.h"
#include "ui/workspace/target.h"

#include <atomic>

namespace paydesk::ui {

struct Failure {
    QString text;
    Trouble trouble = Trouble::Other;
};

/// The way back from a lane to the GUI thread.
class Reply {
public:
    bool isWanted() const { return *wanted_; }
    /// Runs `call` on the GUI thread, unless the job is over by then.
    void post(std::function<void()> call) const;
    /// As `post`, and ends the job.
    void finish(std::function<void()> call) const;

private:
    friend class Job;
    std::shared_ptr<std::atomic<bool>> wanted_ = std::make_shared<std::atomic<bool>>(true);
};

/// Work given to a lane. Destroying or overwriting the job drops its reply, so the newest request wins and no
/// reply reaches a widget that is gone.
class [[nodiscard]] Job {
public:
    Job() = default;
    explicit Job(const Reply& reply) : wanted_(reply.wanted_) {}
    ~Job() { cancel(); }
    Job(Job&&) noexcept = default;
    Job& operator=(Job&& other) noexcept;
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    bool isRunning() const { return wanted_ && *wanted_; }
    void cancel();
    /// Lets it run and reply whatever becomes of its owner, so its callbacks must look out for themselves.
    void detach() { wanted_.reset(); }

private:
    std::shared_ptr<std::atomic<bool>> wanted_;
};

class Backend;

/// A thread with a connection of its own, which runs jobs in order. No call waits, not even the destructor.
/// `work` runs on that thread and must capture values only; `done` and `failed` run on the GUI thread.
class Lane {
public:
    using OnFailure = std::function<void(const Failure&)>;

    explicit Lane(const Target& target);
    ~Lane();
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

    /// Another lane to the same database, for long work that should not hold this one up.
    std::unique_ptr<Lane> branch() const;

    /// `work` takes the connection and the `Reply`, and runs at most once.
    template <class Work, class Done> Job run(Work work, Done done, OnFailure failed) {
        return enqueue(
            [work = std::move(work), done = std::move(done)](Connection& database, const Reply& reply) {
                reply.finish([done, result = work(database, reply)]() mutable { done(std::move(result)); });
            },
            std::move(failed));
    }

    /// `work` takes the connection. It runs again if that turns out to have died since its last use.
    template <class Work, class Done> Job read(Work work, Done done, OnFailure failed) {
        const auto twice = [work = std::move(work)](Connection& database, const Reply& /*reply*/) {
            try {
                return work(database);
            } catch (const DatabaseError& error) {
                if (error.trouble() != Trouble::Unavailable)
                    throw;
            }
            return work(database);
        };
        return run(twice, std::move(done), std::move(failed));
    }

    /// Makes the database ready for the console.
    Job prepare(std::function<void()> done, OnFailure failed);

private:
    using Step = std::function<void(Connection&, const Reply&)>;
    struct Queue;

    explicit Lane(std::shared_ptr<Backend> backend);
    Job enqueue(Step step, OnFailure failed);

    std::shared_ptr<Queue> queue_;
};

/// For the end of the program, once every lane is destroyed. False if one is still stuck after `patience`.
bool waitForLanes(std::chrono::milliseconds patience);

} // namespace paydesk::ui
