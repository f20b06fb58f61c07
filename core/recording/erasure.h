#pragma once

#include "core/recording/delivery.h"
#include "core/recording/policy.h"

namespace paydesk {

/// All that is to be cleared of one person. Stored by `codec`.
struct Erasure {
    std::string subject; ///< For the audit trail, so never an e-mail address.
    std::vector<RecordKey> records;
    std::vector<std::int64_t> deliveries; ///< Those that are in none of the records' timelines.
    std::vector<std::string> marks;       ///< By which later deliveries about them are known.
};

/// Of an id or an e-mail address, which cannot be read back from it.
std::string markOf(std::string_view text);
std::vector<std::string> marksOf(const Parsed& parsed, std::string_view accountKey);

/// For each, whether it speaks of someone who has been erased.
std::vector<bool> findErased(Connection& database, const Policy& policy, std::span<const Parsed* const> parsed);
std::string withoutPersonalData(std::string_view packed, const Policy& policy);
void removePersonalData(std::vector<FieldChange>& changes);

struct Cleared {
    /// Empty if none speaks of an erased person. Otherwise all of them, those without the personal data.
    std::vector<Delivery> deliveries;
    std::vector<RecordKey> newlyMarked; ///< Records that these show to be such a person's.
};

/// Within a transaction, which stores the new marks.
Cleared withoutErased(Connection& database, const Policy& policy, std::span<const Delivery> deliveries);

/// What was stored of those records, and of those customers' purchases, before it was known whose they are.
Erasure erasureOfEarlier(Connection& database, std::span<const RecordKey> newlyMarked);

// The parts of `Recorder::erase`.

/// Stores the marks and clears the journal. Returns the records that the cleared deliveries speak of.
std::vector<RecordKey> eraseFromJournal(Connection& database, const Erasure& erasure);
/// And from the messages that they name, and the notes on the records.
void eraseFromTimelines(Connection& database, std::span<const RecordKey> records);

} // namespace paydesk
