#include "core/recording/batch.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/recording/lookups.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace paydesk {
namespace {

/// A delivery's verdict is the strongest of those for its records.
int strengthOf(Verdict verdict) {
    return verdict == Verdict::Applied ? 2 : verdict == Verdict::Stale ? 1 : 0;
}

} // namespace

std::vector<RecordKey> keysOf(std::span<const Delivery> deliveries) {
    std::vector<RecordKey> keys;
    for (const Delivery& delivery : deliveries) {
        for (const Fact& fact : delivery.parsed.facts)
            keys.push_back(fact.record);
        std::ranges::transform(delivery.onlyIf, std::back_inserter(keys), &SeenVersion::record);
        keys.insert(keys.end(), delivery.parsed.mentions.begin(), delivery.parsed.mentions.end());
    }
    return keys;
}

std::string writerName(const Delivery& delivery) {
    return fmt::format("{} {}", nameOf(delivery.source), delivery.parsed.type.value_or(""));
}

Batch::Batch(const Context& context, std::span<const Delivery> deliveries)
    : context_(context), deliveries_(deliveries), records_(context.database, context.numbers),
      journal_(context.database, context.numbers, deliveries) {}

std::vector<Receipt> Batch::record(Versions& seen) {
    const Occasion& occasion = context_.occasion;
    if (occasion.lease)
        fence(context_.database, *occasion.lease);
    records_.lock(keysOf(deliveries_));
    // Only now: an erasure holds the same locks until it commits.
    policy_ = readPolicy(context_.database);
    context_.circumstances.accountKey = policy_.accountKey;
    cleared_ = withoutErased(context_.database, policy_, deliveries_);
    if (!cleared_.deliveries.empty())
        journal_.replace(deliveries_ = cleared_.deliveries);
    const Erasure earlier = erasureOfEarlier(context_.database, cleared_.newlyMarked);
    findConflicts(seen);
    // A lease's holder is never deferred, or two of them could wait for each other.
    if (!occasion.lease) {
        std::vector<std::string> resources;
        for (const RecordKey& key : records_.keys())
            resources.push_back(toString(key));
        leaseHolders_ = liveLeases(context_.database, std::move(resources));
    }

    journal_.claim(occasion.isReplay);
    for (std::size_t index = 0; index < deliveries_.size(); ++index)
        process(index);

    records_.write();
    storeConflicts(context_.database, conflicts_);
    std::vector<RecordKey> lookups;
    for (const auto& [key, wanted] : wantsLookup_) {
        if (wanted)
            lookups.push_back(key);
    }
    queueLookups(context_.database, lookups, occasion.announce, doubtDelay);
    queueLookups(context_.database, std::vector(signalled_.begin(), signalled_.end()), occasion.announce, {});
    auto receipts = journal_.write();
    if (!earlier.records.empty())
        Recorder(context_.database, {}).erase(earlier, Lang::tr("an earlier erasure"));
    if (occasion.beforeCommit)
        occasion.beforeCommit(receipts, !conflicts_.empty());
    return receipts;
}

void Batch::findConflicts(Versions& seen) {
    for (const Delivery& delivery : deliveries_) {
        for (const Fact& fact : delivery.parsed.facts) {
            const std::int64_t found = records_.aggregateOf(fact.record).memory.version;
            const std::int64_t expected = seen.try_emplace(fact.record, found).first->second;
            if (expected != found && std::ranges::find(conflicts_, fact.record, &Conflict::record) == conflicts_.end())
                conflicts_.push_back({fact.record, expected, found, writerName(delivery),
                                      records_.lastWriterOf(fact.record), ConflictOutcome::Redecided});
        }
    }
}

void Batch::process(std::size_t index) {
    const Delivery& delivery = deliveries_[index];
    const Parsed& parsed = delivery.parsed;
    if (const Receipt* settled = journal_.settled(index)) {
        if (settled->verdict == Verdict::Duplicate && !delivery.storedAs)
            noteOnRecords(index);
        return;
    }
    if (!isAsPreviewed(delivery)) {
        journal_.withhold(index);
        return;
    }
    if (parsed.facts.empty()) {
        journal_.settle(index, parsed.hasFailed ? Verdict::Failed : Verdict::Informational, parsed.note);
        awaitLookup(index);
        noteOnRecords(index);
        return;
    }
    for (const Fact& fact : parsed.facts) {
        if (const auto leased = leaseHolders_.empty() ? leaseHolders_.end() : leaseHolders_.find(toString(fact.record));
            leased != leaseHolders_.end()) {
            journal_.defer(index, leased->first, Lang::tr("Waiting: {} is working on this record.", leased->second),
                           context_.occasion.announce);
            if (!delivery.storedAs)
                noteOnRecords(index);
            return;
        }
    }
    apply(index);
    awaitLookup(index);
}

bool Batch::isAsPreviewed(const Delivery& delivery) {
    for (const SeenVersion& expected : delivery.onlyIf) {
        if (const SeenVersion found = seenOf(expected.record, records_.aggregateOf(expected.record));
            found != expected) {
            conflicts_.push_back({expected.record, expected.version, found.version, context_.occasion.remark,
                                  records_.lastWriterOf(expected.record), ConflictOutcome::Skipped});
            return false;
        }
    }
    return true;
}

EntryOrigin Batch::originOf(std::size_t index) const {
    const Delivery& delivery = deliveries_[index];
    return {journal_.idOf(index), delivery.storedAs ? systemNow() : delivery.receivedAt, context_.occasion.actor,
            context_.occasion.remark};
}

void Batch::awaitLookup(std::size_t index) {
    const auto& lookup = deliveries_[index].parsed.lookup;
    if (!lookup || !context_.canLookUp.contains(lookup->provider))
        return;
    journal_.defer(index, toString(*lookup), Lang::tr("Waiting: the provider is being asked what changed."),
                   context_.occasion.announce, Awaits::Lookup);
    signalled_.insert(*lookup);
}

void Batch::noteOnRecords(std::size_t index) {
    const Delivery& delivery = deliveries_[index];
    const Receipt& receipt = *journal_.settled(index);
    std::set<RecordKey> keys;
    if (const auto subject = delivery.parsed.subject())
        keys.insert(*subject);
    if (receipt.verdict != Verdict::Duplicate)
        keys.insert(delivery.parsed.mentions.begin(), delivery.parsed.mentions.end());
    for (const RecordKey& key : keys)
        records_.note(key, receipt.verdict, receipt.reason, originOf(index));
}

void Batch::apply(std::size_t index) {
    const Delivery& delivery = deliveries_[index];
    const Parsed& parsed = delivery.parsed;
    const EntryOrigin origin = originOf(index);
    const auto subject = parsed.subject();
    Receipt result{.verdict = Verdict::Unchanged};
    Circumstances circumstances = context_.circumstances;
    circumstances.announce = circumstances.announce && !delivery.isSilent;
    std::set<RecordKey> unreached(parsed.mentions.begin(), parsed.mentions.end());
    decideEach(
        parsed.facts, circumstances, [&](const RecordKey& key) { return records_.takeAggregate(key); },
        [&](const RecordKey& key, Decision decision) {
            const int lead = strengthOf(decision.verdict) - strengthOf(result.verdict);
            if (lead > 0 || (lead == 0 && key == subject))
                result = {.verdict = decision.verdict, .reason = decision.reason};
            // An answer that leaves a doubt would leave it again, unless the provider has yet to catch up with itself.
            if (context_.canLookUp.contains(key.provider) &&
                (delivery.source != Source::Resync || decision.view.root.doubt == Doubt::MissingOrder))
                wantsLookup_[key] = decision.view.root.doubt.has_value();
            unreached.erase(key);
            records_.accept(key, std::move(decision), origin);
        });
    for (const RecordKey& key : unreached)
        records_.note(key, Verdict::Informational, Lang::tr("For information: it does not change this record."),
                      origin);
    journal_.settle(index, result.verdict, std::move(result.reason));
}

} // namespace paydesk
