#include "core/recording/rebuild.h"

#include "core/model/decide.h"
#include "core/recording/delivery.h"

#include <set>

namespace paydesk {
namespace {

void applyFacts(const RecordKey& key, const std::vector<Fact>& facts, Aggregate& aggregate) {
    std::vector<const Fact*> own;
    for (const Fact& fact : facts) {
        if (fact.record == key)
            own.push_back(&fact);
    }
    if (!own.empty())
        aggregate = decide(key, std::move(aggregate), own, {}).aggregate;
}

} // namespace

std::vector<Aggregate> rebuildFromJournal(Connection& database, std::span<const RecordRow> records) {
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
            applyFacts(records[place].key, parsed.facts, aggregates[place]);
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
    const auto rebuilt = rebuildFromJournal(database, invoices);
    std::map<RecordKey, std::vector<Fact>> shares;
    for (std::size_t index = 0; index < invoices.size(); ++index) {
        for (Fact& share : factsForPayments(invoices[index].key, rebuilt[index]))
            shares[share.record].push_back(std::move(share));
    }
    for (std::size_t place = 0; place < records.size(); ++place)
        applyFacts(records[place].key, shares[records[place].key], aggregates[place]);
    return aggregates;
}

} // namespace paydesk
