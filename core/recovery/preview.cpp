#include "core/recovery/preview.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/outbox/redelivery.h"
#include "core/recording/erasure.h"
#include "core/recording/rebuild.h"
#include "core/recording/recorder.h"
#include "core/recovery/erased_previews.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <utility>

namespace paydesk {
namespace {

void addKeys(const Parsed& parsed, std::vector<RecordKey>& keys) {
    std::ranges::transform(parsed.facts, std::back_inserter(keys), &Fact::record);
}

void describe(RunItem& item, const Parsed& parsed) {
    item.record = parsed.subject();
    const bool hasOwnId = !parsed.eventId.starts_with("sha256:");
    item.label = parsed.type.value_or("") + (hasOwnId ? ' ' + parsed.eventId : "");
}

bool isAnswer(const Parsed& parsed) {
    return parsed.type == "api.answer";
}

void addMessage(Forecast& forecast, const std::string& type) {
    const auto known = std::ranges::find(forecast.messages, type, &MessageCount::type);
    ++(known != forecast.messages.end() ? *known : forecast.messages.emplace_back(MessageCount{type})).count;
}

void addMoney(Forecast& forecast, const Record& payment, int sign) {
    const auto balance = balanceOf(payment);
    if (!balance)
        return;
    const auto key = std::pair(balance->net.currency, payment.live == true);
    const auto known = std::ranges::find(forecast.money, key,
                                         [](const MoneyMoved& moved) { return std::pair(moved.currency, moved.live); });
    MoneyMoved& moved =
        known != forecast.money.end() ? *known : forecast.money.emplace_back(MoneyMoved{key.first, key.second});
    moved.captured += sign * balance->captured.minor;
    moved.refunded += sign * balance->refunded.minor;
    moved.disputed += sign * balance->disputed.minor;
    std::erase_if(forecast.money,
                  [](const MoneyMoved& one) { return one.captured == 0 && one.refunded == 0 && one.disputed == 0; });
}

std::optional<Aggregate> decodeIfWhole(std::string_view bytes) {
    try {
        return decodeAggregate(bytes);
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

} // namespace

Preview::Preview(Connection& database, Run& run, std::set<Provider> canLookUp)
    : database_(database), run_(run), canLookUp_(std::move(canLookUp)), policy_(readPolicy(database)),
      circumstances_{run.spec.announces(), newsSince(database), run.spec.kind == RunKind::Backfill,
                     policy_.accountKey} {}

void Preview::load(const std::vector<RecordKey>& keys) {
    std::set<RecordKey> wanted;
    std::vector<std::string> ids;
    std::vector<std::string> resources;
    for (const RecordKey& key : keys) {
        if (states_.try_emplace(key, Aggregate{}).second) {
            wanted.insert(key);
            ids.push_back(key.id);
            if (run_.forecast.writes > 0)
                resources.push_back(toString(key));
        }
    }
    if (ids.empty())
        return;
    database_.select("SELECT id, provider, kind, state FROM records WHERE id IN (?*)", {ids}, [&](const SqlRow& row) {
        if (const RecordKey key{row.text(0), row.get<Provider>(1), row.get<Kind>(2)};
            wanted.contains(key) && !row.isNull(3))
            states_[key] = decodeIfWhole(row.bytes(3));
    });
    database_.select(
        "SELECT resource, state FROM run_states WHERE run = ? AND resource IN (?*)", {run_.id, resources},
        [&](const SqlRow& row) { states_[keyFromString(row.bytes(0)).value()] = decodeAggregate(row.bytes(1)); });
}

void Preview::count(RunItem& item, const Record& before, const Decision& decision) {
    Forecast& forecast = run_.forecast;
    const Record& after = decision.view.root;
    for (FieldChange change : decision.changes) {
        if (change.record.empty() && after.key != item.record)
            change.record = after.key.id;
        item.changes.push_back(std::move(change));
    }
    for (const Message& message : decision.messages)
        addMessage(forecast, item.messages.emplace_back(message.type));
    addMoney(forecast, before, -1);
    addMoney(forecast, after, 1);
    if (const Instant now = systemNow(); hasAccess(before, now) != hasAccess(after, now)) {
        const bool gains = hasAccess(after, now);
        ++(gains ? forecast.gainAccess : forecast.loseAccess);
        const std::string who =
            after.customer ? Lang::tr("The customer {}", *after.customer) : Lang::tr("The customer");
        item.note += (gains ? Lang::tr("{} gains access.", who) : Lang::tr("{} loses access.", who)) + ' ';
    }
}

void Preview::foresee(RunItem& item, const Parsed& parsed, bool isNew) {
    if (parsed.hasFailed) {
        item.outcome = ItemOutcome::Failed;
        item.note = parsed.note;
        return;
    }
    std::vector<Decision> decisions;
    bool isDamaged = false;
    const auto stateOf = [&](const RecordKey& key) {
        load({key});
        isDamaged = isDamaged || !states_.at(key);
        return states_.at(key).value_or(Aggregate{});
    };
    Circumstances circumstances = circumstances_;
    circumstances.announce = circumstances.announce && !item.isSilent;
    decideEach(parsed.facts, circumstances, stateOf,
               [&](const RecordKey&, Decision decision) { decisions.push_back(std::move(decision)); });
    if (isDamaged) {
        item.outcome = ItemOutcome::Failed;
        item.note = Lang::tr("The record's stored state is damaged: rebuild it first.");
        return;
    }
    const bool changes = std::ranges::any_of(decisions, [](const Decision& decision) {
        return decision.verdict == Verdict::Applied || !decision.messages.empty() || decision.settlesDoubt;
    });
    item.outcome = changes ? ItemOutcome::Changed : ItemOutcome::Unchanged;
    item.needsWrite = changes || isNew;
    if (!item.needsWrite)
        return;
    for (Decision& decision : decisions) {
        const RecordKey& key = decision.view.root.key;
        std::optional<Aggregate>& state = states_.at(key);
        item.seen.push_back(seenOf(key, state.value()));
        count(item, viewOf(key, state.value()).root, decision);
        state = std::move(decision.aggregate);
        changed_.insert(key);
    }
}

void Preview::addReplays(const std::vector<std::int64_t>& deliveries) {
    std::map<std::int64_t, Delivery> parsed;
    std::vector<RecordKey> keys;
    for (Delivery& delivery : reloadDeliveries(database_, deliveries)) {
        addKeys(delivery.parsed, keys);
        parsed.emplace(delivery.storedAs.value(), std::move(delivery));
    }
    load(keys);
    const auto stored = database_.collect(
        "SELECT id, verdict, reason FROM deliveries WHERE id IN (?*) ORDER BY received_at, id", {deliveries},
        [](const SqlRow& row) { return Receipt{row.integer(0), row.get<Verdict>(1), row.text(2)}; });
    for (const Receipt& receipt : stored) {
        RunItem item{.label = Lang::tr("delivery {}", receipt.delivery), .delivery = receipt.delivery};
        if (isOneOf(receipt.verdict, Verdict::Rejected, Verdict::Waiting)) {
            item.outcome = ItemOutcome::Skipped;
            item.note = receipt.verdict == Verdict::Waiting
                            ? Lang::tr("It is still waiting to be recorded.")
                            : Lang::tr("It failed verification, so it is never replayed and its body was not kept. {}",
                                       receipt.reason);
        } else if (const auto found = parsed.find(receipt.delivery); found != parsed.end()) {
            const Parsed& again = found->second.parsed;
            const bool wasDecided = !isOneOf(receipt.verdict, Verdict::Failed, Verdict::Informational);
            const bool asksProvider =
                again.lookup && canLookUp_.contains(again.lookup->provider) && receipt.verdict == Verdict::Failed;
            describe(item, again);
            item.isSilent = found->second.source == Source::Import && run_.spec.announce != true;
            // An undated object counts as new whenever it is applied, so it is applied only once.
            if (!wasDecided || again.occurredAt)
                foresee(item, again, !wasDecided && (!again.facts.empty() || asksProvider));
            if (asksProvider)
                item.note = Lang::tr("Its provider will be asked again, and what that changes cannot be foreseen.");
        }
        add(std::move(item));
    }
}

void Preview::addPayloads(std::vector<RunItem> items) {
    std::vector<Parsed> parsed;
    std::vector<RecordKey> keys;
    std::vector<std::string> events;
    for (const RunItem& item : items) {
        addKeys(parsed.emplace_back(item.packed.empty() ? Parsed{} : parseStored(item.provider, item.packed)), keys);
        events.push_back(parsed.back().eventId);
    }
    load(keys);
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (RunItem& item = items[index];
            policy_.hasErasures && findErased(database_, policy_, std::array{&std::as_const(parsed[index])}).front()) {
            item.packed = withoutPersonalData(item.packed, policy_);
            parsed[index].facts = parseStored(item.provider, item.packed).facts;
        }
    }
    std::set<std::pair<std::string, Provider>> known;
    database_.select("SELECT event_id, provider FROM inbox WHERE event_id IN (?*)", {events},
                     [&](const SqlRow& row) { known.emplace(row.text(0), row.get<Provider>(1)); });
    for (std::size_t index = 0; index < items.size(); ++index) {
        RunItem& item = items[index];
        if (!item.packed.empty() && known.emplace(parsed[index].eventId, item.provider).second) {
            describe(item, parsed[index]);
            // A missed event is journalled even if it changes nothing, so that the provider's own retry is a duplicate.
            foresee(item, parsed[index], !isAnswer(parsed[index]) && !parsed[index].facts.empty());
            // So is one that is not understood, for a replay to find.
            item.needsWrite = item.needsWrite || parsed[index].hasFailed;
        }
        add(std::move(item));
    }
}

void Preview::addRebuilds(const std::vector<RecordKey>& records) {
    for (const Rebuilding& rebuilding : planRebuilds(database_, records, circumstances_.announce)) {
        const Record& before = rebuilding.stored.root;
        RunItem item{.record = before.key, .label = toString(before.key), .seen = {{before.key, before.version}}};
        if (!rebuilding.failure.empty()) {
            item.outcome = ItemOutcome::Failed;
            item.note = rebuilding.failure;
        } else if (rebuilding.decision) {
            item.outcome = ItemOutcome::Changed;
            item.needsWrite = true;
            count(item, before, *rebuilding.decision);
        }
        add(std::move(item));
    }
}

void Preview::addRedeliveries(const std::vector<std::int64_t>& messages) {
    for (const Redelivery& redelivery : planRedeliveries(database_, messages, run_.spec.consumer)) {
        RunItem item{.outcome = ItemOutcome::Skipped,
                     .note = redelivery.hindrance,
                     .record = redelivery.record,
                     .label = redelivery.id,
                     .message = redelivery.message};
        if (!redelivery.consumers.empty()) {
            item.outcome = ItemOutcome::Changed;
            item.needsWrite = true;
            item.consumers = redelivery.consumers;
            item.note = Lang::tr("To {}.", fmt::join(redelivery.consumers, ", "));
            addMessage(run_.forecast, item.messages.emplace_back(redelivery.type));
        }
        add(std::move(item));
    }
}

void Preview::add(RunItem item) {
    ++run_.forecast.counts.matched;
    run_.forecast.counts.add(item.outcome);
    run_.forecast.writes += item.needsWrite ? 1 : 0;
    if (!item.needsWrite)
        run_.settled.add(item.outcome);
    if (!item.needsWrite && item.outcome == ItemOutcome::Unchanged)
        return;
    item.number = ++run_.items;
    item.note.erase(item.note.find_last_not_of(' ') + 1);
    items_.push_back(std::move(item));
}

void Preview::store(const std::vector<std::pair<std::string, std::string>>& putBy) {
    static const Table states{"run_states",
                              {{"run", SqlType::Integer}, {"resource", SqlType::Text}, {"state", SqlType::Bytes}}};
    storeItems(database_, run_.id, items_);
    Values cells;
    for (const auto& [key, packed] : putBy) {
        const bool isErased = speaksOfErased(database_, policy_, run_.spec.filter.provider, packed);
        appendRow(cells, run_.id, key, Blob{isErased ? withoutPersonalData(packed, policy_) : packed});
    }
    std::vector<std::string> resources;
    for (const RecordKey& key : changed_)
        appendRow(cells, run_.id, resources.emplace_back(toString(key)),
                  Blob{encodeAggregate(states_.at(key).value())});
    if (!resources.empty())
        database_.execute("DELETE FROM run_states WHERE run = ? AND resource IN (?*)", {run_.id, resources});
    database_.insert(states, cells);
}

} // namespace paydesk
