#pragma once

#include "core/database/connection.h"
#include "core/demo/showroom.h"
#include "core/node/workers.h"
#include "ui/workspace/target.h"

#include <mutex>

namespace paydesk::ui {

/// What runs for as long as a database is open: the demo shop, or the workers of an SQLite file. Its methods and
/// its destructor block, so only lanes call and own it.
class Backend {
public:
    explicit Backend(Target target) : target_(std::move(target)) {}

    DatabaseAddress address();
    /// Checks or migrates the schema, and starts the workers where the console runs them.
    void prepare(Connection& database);

private:
    Target target_;
    std::mutex mutex_;
    std::unique_ptr<demo::Showroom> showroom_;
    std::unique_ptr<Workers> workers_;
};

} // namespace paydesk::ui
