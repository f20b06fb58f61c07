#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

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
    CancelRun,
    Assign,
    Erase,
    Refund,
    RetrySaga
};
constexpr auto namesOf(Action /*tag*/) {
    return names("archive", "restore", "release_lease", "pause", "resume", "retry_dead", "skip_dead", "forget",
                 "preview_run", "apply_run", "pause_run", "resume_run", "cancel_run", "assign", "erase", "refund",
                 "retry_checkout");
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

struct Erasure;
struct RunSpec;

/// Needs no reason, since a preview changes nothing. Its outcome has the run's id.
Request previewRequest(const RunSpec& spec);
/// To apply, pause, resume or cancel. With `trial`, applying pauses after so many changes.
Request runRequest(Action action, std::int64_t run, std::string reason, std::int64_t trial = 0);

/// Gives a payment or subscription to the customer with this id of the merchant's.
Request assignRequest(const RecordKey& record, std::string account, std::string reason);
Request eraseRequest(const Erasure& erasure, std::string reason);
/// Refused unless the payment is still at the version shown. Its outcome has the saga's number.
Request refundRequest(const Record& payment, MinorUnits amount, std::string reason);
/// Of the stuck checkout or refund with this id, or with "all" of each one.
Request retrySagaRequest(std::string saga, std::string reason);

/// Throws `UsageError` without a reason, and `DatabaseError` with `Trouble::Denied` for a login that is no operator.
std::int64_t fileRequest(Connection& database, const Request& request);

struct RequestOutcome {
    bool done = false; ///< Otherwise it was refused.
    std::string text;
    std::int64_t run = 0; ///< The number of the run or saga that it began.
};

/// None until a worker has taken the request.
std::optional<RequestOutcome> outcomeOf(Connection& database, std::int64_t request);

/// Carries out every waiting request, each in one transaction with its audit entry. Needs the service's login.
void carryOutRequests(Connection& database);

} // namespace paydesk
