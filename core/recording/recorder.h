#pragma once

#include "core/database/leases.h"
#include "core/recording/delivery.h"
#include "core/recording/row_numbers.h"

#include <set>

namespace paydesk {

struct Decision;
struct Erasure;

struct Receipt {
    std::int64_t delivery = 0;
    Verdict verdict{};
    std::string reason;
    bool isWithheld = false; ///< Its `onlyIf` did not hold, and nothing of it was stored.
};

/// What distinguishes one entrance to the recorder from another.
struct Occasion {
    bool announce = true;
    /// Its holder's writes are fenced by it, and not deferred behind it.
    std::optional<Lease> lease;
    /// The version that the work saw before it left its transaction.
    std::optional<SeenVersion> seen;
    /// Runs last in the transaction, with the receipts and whether `seen` met a conflict.
    std::function<void(std::span<const Receipt>, bool conflicted)> beforeCommit;
    /// Stored deliveries are decided on again, whatever their verdict.
    bool isReplay = false;
    /// Who had it done and why, for the timeline.
    std::optional<std::string> actor;
    std::string remark;
    bool announceFollowed = false; ///< As in `Circumstances`.
};

struct RecorderOptions {
    std::set<Provider> canLookUp;
    /// After each commit, for waking the workers of this process.
    std::function<void()> onCommit;
};

/// A capture, start or renewal before this is history.
Instant newsSince(Connection& database);

/// The only writer of records.
class Recorder {
public:
    Recorder(Connection& database, RecorderOptions options) : database_(database), options_(std::move(options)) {}

    /// Makes every delivery durable, in one transaction unless one of them fails it. That one is parked as `failed`;
    /// deliveries that keep losing races are deferred. Throws only if the database cannot store them at all.
    std::vector<Receipt> record(std::span<const Delivery> deliveries, bool announce = true);

    /// All or nothing, in one transaction. Throws `LeaseLost`, and whatever kept it from committing.
    std::vector<Receipt> recordTogether(std::span<const Delivery> deliveries, const Occasion& occasion);

    /// Within the caller's transaction. Returns whether that changed anything; throws `InputError` for an unknown
    /// record.
    bool setArchived(const RecordKey& key, bool archived, const std::string& actor, const std::string& reason);

    /// As `setArchived`.
    bool assign(const RecordKey& key, const std::string& account, const std::string& actor, const std::string& reason);
    /// Within the caller's transaction. Clears the person from the journal, and rebuilds their records from that.
    void erase(const Erasure& erasure, const std::string& actor);
    /// Within the caller's transaction: a timeline entry that changes nothing.
    void addRemark(const RecordKey& key, Verdict verdict, const std::string& actor, std::string text);

    /// Within the caller's transaction: replaces each record by what its journal gives, and says whether it did. One
    /// that is no longer at the version seen is left, as a conflict.
    std::vector<bool> rebuild(std::span<const SeenVersion> seen, bool announce, const std::string& actor,
                              const std::string& remark);

private:
    std::vector<Receipt> setAside(std::span<const Delivery> deliveries, bool announce, Verdict verdict,
                                  const std::string& reason);
    bool amend(const RecordKey& key, const std::function<Decision(Aggregate)>& decide, const std::string& actor,
               std::string reason);
    void commit(const std::function<void()>& work);

    Connection& database_;
    RecorderOptions options_;
    RowNumbers numbers_;
    std::optional<Instant> newsSince_;
};

} // namespace paydesk
