#include "tests/simulator/faults.h"

#include <csignal>
#include <sys/resource.h>
#include <utility>

namespace paydesk::test {

Faults::Faults(World& world, std::uint64_t seed) : world_(world), dice_(seed + 2), nextAt_(systemNow() + 1s) {
    // Half of the failing calls take effect, and only their answer is lost.
    world.providers.intercept(
        [this, calls = std::make_shared<int>()](const HttpRequest& request, const HttpServer::Respond& respond) {
            if (systemNow() >= providersFailUntil_.load())
                return false;
            if (++*calls % 2 == 0)
                world_.providers.answer(request);
            respond({*calls % 3 == 0 ? 429 : 500, "{}"});
            return true;
        });
    for (std::size_t index = 0; index < world.consumers.size(); ++index)
        world.consumers[index].judgeWith([this, index](const TestConsumer::Try&) {
            return HttpResponse{systemNow() >= consumerFailsUntil_[index].load() ? 200 : index == 0 ? 500 : 503};
        });
    for (int node = 0; node < World::nodeCount; ++node) {
        world.fulfilment[node].judgeWith([this, node](const TestConsumer::Try& call) {
            if (pausesNextCaller_.exchange(false))
                pause(node);
            return HttpResponse{systemNow() < consumerFailsUntil_[0].load()       ? 500
                                : call.body.find("SOLD-OUT") != std::string::npos ? 422
                                                                                  : 200};
        });
    }
}

Faults::~Faults() {
    world_.providers.intercept({});
    for (auto* all : {&world_.consumers, &world_.fulfilment}) {
        for (TestConsumer& one : *all)
            one.judgeWith({});
    }
}

void Faults::turn() {
    for (int index = 0; index < World::nodeCount; ++index) {
        Service& node = world_.nodes[index];
        if (node.process().state() == QProcess::NotRunning) {
            const bool hasCrashed = node.process().exitStatus() == QProcess::CrashExit && processes_[index] != 0;
            if (hasCrashed)
                world_.wrongAnswers.push_back(fmt::format("a node died of signal {}: {}", node.process().exitCode(),
                                                          node.log().right(600).toStdString()));
            node.launch();
        }
        processes_[index] = static_cast<int>(node.process().processId());
    }
    if (hasCeased_ || systemNow() < nextAt_)
        return;
    // Dealt like cards, so that even a short run meets each.
    if (deck_.empty()) {
        deck_.assign(8, "kill");
        deck_.insert(deck_.end(), {"pause", "pause in a call", "pause in a call", "database restart", "full disk",
                                   "providers fail", "consumer fails", "consumer fails"});
    }
    std::swap(deck_[dice_.between(0, std::ssize(deck_) - 1)], deck_.back());
    strike(deck_.back());
    ++counts[std::string(deck_.back())];
    deck_.pop_back();
    nextAt_ = systemNow() + std::chrono::milliseconds(dice_.between(100, 800));
}

void Faults::strike(std::string_view fault) {
    const auto node = static_cast<int>(dice_.between(0, World::nodeCount - 1));
    if (fault == "kill") {
        processes_[node] = 0;
        world_.nodes[node].kill();
    } else if (fault == "pause") {
        pause(node);
    } else if (fault == "pause in a call") {
        pausesNextCaller_ = true;
    } else if (fault == "full disk") {
        fillDisk();
    } else if (fault == "providers fail") {
        providersFailUntil_ = systemNow() + 1s;
    } else if (fault == "consumer fails") {
        consumerFailsUntil_[node] = systemNow() + 1s;
    } else if (world_.server) {
        world_.server->stop();
        world_.server->start();
    } else {
        // SQLite restarts, and recovers its log, when the last process that has it open dies.
        for (int each = 0; each < World::nodeCount; ++each) {
            processes_[each] = 0;
            world_.nodes[each].kill();
        }
    }
}

void Faults::pause(int node) {
    const int process = processes_[node];
    if (process <= 0)
        return;
    ::kill(process, SIGSTOP);
    const std::scoped_lock lock(mutex_);
    menders_.emplace_back([this, node, process] {
        std::this_thread::sleep_for(World::leaseLength * 2);
        if (processes_[node] == process)
            ::kill(process, SIGCONT);
    });
}

void Faults::fillDisk() {
    const auto limitNodes = [&](rlim_t bytes) {
        const rlimit limit{bytes, RLIM_INFINITY};
        for (const int process : processes_) {
            if (process > 0)
                prlimit(process, RLIMIT_FSIZE, &limit, nullptr);
        }
    };
    if (world_.server)
        world_.server->fill();
    else
        limitNodes(4096);
    for (const Instant until = systemNow() + 700ms; systemNow() < until;)
        world_.turn(true);
    if (world_.server)
        strike("database restart");
    else
        limitNodes(RLIM_INFINITY);
}

} // namespace paydesk::test
