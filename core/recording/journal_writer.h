#pragma once

#include "core/recording/recorder.h"

namespace paydesk {

enum class Awaits : std::uint8_t { FreeRecord, Lookup };

/// The journal's side of one transaction: the inbox, the deliveries' rows, and the queue of those that wait.
class JournalWriter {
public:
    JournalWriter(Connection& database, RowNumbers& numbers, std::span<const Delivery> deliveries);

    /// Before `claim`: the same deliveries with other payloads.
    void replace(std::span<const Delivery> deliveries) { deliveries_ = deliveries; }
    /// Gives each delivery its id and enters it in the inbox. Where that alone settles a delivery, its receipt has a
    /// verdict afterwards: rejected, duplicate, or that of another worker who took it from the queue first.
    void claim(bool isReplay);

    std::int64_t idOf(std::size_t index) const { return entries_[index].receipt.delivery; }
    const Receipt* settled(std::size_t index) const {
        return entries_[index].isSettled ? &entries_[index].receipt : nullptr;
    }
    void settle(std::size_t index, Verdict verdict, std::string reason);
    /// Takes back its claim, and stores nothing of it.
    void withhold(std::size_t index);
    void defer(std::size_t index, const std::string& resource, std::string reason, bool announce,
               Awaits awaits = Awaits::FreeRecord);

    std::vector<Receipt> write();

private:
    struct Entry {
        Receipt receipt;
        bool isSettled = false;
        bool isLeftAlone = false;
    };

    void claimNew();
    void claimStored(bool isReplay);

    Connection& database_;
    RowNumbers& numbers_;
    std::span<const Delivery> deliveries_;
    std::vector<Entry> entries_;
    Values deferred_;
};

} // namespace paydesk
