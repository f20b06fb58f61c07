#include "core/database/worker_loop.h"

#include "core/base/backoff.h"

#include <QCoreApplication>
#include <QSysInfo>
#include <spdlog/spdlog.h>
#include <utility>

namespace paydesk {

WorkerLoop::WorkerLoop(std::string name, DatabaseAddress address, MakeStep makeStep)
    : name_(std::move(name)),
      thread_([this, address = std::move(address), makeStep = std::move(makeStep)](const std::stop_token& stop) {
          Connection database(address);
          run(stop, makeStep(database));
      }) {}

void WorkerLoop::wake() {
    {
        const std::scoped_lock lock(mutex_);
        if (std::exchange(isWoken_, true))
            return;
    }
    woken_.notify_one();
}

void WorkerLoop::run(const std::stop_token& stop, const Step& step) {
    std::int64_t failures = 0;
    while (!stop.stop_requested()) {
        Duration pause{};
        try {
            pause = step(stop);
            if (std::exchange(failures, 0) > 0)
                spdlog::info("{}: working again", name_);
        } catch (const std::exception& error) {
            spdlog::log(++failures % 30 == 1 ? spdlog::level::warn : spdlog::level::debug, "{}: {}", name_,
                        error.what());
            pause = backoff(failures, 100ms, 2s);
        }
        std::unique_lock lock(mutex_);
        woken_.wait_for(lock, stop, pause, [&] { return isWoken_ && failures == 0; });
        isWoken_ = false;
    }
}

const std::string& processName() {
    static const std::string name =
        fmt::format("{}:{}", QSysInfo::machineHostName().toStdString(), QCoreApplication::applicationPid());
    return name;
}

} // namespace paydesk
