#pragma once

#include "tests/simulator/world.h"

namespace paydesk::test {

/// Breaks one thing after another in a world, and mends each a moment later. Destruction mends everything.
class Faults {
public:
    Faults(World& world, std::uint64_t seed);
    ~Faults();

    void turn();
    /// After this, nothing new breaks.
    void cease() { hasCeased_ = true; }

    /// How often each has happened.
    std::map<std::string, int> counts;

private:
    void strike(std::string_view fault);
    void pause(int node);
    void fillDisk();

    World& world_;
    demo::Dice dice_;
    std::vector<std::string_view> deck_;
    Instant nextAt_;
    std::atomic<bool> hasCeased_ = false;
    std::atomic<Instant> providersFailUntil_;
    std::array<std::atomic<Instant>, 2> consumerFailsUntil_;
    std::atomic<bool> pausesNextCaller_ = false;
    std::array<std::atomic<int>, World::nodeCount> processes_{};
    std::mutex mutex_;
    /// The driver may itself be waiting for a paused node's lock, so each fault ends on a thread of its own.
    std::vector<std::jthread> menders_;
};

} // namespace paydesk::test
