#pragma once

#include "core/database/connection.h"
#include "core/node/settings.h"

#include <memory>

namespace paydesk {

struct RecorderOptions;
namespace checkout {
struct SagaContext;
}

/// Every background worker, each on a thread and connection of its own, from construction until destruction.
/// The schema must be current. Destruction waits for the steps in hand.
class Workers {
public:
    explicit Workers(const Settings& settings);
    ~Workers();
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    /// For the other recorders of this process, whose commits then wake the workers.
    RecorderOptions recorderOptions() const;
    /// Null without Stripe's `api_key`.
    const checkout::SagaContext* sagaContext() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// Stores what other programs must know of the configuration before this one records.
void publishPolicy(Connection& database, const Settings& settings);

} // namespace paydesk
