#pragma once

#include "core/model/decide.h"
#include "core/outbox/messages.h"
#include "core/recording/record_rows.h"
#include "core/recording/row_numbers.h"

#include <set>

namespace paydesk {

/// What stands beside a decision in the timeline.
struct EntryOrigin {
    std::optional<std::int64_t> delivery;
    Instant at;
    std::optional<std::string> actor;
    std::string remark; ///< Goes before the entry's own reason.
};

/// The indexed columns that seldom change. SQLite rewrites an index whenever its column is set, even to the same
/// value, so these are written apart.
struct Placement {
    std::optional<std::string> customer;
    std::optional<std::string> account;
    std::optional<std::string> parent;
    Instant sortTime;
    std::int64_t sortAmount = 0;

    static Placement of(const Record& record, Instant firstSeenAt);
    bool operator==(const Placement&) const = default;
};

/// The records of one transaction: locked and read together, changed in memory, and written together.
class WorkingSet {
public:
    WorkingSet(Connection& database, RowNumbers& numbers) : database_(database), numbers_(numbers) {}

    /// Also locks the payments of any invoice among them.
    void lock(const std::vector<RecordKey>& keys);

    /// For replacing states that may be too damaged to read.
    void lockWithoutState(const std::vector<RecordKey>& keys) { read(keys, false); }

    std::vector<RecordKey> keys() const;
    const Aggregate& aggregateOf(const RecordKey& key) const { return roots_.at(key).aggregate; }

    /// For `decide`; `accept` puts it back.
    Aggregate takeAggregate(const RecordKey& key) { return std::move(roots_.at(key).aggregate); }
    /// Who made the stored record's last change.
    std::optional<std::string> lastWriterOf(const RecordKey& key);

    /// Takes over the decision's state and messages, and adds its timeline entry.
    void accept(const RecordKey& key, Decision decision, const EntryOrigin& origin);
    /// Adds a timeline entry that changes nothing.
    void note(const RecordKey& key, Verdict verdict, std::string reason, const EntryOrigin& origin);

    /// Throws `DatabaseError` with `Trouble::Contention` if a version is not the one that was read.
    void write();

    /// Commits an empty row for each key that has none. A row can be locked, whereas two writers can both find a gap.
    static void makeRoom(Connection& database, RowNumbers& numbers, std::vector<RecordKey> keys, Instant now);

private:
    struct Root {
        std::optional<std::int64_t> number; ///< None until it is stored or first touched.
        std::optional<std::int64_t> storedVersion;
        std::set<RecordKey> claimsToWrite;
        std::int64_t entries = 0;
        Instant firstSeenAt;
        Aggregate aggregate;
        std::optional<View> view; ///< Once it has been decided.
        bool isTouched = false;
        /// As many as the search index has. None if its terms may have changed otherwise.
        std::optional<std::int64_t> unshownTerms = 0;
        std::vector<std::string> oldTerms;
        Placement storedPlacement;
    };

    void read(const std::vector<RecordKey>& keys, bool withState = true);
    void addEntry(Root& root, Verdict verdict, EntryDetail detail, const EntryOrigin& origin);
    Root& touch(const RecordKey& key, Instant at);
    void writeClaims();
    void writeTerms();

    Connection& database_;
    RowNumbers& numbers_;
    std::map<RecordKey, Root> roots_;
    Values timeline_;
    std::vector<NewMessage> messages_;
};

} // namespace paydesk
