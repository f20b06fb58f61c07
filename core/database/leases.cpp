#include "core/database/leases.h"

#include "core/base/clock.h"
#include "core/database/schema.h"

#include <spdlog/spdlog.h>

namespace paydesk {

std::optional<Lease> acquireLease(Connection& database, const std::string& resource, const std::string& holder,
                                  Duration length) {
    std::optional<Lease> lease;
    // Looking first keeps a waiting worker from taking write locks over and over.
    if (!liveLeases(database, {resource}).empty())
        return lease;
    database.transaction([&] {
        lease.reset();
        const auto stale =
            database.scalar<bool>("SELECT expires_at <= {now} FROM leases WHERE resource = ? {lock}", {resource});
        if (stale == false)
            return;
        if (stale) {
            database.execute("INSERT INTO takeovers (taken_at, resource, old_holder, new_holder, expired_at) "
                             "SELECT {now}, resource, holder, ?, expires_at FROM leases WHERE resource = ?",
                             {holder, resource});
            database.execute("DELETE FROM leases WHERE resource = ?", {resource});
        }
        const std::int64_t token = advanceCounter(database, "lease", 1);
        database.execute("INSERT INTO leases (resource, holder, token, acquired_at, heartbeat_at, expires_at) "
                         "VALUES (?, ?, ?, {now}, {now}, {now} + ?)",
                         {resource, holder, token, length});
        lease = Lease{resource, token};
    });
    return lease;
}

void fence(Connection& database, const Lease& lease) {
    if (!database.scalar("SELECT token FROM leases WHERE resource = ? AND token = ? AND expires_at > {now} {lock}",
                         {lease.resource, lease.token}))
        throw LeaseLost(lease);
}

bool releaseLease(Connection& database, const Lease& lease) {
    return database.execute("DELETE FROM leases WHERE resource = ? AND token = ?", {lease.resource, lease.token}) > 0;
}

std::map<std::string, std::string> liveLeases(Connection& database, std::vector<std::string> resources) {
    std::map<std::string, std::string> holders;
    database.select("SELECT resource, holder FROM leases WHERE resource IN (?*) AND expires_at > {now}",
                    {std::move(resources)}, [&](const SqlRow& row) { holders.emplace(row.text(0), row.text(1)); });
    return holders;
}

LeaseKeeper::LeaseKeeper(const DatabaseAddress& address, Duration length)
    : length_(length), renewal_("lease renewal", address, [this](Connection& database) {
          return [this, &database](const std::stop_token&) { return renew(database); };
      }) {}

LeaseKeeper::Held LeaseKeeper::acquire(Connection& database, const std::string& resource, std::string_view worker,
                                       Tenure tenure) {
    const auto lease = acquireLease(database, resource, fmt::format("{} {}", processName(), worker), length_);
    if (!lease)
        return nullptr;
    Held held(new Lease(*lease), [this, &database, tenure, since = systemNow()](const Lease* ending) {
        const std::unique_ptr<const Lease> owned(ending);
        {
            const std::scoped_lock lock(mutex_);
            held_.erase(ending);
            if (tenure == Tenure::OnePiece)
                appendRow(handled_, systemNow(), systemNow() - since, length_);
        }
        try {
            releaseLease(database, *ending);
        } catch (const DatabaseError& error) {
            spdlog::debug("a lease is left to expire: {}", error.what());
        }
    });
    const std::scoped_lock lock(mutex_);
    held_.insert(held.get());
    return held;
}

Duration LeaseKeeper::renew(Connection& database) {
    std::vector<std::int64_t> tokens;
    std::vector<std::string> resources;
    Values handled;
    {
        const std::scoped_lock lock(mutex_);
        handled.swap(handled_);
        for (const Lease* lease : held_) {
            tokens.push_back(lease->token);
            resources.push_back(lease->resource);
        }
    }
    // An expired lease stays expired: webhooks have stopped waiting for it.
    if (!tokens.empty())
        database.execute("UPDATE leases SET heartbeat_at = {now}, expires_at = {now} + ? "
                         "WHERE resource IN (?*) AND token IN (?*) AND expires_at > {now}",
                         {length_, resources, tokens});
    static const Table handling{
        "handling",
        {{"ended_at", SqlType::Integer}, {"duration", SqlType::Integer}, {"lease_length", SqlType::Integer}}};
    if (!handled.empty())
        database.transaction([&] { database.insert(handling, handled); });
    return length_ / 3;
}

} // namespace paydesk
