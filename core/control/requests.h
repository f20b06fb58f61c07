#pragma once

#include "core/database/connection.h"

namespace paydesk {

enum class Action : std::uint8_t {
    Archive,
    Restore,
    ReleaseLease,
    Pause,
    Resume,
    RetryDead,
    SkipDead,
    Forget,
    PreviewRun,
    ApplyRun,
    PauseRun,
    ResumeRun,
    CancelRun
};
constexpr auto namesOf(Action /*tag*/) {
    return names("archive", "restore", "release_lease", "pause", "resume", "retry_dead", "skip_dead", "forget",
                 "preview_run", "apply_run", "pause_run", "resume_run", "cancel_run");
}

/// Something that an operator wants done. Only the service's login writes records, so a console files this and a
/// worker carries it out and writes the audit entry.
struct Request {
    Action action{};
    std::string target;     ///< `toString` of a payment's or subscription's key, a lease's resource, or a consumer.
    std::int64_t token = 0; ///< The lease's token as it was shown; a dead letter's number in the queue, or 0 for all.
    std::string reason;
    std::string details;
};

struct RunSpec;

/// Needs no reason, since a preview changes nothing. Its outcome has the run's id.
Request previewRequest(const RunSpec& spec);
/// To apply, pause, resume or cancel. With `trial`, applying pauses after so many changes.
Request runRequest(Action action, std::int64_t run, std::string reason, std::int64_t trial = 0);

/// Throws `UsageError` without a reason, and `DatabaseError` with `Trouble::Denied` for a login that is no operator.
std::int64_t fileRequest(Connection& database, const Request& request);

struct RequestOutcome {
    bool done = false; ///< Otherwise it was refused.
    std::string text;
    std::int64_t run = 0;
};

/// None until a worker has taken the request.
std::optional<RequestOutcome> outcomeOf(Connection& database, std::int64_t request);

/// Carries out every waiting request, each in one transaction with its audit entry. Needs the service's login.
void carryOutRequests(Connection& database);

} // namespace paydesk
