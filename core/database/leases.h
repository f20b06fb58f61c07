#pragma once

#include "core/database/worker_loop.h"

#include <mutex>
#include <set>

namespace paydesk {

struct Lease {
    std::string resource;
    std::int64_t token = 0; ///< Higher for each later holder.
};

/// The lease has expired, or was released or taken over.
class LeaseLost : public std::runtime_error {
public:
    explicit LeaseLost(const Lease& lease) : std::runtime_error(Lang::tr("a lease was lost (token {})", lease.token)) {}
};

/// None while someone else's lease is alive; a stale one is taken over. Whatever the caller read about its work
/// before this is out of date: the last holder may just have finished it.
std::optional<Lease> acquireLease(Connection& database, const std::string& resource, const std::string& holder,
                                  Duration length);

/// Throws `LeaseLost`, or else locks the lease so that nobody can take it before the transaction ends.
void fence(Connection& database, const Lease& lease);

/// Whether it was still there with this token.
bool releaseLease(Connection& database, const Lease& lease);

/// Those of the resources that have a live lease, with their holders.
std::map<std::string, std::string> liveLeases(Connection& database, std::vector<std::string> resources);

enum class Tenure : std::uint8_t {
    OnePiece, ///< Of work, whose handling time is kept.
    Standing,
};

/// Takes leases for the workers of one process, and renews them for as long as they are held.
class LeaseKeeper {
public:
    /// Released at the end of its scope. If that fails, it goes stale and is taken over.
    using Held = std::unique_ptr<const Lease, std::function<void(const Lease*)>>;

    LeaseKeeper(const DatabaseAddress& address, Duration length);

    /// Null while someone else holds it. The connection must outlive the lease.
    Held acquire(Connection& database, const std::string& resource, std::string_view worker,
                 Tenure tenure = Tenure::OnePiece);

private:
    Duration renew(Connection& database);

    Duration length_;
    std::mutex mutex_;
    std::set<const Lease*> held_;
    Values handled_;
    WorkerLoop renewal_;
};

} // namespace paydesk
