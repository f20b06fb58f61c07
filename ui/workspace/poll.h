#pragma once

#include "ui/workspace/lane.h"

#include <QDeadlineTimer>

#include <optional>

namespace paydesk::ui {

/// A reading that is repeated, and that rests the longer the more it cost the database.
class Poll {
public:
    explicit Poll(Duration shortestRest = 900ms, int restPerCost = 20)
        : shortestRest_(shortestRest), restPerCost_(restPerCost) {}

    bool isDue() const { return !job_.isRunning() && rested_.hasExpired(); }
    /// For a reading that only a delivery or the passing of time changes. Until another arrives, it rests far longer.
    bool isDueAfter(std::optional<Instant> lastDelivery) {
        return isDue() && (std::exchange(lastDelivery_, lastDelivery) != lastDelivery || restedInQuiet_.hasExpired());
    }
    bool hasAnswered() const { return answered_; }

    /// As `Lane::read`, due or not. It replaces a reading that is under way.
    template <class Work, class Done> void read(Lane& lane, Work work, Done done, Lane::OnFailure failed) {
        job_ = lane.read(
            [work = std::move(work)](Connection& database) {
                const auto began = std::chrono::steady_clock::now();
                auto result = work(database);
                return std::pair(std::move(result),
                                 std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - began));
            },
            [this, done = std::move(done)](auto timed) {
                rest(timed.second);
                done(std::move(timed.first));
            },
            [this, failed = std::move(failed)](const Failure& failure) {
                rest({});
                failed(failure);
            });
    }

private:
    static constexpr int quietRestPerCost = 500;

    void rest(Duration cost) {
        answered_ = true;
        // One slow answer alone may be a reconnection.
        const Duration usual = std::min(cost, std::exchange(lastCost_, cost));
        rested_.setRemainingTime(std::clamp<Duration>(usual * restPerCost_, shortestRest_, 30s));
        restedInQuiet_.setRemainingTime(std::min<Duration>(usual * quietRestPerCost, 5min));
    }

    Duration shortestRest_;
    int restPerCost_;
    Duration lastCost_{};
    bool answered_ = false;
    QDeadlineTimer rested_;
    QDeadlineTimer restedInQuiet_;
    std::optional<Instant> lastDelivery_;
    Job job_;
};

} // namespace paydesk::ui
