#include "core/recording/erasure.h"

#include "core/base/crypto.h"
#include "core/base/errors.h"
#include "core/base/overloaded.h"
#include "core/providers/personal_data.h"
#include "core/recording/record_rows.h"

#include <QString>
#include <algorithm>
#include <set>

namespace paydesk {
namespace {

using enum SqlType;

const Particulars* particularsOf(const Fact& fact) {
    return std::visit(Overloaded{[](const SubscriptionFact& body) { return &body.terms.particulars; },
                                 [](const InvoiceShare&) -> const Particulars* { return nullptr; },
                                 [](const auto& body) { return &body.particulars; }},
                      fact.body);
}

std::int64_t storeMarks(Connection& database, const std::vector<std::string>& marks) {
    static const Table erasures{"erasures", {{"mark", Text}}};
    return database.insert(erasures, Values(marks.begin(), marks.end()), OnDuplicate::Skip);
}

void eraseNotes(Connection& database, std::span<const RecordKey> records) {
    std::vector<std::string> ids;
    std::vector<std::string> targets;
    for (const RecordKey& key : records) {
        ids.push_back(key.id);
        targets.push_back(toString(key));
    }
    database.select("SELECT id, provider, kind FROM records WHERE parent IN (?*)", {ids}, [&](const SqlRow& row) {
        targets.push_back(toString({row.text(0), row.get<Provider>(1), row.get<Kind>(2)}));
    });
    database.execute("UPDATE notes SET body = '[erased]' WHERE target IN (?*) AND kind = 'note'", {targets});
}

std::vector<std::int64_t> numbersOf(Connection& database, std::span<const RecordKey> records) {
    std::vector<std::int64_t> numbers;
    for (const RecordKey& key : records) {
        if (const auto number = numberOf(database, key))
            numbers.push_back(*number);
    }
    return numbers;
}

} // namespace

std::string markOf(std::string_view text) {
    const std::string plain = holdsEmailAddress(text) ? QString::fromUtf8(text).trimmed().toCaseFolded().toStdString()
                                                      : canonicalAccount(std::string(text));
    return toHex(sha256(plain).substr(0, 16));
}

std::vector<std::string> marksOf(const Parsed& parsed, std::string_view accountKey) {
    std::set<std::string_view> texts(parsed.people.begin(), parsed.people.end());
    for (const RecordKey& key : parsed.mentions)
        texts.insert(key.id);
    for (const Fact& fact : parsed.facts) {
        texts.insert(fact.record.id);
        if (const Particulars* said = particularsOf(fact)) {
            for (const auto* text : {&said->customer, &said->customerEmail, &said->subscription}) {
                if (*text)
                    texts.insert(**text);
            }
        }
        for (const auto& [name, value] : fact.metadata) {
            if (name == accountKey)
                texts.insert(value);
        }
    }
    std::vector<std::string> marks;
    std::ranges::transform(texts, std::back_inserter(marks), markOf);
    return marks;
}

std::vector<bool> findErased(Connection& database, const Policy& policy, std::span<const Parsed* const> parsed) {
    std::vector<bool> found(parsed.size());
    if (!policy.hasErasures)
        return found;
    std::multimap<std::string, std::size_t> places;
    std::vector<std::string> marks;
    for (std::size_t index = 0; index < parsed.size(); ++index) {
        for (std::string& mark : marksOf(*parsed[index], policy.accountKey))
            places.emplace(marks.emplace_back(std::move(mark)), index);
    }
    database.select("SELECT mark FROM erasures WHERE mark IN (?*)", {marks}, [&](const SqlRow& row) {
        for (auto [place, end] = places.equal_range(row.text(0)); place != end; ++place)
            found[place->second] = true;
    });
    return found;
}

std::string withoutPersonalData(std::string_view packed, const Policy& policy) {
    const std::string text = unpackPayload(packed);
    try {
        json::value payload = parseJson(text);
        removePersonalData(payload, policy.accountKey);
        return packPayload(json::serialize(payload));
    } catch (const InputError&) {
        return packPayload("[erased]");
    }
}

void removePersonalData(std::vector<FieldChange>& changes) {
    for (FieldChange& change : changes) {
        const bool isPersonal = isOneOf(change.field, "customer_name", "customer_email", "description", "name");
        for (FieldValue* value : {&change.before, &change.after}) {
            if (const auto* text = std::get_if<std::string>(value);
                text != nullptr && (isPersonal || holdsEmailAddress(*text))) {
                *value = std::string("[erased]");
            } else if (auto* items = std::get_if<Items>(value)) {
                for (Item& item : *items)
                    item.description.reset();
            }
        }
    }
}

Cleared withoutErased(Connection& database, const Policy& policy, std::span<const Delivery> deliveries) {
    std::vector<const Parsed*> parsed;
    for (const Delivery& delivery : deliveries)
        parsed.push_back(&delivery.parsed);
    std::vector<bool> isErased = findErased(database, policy, parsed);
    if (std::ranges::find(isErased, true) == isErased.end())
        return {};
    // A record's other events may hold the name without the address by which this one was known.
    std::vector<RecordKey> newlyMarked;
    for (std::size_t index = 0; index < deliveries.size(); ++index) {
        for (const Fact& fact : deliveries[index].parsed.facts) {
            if (isErased[index] && storeMarks(database, {markOf(fact.record.id)}) > 0)
                newlyMarked.push_back(fact.record);
        }
    }
    isErased = findErased(database, policy, parsed);
    std::vector<Delivery> cleared(deliveries.begin(), deliveries.end());
    for (std::size_t index = 0; index < cleared.size(); ++index) {
        Delivery& delivery = cleared[index];
        if (!isErased[index])
            continue;
        // One from the journal may have been read just before the erasure.
        if (delivery.storedAs) {
            delivery.parsed.facts = reloadDeliveries(database, {*delivery.storedAs}).at(0).parsed.facts;
        } else {
            delivery.packed = withoutPersonalData(delivery.packed, policy);
            delivery.parsed.facts = parseStored(delivery.provider, delivery.packed).facts;
        }
    }
    return {std::move(cleared), std::move(newlyMarked)};
}

std::vector<RecordKey> eraseFromJournal(Connection& database, const Erasure& erasure) {
    static const Table payloads{"deliveries", {{"id", Integer}, {"payload", Bytes}}};

    const Policy policy = readPolicy(database);
    std::vector<std::int64_t> ids = erasure.deliveries;
    database.select("SELECT delivery FROM timeline WHERE owner IN (?*) AND delivery IS NOT NULL",
                    {numbersOf(database, erasure.records)}, [&](const SqlRow& row) { ids.push_back(row.integer(0)); });
    std::set<RecordKey> reached(erasure.records.begin(), erasure.records.end());
    Values cells;
    database.select("SELECT id, provider, payload FROM deliveries WHERE id IN (?*) AND payload IS NOT NULL", {ids},
                    [&](const SqlRow& row) {
                        const std::string packed = withoutPersonalData(row.bytes(2), policy);
                        for (const Fact& fact : parseStored(row.get<Provider>(1), packed).facts)
                            reached.insert(fact.record);
                        appendRow(cells, row.integer(0), Blob{packed});
                    });
    database.update(payloads, 1, cells);
    storeMarks(database, erasure.marks);
    if (!policy.hasErasures)
        database.execute("UPDATE policy SET has_erasures = 1 WHERE id = 1");
    return {reached.begin(), reached.end()};
}

void eraseFromTimelines(Connection& database, std::span<const RecordKey> records) {
    static const Table timeline{"timeline", {{"owner", Integer}, {"entry", Integer}, {"detail", Bytes}}};
    static const Table outbox{"outbox", {{"id", Integer}, {"data", Text}}};
    Values entries;
    std::vector<std::int64_t> numbers;
    database.select("SELECT owner, entry, detail FROM timeline WHERE owner IN (?*)", {numbersOf(database, records)},
                    [&](const SqlRow& row) {
                        EntryDetail detail = decodeDetail(row.bytes(2));
                        removePersonalData(detail.changes);
                        std::ranges::transform(detail.messages, std::back_inserter(numbers), &MessageInfo::number);
                        appendRow(entries, row.integer(0), row.integer(1), Blob{encodeDetail(detail)});
                    });
    database.update(timeline, 2, entries);
    Values messages;
    database.select("SELECT id, data FROM outbox WHERE id IN (?*)", {numbers}, [&](const SqlRow& row) {
        json::value data = parseJson(row.bytes(1));
        removePersonalData(data, {});
        appendRow(messages, row.integer(0), json::serialize(data));
    });
    database.update(outbox, 1, messages);
    eraseNotes(database, records);
}

Erasure erasureOfEarlier(Connection& database, std::span<const RecordKey> newlyMarked) {
    Erasure erasure;
    for (const RecordKey& key : newlyMarked) {
        if (columnOf(database, key, "entries") > 0)
            erasure.records.push_back(key);
        if (key.kind != Kind::Customer)
            continue;
        database.select("SELECT id, provider, kind FROM records WHERE customer = ?", {key.id}, [&](const SqlRow& row) {
            if (const auto kind = row.get<Kind>(2); !isOneOf(kind, Kind::Refund, Kind::Dispute))
                erasure.marks.push_back(
                    markOf(erasure.records.emplace_back(RecordKey{row.text(0), row.get<Provider>(1), kind}).id));
        });
    }
    return erasure;
}

} // namespace paydesk
