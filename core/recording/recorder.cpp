#include "core/recording/recorder.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/recording/batch.h"
#include "core/recording/erasure.h"
#include "core/recording/rebuild.h"
#include "core/recording/record_rows.h"

#include <algorithm>
#include <spdlog/spdlog.h>
#include <utility>

namespace paydesk {
namespace {

constexpr auto newsWindow = std::chrono::days(3);

/// Whether the fault lies with the database, so that no smaller batch would fare better.
bool isOutage(const std::exception& error) {
    const auto* failure = dynamic_cast<const DatabaseError*>(&error);
    return failure != nullptr && isOneOf(failure->trouble(), Trouble::Unavailable, Trouble::Denied, Trouble::Schema);
}

bool isContention(const std::exception& error) {
    const auto* failure = dynamic_cast<const DatabaseError*>(&error);
    return failure != nullptr && failure->lostRace();
}

} // namespace

Instant newsSince(Connection& database) {
    return databaseCreatedAt(database) - newsWindow;
}

void Recorder::commit(const std::function<void()>& work) {
    try {
        database_.transactionOnce(work);
    } catch (...) {
        numbers_.forget();
        throw;
    }
}

std::vector<Receipt> Recorder::recordTogether(std::span<const Delivery> deliveries, const Occasion& occasion) {
    Versions seen;
    if (occasion.seen)
        seen.emplace(occasion.seen->record, occasion.seen->version);
    std::vector<Receipt> receipts;
    for (int tried = 1;; ++tried) {
        try {
            // Ahead of the batch, so that one that has to wait does not hold the counter against other writers.
            if (database_.address().isShared() && numbers_.left() < 4 * std::ssize(deliveries))
                commit([&] { numbers_.reserve(database_); });
            if (tried > 1 && database_.address().isShared())
                commit([&] { WorkingSet::makeRoom(database_, numbers_, keysOf(deliveries), systemNow()); });
            commit([&] {
                if (!newsSince_)
                    newsSince_ = newsSince(database_);
                receipts = Batch({database_,
                                  numbers_,
                                  options_.canLookUp,
                                  {occasion.announce, *newsSince_, occasion.announceFollowed},
                                  occasion},
                                 deliveries)
                               .record(seen);
            });
            break;
        } catch (const DatabaseError& error) {
            if (!error.lostRace() || tried == Connection::tries)
                throw;
            spdlog::debug("recording lost a race and tries again: {}", error.what());
            pauseAfterLostRace(tried);
        }
    }
    if (options_.onCommit)
        options_.onCommit();
    return receipts;
}

std::vector<Receipt> Recorder::record(std::span<const Delivery> deliveries, bool announce) {
    try {
        return recordTogether(deliveries, {.announce = announce});
    } catch (const std::exception& error) {
        // SQLite has one lock for everything, so there is nowhere to put them aside.
        if (isOutage(error) || (isContention(error) && !database_.address().isShared()))
            throw;
        if (isContention(error))
            return setAside(deliveries, announce, Verdict::Waiting,
                            Lang::tr("Waiting: other writers held this record through three tries."));
        if (deliveries.size() == 1)
            return setAside(deliveries, announce, Verdict::Failed,
                            Lang::tr("Could not be recorded: {}.", error.what()));
    }
    auto receipts = record(deliveries.first(deliveries.size() / 2), announce);
    std::ranges::move(record(deliveries.subspan(deliveries.size() / 2), announce), std::back_inserter(receipts));
    return receipts;
}

std::vector<Receipt> Recorder::setAside(std::span<const Delivery> deliveries, bool announce, Verdict verdict,
                                        const std::string& reason) {
    std::vector<Receipt> receipts;
    commit([&] {
        const auto cleared = withoutErased(database_, readPolicy(database_), deliveries).deliveries;
        JournalWriter journal(database_, numbers_, cleared.empty() ? deliveries : cleared);
        journal.claim(false);
        std::vector<Conflict> conflicts;
        for (std::size_t index = 0; index < deliveries.size(); ++index) {
            if (journal.settled(index) != nullptr)
                continue;
            const auto subject = deliveries[index].parsed.subject();
            if (verdict == Verdict::Failed) {
                journal.settle(index, verdict, reason);
                continue;
            }
            journal.defer(index, subject ? toString(*subject) : "", reason, announce);
            if (subject && !deliveries[index].storedAs) {
                const auto version = columnOf(database_, *subject, "version");
                conflicts.push_back({*subject, version.value_or(0), std::nullopt, writerName(deliveries[index]),
                                     std::nullopt, ConflictOutcome::Exhausted});
            }
        }
        storeConflicts(database_, conflicts);
        receipts = journal.write();
    });
    return receipts;
}

bool Recorder::amend(const RecordKey& key, const std::function<Decision(Aggregate)>& decide, const std::string& actor,
                     std::string reason) {
    // The caller's transaction may yet fail, so no reservation may outlive this call.
    RowNumbers numbers;
    WorkingSet records(database_, numbers);
    records.lock({key});
    if (!isOneOf(key.kind, Kind::Payment, Kind::Subscription) || !viewOf(key, records.aggregateOf(key)).root.status)
        throw InputError(Lang::tr("there is no {} payment or subscription {}", nameOf(key.provider), key.id));
    Decision decision = decide(records.takeAggregate(key));
    if (decision.verdict != Verdict::Applied)
        return false;
    decision.reason = std::move(reason);
    records.accept(key, std::move(decision), {std::nullopt, systemNow(), actor});
    records.write();
    return true;
}

bool Recorder::setArchived(const RecordKey& key, bool archived, const std::string& actor, const std::string& reason) {
    return amend(
        key, [&](Aggregate state) { return decideArchiving(key, std::move(state), archived); }, actor,
        archived ? Lang::tr("Archived: {}", reason) : Lang::tr("Restored: {}", reason));
}

bool Recorder::assign(const RecordKey& key, const std::string& account, const std::string& actor,
                      const std::string& reason) {
    return amend(
        key, [&](Aggregate state) { return decideAssignment(key, std::move(state), account); }, actor,
        Lang::tr("Assigned: {}", reason));
}

void Recorder::erase(const Erasure& erasure, const std::string& actor) {
    RowNumbers numbers;
    WorkingSet records(database_, numbers);
    records.lockWithoutState(erasure.records);
    const std::vector<RecordKey> reached = eraseFromJournal(database_, erasure);
    records.lockWithoutState(reached);
    for (Rebuilding& plan : planRebuilds(database_, reached, false, Deciding::Always)) {
        if (plan.decision)
            records.accept(plan.stored.root.key, std::move(*plan.decision),
                           {std::nullopt, systemNow(), actor, Lang::tr("The customer's personal data was erased.")});
    }
    records.write();
    eraseFromTimelines(database_, reached);
}

void Recorder::addRemark(const RecordKey& key, Verdict verdict, const std::string& actor, std::string text) {
    RowNumbers numbers;
    WorkingSet records(database_, numbers);
    records.lock({key});
    records.note(key, verdict, std::move(text), {std::nullopt, systemNow(), actor});
    records.write();
}

std::vector<bool> Recorder::rebuild(std::span<const SeenVersion> seen, bool announce, const std::string& actor,
                                    const std::string& remark) {
    std::vector<RecordKey> keys;
    std::ranges::transform(seen, std::back_inserter(keys), &SeenVersion::record);
    RowNumbers numbers;
    WorkingSet records(database_, numbers);
    records.lockWithoutState(keys);
    std::map<RecordKey, Rebuilding> plans;
    for (Rebuilding& plan : planRebuilds(database_, keys, announce))
        plans.emplace(plan.stored.root.key, std::move(plan));
    std::vector<bool> went;
    std::vector<Conflict> conflicts;
    for (const SeenVersion& one : seen) {
        Rebuilding& plan = plans.at(one.record);
        const std::int64_t found = plan.stored.root.version;
        went.push_back(found == one.version && plan.decision);
        if (found != one.version)
            conflicts.push_back(
                {one.record, one.version, found, remark, records.lastWriterOf(one.record), ConflictOutcome::Skipped});
        if (went.back())
            records.accept(one.record, std::exchange(plan.decision, {}).value(),
                           {std::nullopt, systemNow(), actor, remark});
    }
    records.write();
    storeConflicts(database_, conflicts);
    return went;
}

} // namespace paydesk
