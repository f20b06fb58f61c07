#pragma once

#include "core/recording/conflicts.h"
#include "core/recording/erasure.h"
#include "core/recording/journal_writer.h"
#include "core/recording/policy.h"
#include "core/recording/working_set.h"

#include <set>

namespace paydesk {

using Versions = std::map<RecordKey, std::int64_t>;

/// Every record that the deliveries state something about or mention.
std::vector<RecordKey> keysOf(std::span<const Delivery> deliveries);

/// "webhook charge.succeeded"
std::string writerName(const Delivery& delivery);

/// One try at recording some deliveries, within the caller's transaction.
class Batch {
public:
    struct Context {
        Connection& database;
        RowNumbers& numbers;
        const std::set<Provider>& canLookUp;
        Circumstances circumstances;
        const Occasion& occasion;
    };

    Batch(const Context& context, std::span<const Delivery> deliveries);

    /// `seen` holds the versions that earlier tries or earlier work saw, and gains those that this try sees first.
    std::vector<Receipt> record(Versions& seen);

private:
    void findConflicts(Versions& seen);
    void process(std::size_t index);
    void apply(std::size_t index);
    bool isAsPreviewed(const Delivery& delivery);
    EntryOrigin originOf(std::size_t index) const;
    void awaitLookup(std::size_t index);
    void noteOnRecords(std::size_t index);

    Context context_;
    std::span<const Delivery> deliveries_;
    Policy policy_;
    Cleared cleared_; ///< Of erased people's data.
    WorkingSet records_;
    JournalWriter journal_;
    std::map<std::string, std::string> leaseHolders_;
    std::vector<Conflict> conflicts_;
    std::map<RecordKey, bool> wantsLookup_;
    std::set<RecordKey> signalled_;
};

} // namespace paydesk
