#pragma once

#include "core/database/leases.h"
#include "core/model/record.h"

#include <set>

namespace paydesk {

/// Starts runs of its own: resyncs of records that stay open for too long, and each hour a backfill.
class Reconciler {
public:
    Reconciler(Connection& database, std::set<Provider> providers, LeaseKeeper* leases, std::int64_t callsPerDay)
        : database_(database), providers_(std::move(providers)), leases_(*leases), callsPerDay_(callsPerDay) {}

    Duration step(const std::stop_token& stop);
    /// Starts whatever is due at that time.
    void reconcile(Instant now);

private:
    void backfill(Provider provider, Instant now);
    void resyncStuck(Instant now);

    Connection& database_;
    std::set<Provider> providers_;
    LeaseKeeper& leases_;
    std::int64_t callsPerDay_;
    bool hasWaited_ = false;
};

} // namespace paydesk
