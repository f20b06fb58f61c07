#include "core/control/requests.h"

#include "core/checkout/refunds.h"
#include "core/checkout/saga_store.h"
#include "core/control/audit.h"
#include "core/control/roles.h"
#include "core/listing/text_output.h"
#include "core/model/codec.h"
#include "core/model/lang.h"
#include "core/outbox/consumers.h"
#include "core/recording/recorder.h"
#include "core/recovery/erased_previews.h"
#include "core/recovery/run_store.h"

#include <QString>
#include <QTimeZone>
#include <algorithm>

namespace paydesk {
namespace {

struct Filed {
    std::string actor;
    std::string action;
    Request request;
};

std::string steerRun(Connection& database, Action action, const Filed& filed) {
    const std::string& target = filed.request.target;
    Run run = lockRun(database, QByteArrayView(target.substr(target.find('/') + 1)).toLongLong());
    if (action == Action::ApplyRun)
        confirmRun(run, filed.actor, filed.request.reason, filed.request.token);
    else if (action == Action::PauseRun)
        pauseRun(run);
    else if (action == Action::ResumeRun)
        resumeRun(run, filed.request.token);
    else
        cancelRun(run);
    saveRun(database, run);
    return Lang::tr("The {} of {}, with {} to change, is {}.", inWords(run.spec.kind),
                    formatSentence(run.spec.describe(), QTimeZone::utc()), run.forecast.counts.changed,
                    inWords(run.status));
}

RecordKey recordOf(const Request& request) {
    const auto key = keyFromString(request.target);
    if (!key)
        throw InputError(Lang::tr("that is no record"));
    return *key;
}

std::string assign(Connection& database, const Filed& filed) {
    const std::string account =
        canonicalAccount(QString::fromStdString(filed.request.details).remove(QChar::Null).trimmed().toStdString());
    if (account.empty() || account.size() > longestId)
        throw InputError(Lang::tr("a customer's id is needed, of at most {} bytes", longestId));
    return Recorder(database, {}).assign(recordOf(filed.request), account, filed.actor, filed.request.reason)
               ? Lang::tr("Assigned.")
               : Lang::tr("It was theirs already.");
}

std::string erase(Connection& database, const Filed& filed) {
    const auto erasure = codec::decode<Erasure>(filed.request.details);
    Recorder(database, {}).erase(erasure, filed.actor);
    eraseFromRuns(database, erasure);
    std::vector<std::string> ids;
    std::ranges::transform(erasure.records, std::back_inserter(ids), &RecordKey::id);
    eraseFromSagas(database, ids);
    return Lang::tr("Erased.");
}

/// Throws `InputError` to refuse. A new run becomes the request's target.
std::string carryOut(Connection& database, Filed& filed) {
    Request& request = filed.request;
    const auto action = fromName<Action>(filed.action);
    if (!action)
        throw InputError(Lang::tr("this Paydesk does not know that action"));
    switch (*action) {
    case Action::Archive:
    case Action::Restore: {
        const bool archive = action == Action::Archive;
        const bool changed =
            Recorder(database, {}).setArchived(recordOf(request), archive, filed.actor, request.reason);
        return archive ? (changed ? Lang::tr("Archived.") : Lang::tr("It was archived already."))
                       : (changed ? Lang::tr("Restored.") : Lang::tr("It was not archived."));
    }
    case Action::ReleaseLease:
        if (!releaseLease(database, {request.target, request.token}))
            throw InputError(Lang::tr("that lease has ended or changed hands since it was shown"));
        return Lang::tr("Released.");
    case Action::Pause:
    case Action::Resume:
        setPaused(database, request.target, action == Action::Pause);
        return action == Action::Pause ? Lang::tr("Paused.") : Lang::tr("Resumed.");
    case Action::RetryDead:
    case Action::SkipDead: {
        const bool retry = action == Action::RetryDead;
        const std::int64_t count =
            remedyDeadLetters(database, request.target, retry ? Remedy::Retry : Remedy::Skip, request.token);
        if (count == 0)
            throw InputError(Lang::tr("there is no such dead letter"));
        const std::string which =
            request.token != 0 ? Lang::tr("Dead letter {}", request.token) : Lang::tr("All dead letters ({})", count);
        return retry ? Lang::tr("{} will be tried again.", which) : Lang::tr("{} will be skipped.", which);
    }
    case Action::PreviewRun: {
        const Run run = createRun(database, decodeSpec(request.details), filed.actor);
        request.token = run.id;
        request.target = runResource(run.id);
        return Lang::tr("A {} is being previewed.", inWords(run.spec.kind));
    }
    case Action::ApplyRun:
    case Action::PauseRun:
    case Action::ResumeRun:
    case Action::CancelRun: return steerRun(database, *action, filed);
    case Action::Assign: return assign(database, filed);
    case Action::Erase: return erase(database, filed);
    case Action::Refund:
        request.token = beginRefund(database, recordOf(request), request.token,
                                    codec::decode<MinorUnits>(request.details), filed.actor);
        return Lang::tr("A refund of {} has been begun.",
                        formatMoney(loadSaga(database, request.token).value().amount));
    case Action::RetrySaga:
        return Lang::tr("{} will be tried again.", retrySagas(database, request.target, filed.actor));
    case Action::Forget: return Lang::tr("Forgotten, with {} waiting.", forgetConsumer(database, request.target));
    }
    return {};
}

void take(Connection& database, std::int64_t id) {
    auto found = database.collect(
        "SELECT actor, action, target, token, reason, details FROM requests WHERE id = ? AND done IS NULL {lock}", {id},
        [](const SqlRow& row) {
            return Filed{row.text(0), row.text(1), {{}, row.text(2), row.integer(3), row.text(4), row.text(5)}};
        });
    if (found.empty())
        return;
    Filed& filed = found.front();
    RequestOutcome outcome;
    try {
        outcome = {true, carryOut(database, filed)};
    } catch (const DatabaseError&) {
        throw;
    } catch (const std::exception& error) {
        outcome = {false, Lang::tr("Refused: {}.", error.what())};
    }
    database.execute("UPDATE requests SET done = ?, outcome = ?, token = ?, details = NULL WHERE id = ?",
                     {outcome.done, outcome.text, filed.request.token, id});
    appendAudit(database, {filed.actor, filed.action, filed.request.target, filed.request.reason, outcome.text});
}

} // namespace

Request previewRequest(const RunSpec& spec) {
    return {Action::PreviewRun, "new run", 0, "", encodeSpec(spec)};
}

Request runRequest(Action action, std::int64_t run, std::string reason, std::int64_t trial) {
    return {action, runResource(run), trial, std::move(reason)};
}

Request assignRequest(const RecordKey& record, std::string account, std::string reason) {
    return {Action::Assign, toString(record), 0, std::move(reason), std::move(account)};
}

Request eraseRequest(const Erasure& erasure, std::string reason) {
    return {Action::Erase, erasure.subject, 0, std::move(reason), codec::encode(erasure)};
}

Request refundRequest(const Record& payment, MinorUnits amount, std::string reason) {
    return {Action::Refund, toString(payment.key), payment.version, std::move(reason), codec::encode(amount)};
}

Request retrySagaRequest(std::string saga, std::string reason) {
    return {Action::RetrySaga, std::move(saga), 0, std::move(reason)};
}

std::int64_t fileRequest(Connection& database, const Request& request) {
    if (request.action != Action::PreviewRun && QString::fromStdString(request.reason).trimmed().isEmpty())
        throw UsageError(Lang::tr("a reason is needed, for the audit trail"));
    std::int64_t id = 0;
    database.transaction([&] {
        insertAsLogin(database, "requests", "action, target, token, reason, details",
                      {request.action, request.target, request.token, request.reason, Blob{request.details}});
        id = database.scalar("SELECT {inserted}").value();
    });
    return id;
}

std::optional<RequestOutcome> outcomeOf(Connection& database, std::int64_t request) {
    std::optional<RequestOutcome> outcome;
    database.select(
        "SELECT done, outcome, token FROM requests WHERE id = ? AND done IS NOT NULL", {request},
        [&](const SqlRow& row) { outcome = RequestOutcome{row.get<bool>(0), row.text(1), row.integer(2)}; });
    return outcome;
}

void carryOutRequests(Connection& database) {
    for (const std::int64_t id : database.column("SELECT id FROM requests WHERE done IS NULL ORDER BY done, id"))
        database.transaction([&] { take(database, id); });
}

} // namespace paydesk
