#include "core/control/requests.h"

#include "core/control/audit.h"
#include "core/control/roles.h"
#include "core/outbox/consumers.h"
#include "core/recording/recorder.h"

#include <QString>
#include <fmt/format.h>

namespace paydesk {
namespace {

struct Filed {
    std::string actor;
    std::string action;
    Request request;
};

/// Throws `InputError` to refuse.
std::string carryOut(Connection& database, const Filed& filed) {
    const Request& request = filed.request;
    const auto action = fromName<Action>(filed.action);
    if (!action)
        throw InputError("this Paydesk does not know that action");
    switch (*action) {
    case Action::Archive:
    case Action::Restore: {
        const bool archive = action == Action::Archive;
        const auto key = keyFromString(request.target);
        if (!key)
            throw InputError("that is no record");
        const bool changed = Recorder(database, {}).setArchived(*key, archive, filed.actor, request.reason);
        return archive ? (changed ? "Archived." : "It was archived already.")
                       : (changed ? "Restored." : "It was not archived.");
    }
    case Action::ReleaseLease:
        if (!releaseLease(database, {request.target, request.token}))
            throw InputError("that lease has ended or changed hands since it was shown");
        return "Released.";
    case Action::Pause:
    case Action::Resume:
        setPaused(database, request.target, action == Action::Pause);
        return action == Action::Pause ? "Paused." : "Resumed.";
    case Action::RetryDead:
    case Action::SkipDead: {
        const bool retry = action == Action::RetryDead;
        const std::int64_t count =
            remedyDeadLetters(database, request.target, retry ? Remedy::Retry : Remedy::Skip, request.token);
        if (count == 0)
            throw InputError("there is no such dead letter");
        return fmt::format("{} will be {}.",
                           request.token != 0 ? fmt::format("Dead letter {}", request.token)
                                              : fmt::format("All dead letters ({})", count),
                           retry ? "tried again" : "skipped");
    }
    case Action::Forget: return fmt::format("Forgotten, with {} waiting.", forgetConsumer(database, request.target));
    }
    return {};
}

void take(Connection& database, std::int64_t id) {
    const auto found = database.collect(
        "SELECT actor, action, target, token, reason FROM requests WHERE id = ? AND done IS NULL {lock}", {id},
        [](const SqlRow& row) {
            return Filed{row.text(0), row.text(1), {{}, row.text(2), row.integer(3), row.text(4)}};
        });
    if (found.empty())
        return;
    const Filed& filed = found.front();
    RequestOutcome outcome;
    try {
        outcome = {true, carryOut(database, filed)};
    } catch (const DatabaseError&) {
        throw;
    } catch (const std::exception& error) {
        outcome = {false, std::string("Refused: ") + error.what() + '.'};
    }
    database.execute("UPDATE requests SET done = ?, outcome = ? WHERE id = ?", {outcome.done, outcome.text, id});
    appendAudit(database, {filed.actor, filed.action, filed.request.target, filed.request.reason, outcome.text});
}

} // namespace

std::int64_t fileRequest(Connection& database, const Request& request) {
    if (QString::fromStdString(request.reason).trimmed().isEmpty())
        throw UsageError("a reason is needed, for the audit trail");
    std::int64_t id = 0;
    database.transaction([&] {
        insertAsLogin(database, "requests", "action, target, token, reason",
                      {request.action, request.target, request.token, request.reason});
        id = database
                 .scalar("SELECT MAX(id) FROM requests WHERE done IS NULL AND action = ? AND target = ?",
                         {request.action, request.target})
                 .value();
    });
    return id;
}

std::optional<RequestOutcome> outcomeOf(Connection& database, std::int64_t request) {
    std::optional<RequestOutcome> outcome;
    database.select("SELECT done, outcome FROM requests WHERE id = ? AND done IS NOT NULL", {request},
                    [&](const SqlRow& row) { outcome = RequestOutcome{row.get<bool>(0), row.text(1)}; });
    return outcome;
}

void carryOutRequests(Connection& database) {
    for (const std::int64_t id : database.collect("SELECT id FROM requests WHERE done IS NULL ORDER BY done, id", {},
                                                  [](const SqlRow& row) { return row.integer(0); }))
        database.transaction([&] { take(database, id); });
}

} // namespace paydesk
