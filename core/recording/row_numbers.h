#pragma once

#include "core/database/schema.h"

namespace paydesk {

/// Hands out ids from a reserved block, so that a batch knows its rows' ids before it writes them.
class RowNumbers {
public:
    /// Within a transaction. If that does not commit, call `forget`: the reservation may have gone with it.
    std::int64_t next(Connection& database) {
        if (left() == 0)
            reserve(database);
        return ++last_;
    }

    /// Locks the counter until the transaction ends.
    void reserve(Connection& database) {
        constexpr std::int64_t blockSize = 10'000;
        end_ = advanceCounter(database, "row", blockSize);
        last_ = end_ - blockSize;
    }

    std::int64_t left() const { return end_ - last_; }

    void forget() { last_ = end_; }

private:
    std::int64_t last_ = 0;
    std::int64_t end_ = 0;
};

} // namespace paydesk
