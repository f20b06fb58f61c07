#pragma once

#include "core/database/connection.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace paydesk {

/// Repeats a step on a thread and connection of its own, until it is destroyed. A step that throws is logged and
/// tried again later.
class WorkerLoop {
public:
    /// Returns how long to rest unless woken.
    using Step = std::function<Duration(const std::stop_token&)>;
    /// Runs on the loop's thread, so that what the step owns can hold on to the connection.
    using MakeStep = std::function<Step(Connection&)>;

    WorkerLoop(std::string name, DatabaseAddress address, MakeStep makeStep);

    void wake();
    /// Lets several loops wind down at once, before each is destroyed.
    void requestStop() { thread_.request_stop(); }

private:
    void run(const std::stop_token& stop, const Step& step);

    std::string name_;
    std::mutex mutex_;
    std::condition_variable_any woken_;
    bool isWoken_ = false;
    std::jthread thread_;
};

/// Makes a step of an object that is built from the connection and `arguments`, and has a `step` method.
template <class Worker, class... Arguments> WorkerLoop::MakeStep stepsOf(Arguments... arguments) {
    return [=](Connection& database) -> WorkerLoop::Step {
        return [worker = std::make_shared<Worker>(database, arguments...)](const std::stop_token& stop) {
            return worker->step(stop);
        };
    };
}

/// "host:pid"
const std::string& processName();

} // namespace paydesk
