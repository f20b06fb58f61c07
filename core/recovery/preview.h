#pragma once

#include "core/model/decide.h"
#include "core/recording/policy.h"
#include "core/recovery/run_store.h"

#include <set>

namespace paydesk {

/// Works out what some of a run's items would do, with the parser and `decide` that would do it. It locks nothing,
/// and writes only when it is stored, and then only the run's own rows.
class Preview {
public:
    Preview(Connection& database, Run& run, std::set<Provider> canLookUp);

    void addReplays(const std::vector<std::int64_t>& deliveries);
    void addPayloads(std::vector<RunItem> items);
    void addRebuilds(const std::vector<RecordKey>& records);
    void addRedeliveries(const std::vector<std::int64_t>& messages);

    /// Within the transaction that saves the run.
    void store(const std::vector<std::pair<std::string, std::string>>& putBy);

private:
    void load(const std::vector<RecordKey>& keys);
    /// Without `isNew` the item is written only if it changes what a record shows.
    void foresee(RunItem& item, const Parsed& parsed, bool isNew);
    void count(RunItem& item, const Record& before, const Decision& decision);
    void add(RunItem item);

    Connection& database_;
    Run& run_;
    std::set<Provider> canLookUp_;
    Policy policy_;
    Circumstances circumstances_;
    std::map<RecordKey, std::optional<Aggregate>> states_; ///< None where the stored state is damaged.
    std::set<RecordKey> changed_;
    std::vector<RunItem> items_;
};

} // namespace paydesk
