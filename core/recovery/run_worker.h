#pragma once

#include "core/recording/recorder.h"
#include "core/recovery/selection.h"

namespace paydesk {

/// Previews and applies runs, a page at a time under each run's lease. Every page is one transaction with the run's
/// own row, so a worker that dies leaves nothing half done.
class RunWorker {
public:
    /// With `onlyRun` it leaves all others alone.
    RunWorker(Connection& database, ProviderSettings providers, LeaseKeeper* leases, const RecorderOptions& options,
              std::int64_t onlyRun = 0);

    Duration step(const std::stop_token& stop);

private:
    bool takeRun();
    Duration preview(Run run, const std::stop_token& stop);
    std::vector<RunItem> fetchAll(const std::vector<RecordKey>& records, const std::stop_token& stop);
    /// Whether the provider keeps failing for the record in hand while it answers other calls.
    bool failsAlone(Provider provider);
    Duration waitOut(const Run& run, const ApiError& error);
    Duration apply(const Run& run);
    void record(const Run& run, std::vector<RunItem>& items);
    void conclude(const Run& run, std::span<const RunItem> items);
    /// Fenced, and only if nobody has steered the run since `read` was. Within a transaction.
    void change(const Run& read, const std::function<void(Run&)>& update);
    ProviderApi& apiOf(Provider provider);
    std::int64_t takeCallCount();

    Connection& database_;
    ProviderSettings providers_;
    LeaseKeeper& leases_;
    RecorderOptions options_;
    Recorder recorder_;
    std::int64_t onlyRun_;
    std::int64_t run_ = 0;
    LeaseKeeper::Held lease_;
    std::map<Provider, std::unique_ptr<ProviderApi>> apis_;
    std::map<RecordKey, RunItem> fetched_; ///< Kept while an outage holds up the rest of their page.
    std::int64_t callsCounted_ = 0;
    std::int64_t failuresInARow_ = 0;
    bool sawProviderWork_ = false;
    Instant tidyAt_;
};

} // namespace paydesk
