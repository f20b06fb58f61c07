#pragma once

#include "core/providers/provider_api.h"
#include "core/recording/recorder.h"

namespace paydesk {

/// Asks one provider about the records that are queued for a look-up, each under its lease.
class LookupWorker {
public:
    LookupWorker(Connection& database, Provider provider, const ProviderSettings& settings, LeaseKeeper* leases,
                 const RecorderOptions& options);

    Duration step(const std::stop_token& stop);

private:
    struct Job {
        RecordKey key;
        std::int64_t attempts = 0;
        bool announce = true;
        std::vector<std::int64_t> waiting; ///< The deliveries that an answer to a request sent now will settle.
    };

    /// Returns how long the provider should be left alone.
    Duration work(const Lease& lease, const std::stop_token& stop);
    void ask(const Job& job, const Lease& lease, std::int64_t version, const std::stop_token& stop);
    Duration handleFailure(const Job& job, const Lease& lease, const ApiError& error);
    /// Within a fenced transaction that has locked the record.
    void settleWaiting(const Job& job, Verdict verdict, const std::string& reason);
    /// Likewise. The job stays if more deliveries have come to wait for it.
    void finish(const Lease& lease);

    Connection& database_;
    Provider provider_;
    std::unique_ptr<ProviderApi> api_;
    LeaseKeeper& leases_;
    Recorder recorder_;
    std::int64_t failuresInARow_ = 0;
};

/// Applies deferred deliveries once nothing holds their records.
class DeferredWorker {
public:
    DeferredWorker(Connection& database, const RecorderOptions& options)
        : database_(database), recorder_(database, options) {}

    Duration step(const std::stop_token& stop);

private:
    Connection& database_;
    Recorder recorder_;
};

} // namespace paydesk
