#include "core/recording/rebuild.h"

#include "core/model/decide.h"
#include "core/model/lang.h"
#include "core/recording/delivery.h"
#include "core/recording/policy.h"
#include "core/recording/record_rows.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace paydesk {
namespace {

struct Rules {
    bool announce = false;
    Deciding deciding{};
    std::string accountKey;
};

struct RecordRow {
    RecordKey key;
    std::int64_t number = 0;
};

void applyFacts(const RecordKey& key, const std::vector<Fact>& facts, const Rules& rules, Aggregate& aggregate) {
    std::vector<const Fact*> own;
    for (const Fact& fact : facts) {
        if (fact.record == key)
            own.push_back(&fact);
    }
    if (!own.empty())
        absorb(aggregate, own, rules.accountKey);
}

std::vector<Aggregate> rebuildFromJournal(Connection& database, std::span<const RecordRow> records,
                                          const Rules& rules) {
    std::vector<Aggregate> aggregates(records.size());
    std::map<std::int64_t, std::size_t> places;
    std::vector<std::int64_t> numbers;
    for (const RecordRow& record : records) {
        places.emplace(record.number, numbers.size());
        numbers.push_back(record.number);
    }
    std::set<std::string> invoiceIds;
    database.select(
        "SELECT t.owner, d.provider, d.payload FROM timeline t JOIN deliveries d ON d.id = t.delivery WHERE t.owner IN (?*) "
        "AND t.verdict IN ('applied', 'unchanged', 'stale') ORDER BY t.owner, t.entry",
        {numbers}, [&](const SqlRow& row) {
            const std::size_t place = places.at(row.integer(0));
            const Parsed parsed = parseStored(row.get<Provider>(1), row.bytes(2));
            applyFacts(records[place].key, parsed.facts, rules, aggregates[place]);
            for (const Fact& fact : parsed.facts) {
                if (fact.record.kind == Kind::Invoice && records[place].key.kind == Kind::Payment)
                    invoiceIds.insert(fact.record.id);
            }
        });
    if (invoiceIds.empty())
        return aggregates;

    auto invoices =
        database.collect("SELECT id, provider, kind, num FROM records WHERE id IN (?*)",
                         {std::vector(invoiceIds.begin(), invoiceIds.end())}, [](const SqlRow& row) {
                             return RecordRow{{row.text(0), row.get<Provider>(1), row.get<Kind>(2)}, row.integer(3)};
                         });
    std::erase_if(invoices, [](const RecordRow& row) { return row.key.kind != Kind::Invoice; });
    const auto rebuilt = rebuildFromJournal(database, invoices, rules);
    std::map<RecordKey, std::vector<Fact>> shares;
    for (std::size_t index = 0; index < invoices.size(); ++index) {
        for (Fact& share : factsForPayments(invoices[index].key, rebuilt[index]))
            shares[share.record].push_back(std::move(share));
    }
    for (std::size_t place = 0; place < records.size(); ++place)
        applyFacts(records[place].key, shares[records[place].key], rules, aggregates[place]);
    return aggregates;
}

/// The refunds and disputes that name one of the payments, or that one of them names.
std::map<RecordKey, Record> claimsOf(Connection& database, std::span<const RecordRow> roots,
                                     std::span<const Aggregate> rebuilt) {
    std::vector<std::string> parents;
    std::vector<std::string> named;
    for (std::size_t index = 0; index < roots.size(); ++index) {
        if (roots[index].key.kind == Kind::Payment)
            parents.push_back(roots[index].key.id);
        if (const auto* payment = std::get_if<PaymentState>(&rebuilt[index].state)) {
            std::ranges::transform(payment->claims, std::back_inserter(named), &Claim::id);
        }
    }
    std::map<RecordKey, Record> claims;
    for (const auto& [column, ids] : {std::pair{"parent", parents}, std::pair{"id", named}}) {
        database.select(fmt::format("SELECT {} FROM records r WHERE r.{} IN (?*)", recordSelect(), column), {ids},
                        [&](const SqlRow& row) {
                            const Record record = readRecord(row);
                            if (isOneOf(record.key.kind, Kind::Refund, Kind::Dispute))
                                claims.emplace(record.key, record);
                        });
    }
    return claims;
}

struct StoredRoot {
    Record record;
    std::int64_t number = 0;
    std::optional<std::string> state;
};

Rebuilding compare(const StoredRoot& root, Aggregate rebuilt, const std::map<RecordKey, Record>& claims,
                   std::span<const Record* const> own, const Rules& rules) {
    const RecordKey& key = root.record.key;
    Rebuilding plan{.stored = {root.record, {}}};
    try {
        const Aggregate state = root.state ? decodeAggregate(*root.state) : Aggregate{};
        rebuilt.memory = state.memory;
        if (viewOf(key, state).root != root.record)
            plan.stateProblem = Lang::tr("differs from its stored state");
    } catch (const std::runtime_error& error) {
        plan.stateProblem = error.what();
        // What was announced is lost with it, and silence does less harm than goods shipped twice.
        rebuilt.memory = {root.record.version, root.record.archived, true, true, std::nullopt, {}};
    }
    plan.rebuilt = viewOf(key, rebuilt);
    for (const Record* claim : own)
        plan.stored.claims.push_back(*claim);
    // A refund that two payments name belongs to the one that wrote it last.
    std::erase_if(plan.rebuilt.claims, [&](const Record& claim) {
        return claims.contains(claim.key) && claims.at(claim.key).parent != key.id;
    });
    const auto isIn = [](const std::vector<Record>& records) {
        return [&records](const Record& claim) {
            return !claim.status || std::ranges::find(records, claim) != records.end();
        };
    };
    if (rules.deciding == Deciding::Always || !plan.stateProblem.empty() || plan.stored.root != plan.rebuilt.root ||
        !std::ranges::all_of(plan.stored.claims, isIn(plan.rebuilt.claims)) ||
        !std::ranges::all_of(plan.rebuilt.claims, isIn(plan.stored.claims)))
        plan.decision = decideCorrection(plan.stored, std::move(rebuilt), rules.announce);
    return plan;
}

void planSome(Connection& database, std::span<const StoredRoot> roots, const Rules& rules,
              std::vector<Rebuilding>& plans) {
    std::vector<RecordRow> rows;
    for (const StoredRoot& root : roots)
        rows.push_back({root.record.key, root.number});
    std::vector<Aggregate> rebuilt;
    try {
        rebuilt = rebuildFromJournal(database, rows, rules);
    } catch (const DatabaseError&) {
        throw;
    } catch (const std::exception& error) {
        if (roots.size() == 1) {
            plans.push_back({.stored = {roots.front().record, {}}, .failure = error.what()});
            return;
        }
        planSome(database, roots.first(roots.size() / 2), rules, plans);
        planSome(database, roots.subspan(roots.size() / 2), rules, plans);
        return;
    }
    const auto claims = claimsOf(database, rows, rebuilt);
    std::map<RecordKey, std::vector<const Record*>> byOwner;
    for (const auto& [key, claim] : claims)
        byOwner[ownerOf(claim)].push_back(&claim);
    for (std::size_t index = 0; index < roots.size(); ++index)
        plans.push_back(compare(roots[index], std::move(rebuilt[index]), claims, byOwner[rows[index].key], rules));
}

} // namespace

std::vector<Rebuilding> planRebuilds(Connection& database, const std::vector<RecordKey>& keys, bool announce,
                                     Deciding deciding) {
    const auto own = static_cast<int>(recordColumns().size());
    const std::set wanted(keys.begin(), keys.end());
    std::vector<std::string> ids;
    std::ranges::transform(wanted, std::back_inserter(ids), &RecordKey::id);
    auto roots =
        database.collect(fmt::format("SELECT {}, r.num, r.state FROM records r WHERE r.id IN (?*)", recordSelect()),
                         {ids}, [&](const SqlRow& row) {
                             return StoredRoot{readRecord(row), row.integer(own), row.maybe<std::string>(own + 1)};
                         });
    std::erase_if(roots, [&](const StoredRoot& root) {
        return !wanted.contains(root.record.key) || isOneOf(root.record.key.kind, Kind::Refund, Kind::Dispute);
    });
    std::vector<Rebuilding> plans;
    plans.reserve(roots.size());
    if (!roots.empty())
        planSome(database, roots, {announce, deciding, readPolicy(database).accountKey}, plans);
    return plans;
}

} // namespace paydesk
