#pragma once

#include "core/database/address.h"

#include <memory>

namespace paydesk::demo {

/// A shop at work in a temporary database of its own: a history, then traffic that keeps arriving, with every
/// worker running. Construction blocks for about a second while the history is recorded; destruction stops it all
/// and removes the database.
class Showroom {
public:
    explicit Showroom(int payments = 2000, std::uint64_t seed = 1);
    ~Showroom();
    Showroom(const Showroom&) = delete;
    Showroom& operator=(const Showroom&) = delete;

    const DatabaseAddress& database() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace paydesk::demo
