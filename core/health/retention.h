#pragma once

#include "core/database/connection.h"

#include <stop_token>

namespace paydesk {

struct Retention {
    std::chrono::days messages{30}; ///< Delivered messages, and the notes of duplicates.
    std::chrono::days inbox{180};
};

/// Prunes what has outlived its use, in transactions too small to stall recording. Any number may run at once.
class Pruner {
public:
    Pruner(Connection& database, Retention retention) : database_(database), retention_(retention) {}

    Duration step(const std::stop_token& stop);
    /// A little of each kind. Whether more is due.
    bool pruneSome(Instant now);

private:
    bool pruneMessages(Instant before);
    bool pruneDuplicates(Instant before);
    bool pruneInbox(Instant before);
    bool pruneSamples(Instant now);

    Connection& database_;
    Retention retention_;
    std::pair<Instant, std::int64_t> messagesPassed_; ///< Undelivered ones stay, so a pass must move on beyond them.
    std::int64_t inboxPassed_ = 0;
};

} // namespace paydesk
