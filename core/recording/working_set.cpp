#include "core/recording/working_set.h"

#include "core/model/lang.h"
#include "core/recording/search_terms.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

using enum SqlType;

bool isPlacing(std::string_view column) {
    return isOneOf(column, "customer", "account", "parent", "sort_time", "sort_amount");
}

/// `leading`, then all that is written whenever a record changes.
Table recordTable(std::vector<SqlColumn> leading) {
    leading.insert(leading.end(), recordColumns().begin() + keyColumnCount, recordColumns().end());
    leading.insert(leading.end(),
                   {{"sort_time", Integer}, {"sort_amount", Integer}, {"entries", Integer}, {"state", Bytes}});
    return {"records", std::move(leading)};
}

const Table& newRecords() {
    static const Table table = recordTable({{"num", Integer}, {"id", Text}, {"provider", Text}, {"kind", Text}});
    return table;
}

void appendChanging(Values& cells, const Record& record, Instant firstSeenAt, std::int64_t entries, Value state) {
    appendRecordFields(cells, record);
    const Placement placement = Placement::of(record, firstSeenAt);
    appendRow(cells, placement.sortTime, placement.sortAmount, entries, std::move(state));
}

void appendKey(Values& cells, const RecordKey& key) {
    appendRow(cells, key.id, key.provider, key.kind);
}

/// Updates of stored records, each against the version that was read.
class Changes {
public:
    void add(Values row, bool hasMoved) {
        for (std::size_t index = 0; index < row.size(); ++index) {
            if (hasMoved || !isPlacing(whole().columns[index].name))
                (hasMoved ? moved_ : inPlace_).push_back(std::move(row[index]));
        }
        ++count_;
    }

    void write(Connection& database) const {
        static const Table inPlace = [] {
            Table table = whole();
            std::erase_if(table.columns, [](const SqlColumn& column) { return isPlacing(column.name); });
            return table;
        }();
        if (database.update(whole(), 2, moved_) + database.update(inPlace, 2, inPlace_) != count_)
            throw DatabaseError(Trouble::Contention, Lang::tr("a record's version moved while it was being decided"));
    }

private:
    static const Table& whole() {
        static const Table table = recordTable({{"num", Integer}, {"version", Integer}});
        return table;
    }

    Values moved_;
    Values inPlace_;
    std::int64_t count_ = 0;
};

} // namespace

Placement Placement::of(const Record& record, Instant firstSeenAt) {
    return {record.customer, record.account, record.parent,
            either(record.createdAt, record.lastEventAt).value_or(firstSeenAt),
            record.amount ? FaceValue::of({*record.amount, record.currency.value_or(Currency{})}).thousandths : -1};
}

void WorkingSet::lock(const std::vector<RecordKey>& keys) {
    read(keys);
    std::vector<RecordKey> payments;
    for (const auto& [key, root] : roots_) {
        if (const auto* invoice = std::get_if<InvoiceState>(&root.aggregate.state)) {
            for (const std::string& payment : invoice->payments)
                payments.push_back({payment, key.provider, Kind::Payment});
        }
    }
    read(payments);
}

void WorkingSet::read(const std::vector<RecordKey>& keys, bool withState) {
    std::vector<std::string> ids;
    for (const RecordKey& key : keys) {
        if (roots_.try_emplace(key).second)
            ids.push_back(key.id);
    }
    if (ids.empty())
        return;
    // Every writer locks in the order of the index, so that they queue up and do not deadlock.
    database_.select(
        "SELECT id, provider, kind, num, version, entries, sort_time, state, customer, account, parent, sort_amount "
        "FROM records WHERE id IN (?*) "
        "ORDER BY id, provider, kind {lock}",
        {std::move(ids)}, [&](const SqlRow& row) {
            const auto wanted = roots_.find({row.text(0), row.get<Provider>(1), row.get<Kind>(2)});
            if (wanted == roots_.end())
                return;
            Root& root = wanted->second;
            root = {.number = row.integer(3),
                    .storedVersion = row.integer(4),
                    .entries = row.integer(5),
                    .firstSeenAt = row.instant(6),
                    .aggregate = row.isNull(7) || !withState ? Aggregate{} : decodeAggregate(row.bytes(7))};
            root.storedPlacement = {row.maybe<std::string>(8), row.maybe<std::string>(9), row.maybe<std::string>(10),
                                    root.firstSeenAt, row.integer(11)};
            root.unshownTerms = withState ? std::optional(countUnshownTerms(root.aggregate)) : std::nullopt;
        });
}

std::vector<RecordKey> WorkingSet::keys() const {
    std::vector<RecordKey> all;
    all.reserve(roots_.size());
    for (const auto& [key, root] : roots_)
        all.push_back(key);
    return all;
}

std::optional<std::string> WorkingSet::lastWriterOf(const RecordKey& key) {
    std::optional<std::string> writer;
    database_.select("SELECT d.source, d.type, t.detail FROM timeline t LEFT JOIN deliveries d ON d.id = t.delivery "
                     "WHERE t.owner = ? AND t.verdict = 'applied' ORDER BY t.entry DESC LIMIT 1",
                     {roots_.at(key).number.value_or(0)}, [&](const SqlRow& row) {
                         writer = row.isNull(0) ? decodeDetail(row.bytes(2)).actor
                                                : fmt::format("{} {}", row.bytes(0), row.bytes(1));
                     });
    return writer;
}

WorkingSet::Root& WorkingSet::touch(const RecordKey& key, Instant at) {
    Root& root = roots_.at(key);
    if (!root.number) {
        root.number = numbers_.next(database_);
        root.firstSeenAt = at;
    }
    root.isTouched = true;
    return root;
}

void WorkingSet::addEntry(Root& root, Verdict verdict, EntryDetail detail, const EntryOrigin& origin) {
    if (!origin.remark.empty())
        detail.reason = origin.remark + (detail.reason.empty() ? "" : " — ") + detail.reason;
    appendRow(timeline_, root.number, ++root.entries, origin.delivery, origin.at, verdict,
              root.aggregate.memory.version, Blob{encodeDetail(detail)});
}

void WorkingSet::accept(const RecordKey& key, Decision decision, const EntryOrigin& origin) {
    Root& root = touch(key, origin.at);
    root.aggregate = std::move(decision.aggregate);
    root.view = std::move(decision.view);
    root.claimsToWrite.insert(decision.claimsToWrite.begin(), decision.claimsToWrite.end());
    for (const FieldChange& change : decision.changes) {
        if (const auto old = termsBefore(change)) {
            root.unshownTerms.reset();
            root.oldTerms.insert(root.oldTerms.end(), old->begin(), old->end());
        }
    }
    EntryDetail detail{std::move(decision.reason), origin.actor, std::move(decision.changes), {}};
    for (Message& message : decision.messages) {
        const std::int64_t number = numbers_.next(database_);
        detail.messages.push_back({number, message.type});
        messages_.push_back({number, root.number.value(), origin.at, std::move(message)});
    }
    addEntry(root, decision.verdict, std::move(detail), origin);
}

void WorkingSet::note(const RecordKey& key, Verdict verdict, std::string reason, const EntryOrigin& origin) {
    addEntry(touch(key, origin.at), verdict, {.reason = std::move(reason), .actor = origin.actor}, origin);
}

void WorkingSet::write() {

    static const Table notedRecords{"records", {{"num", Integer}, {"entries", Integer}}};
    static const Table timeline{"timeline",
                                {{"owner", Integer},
                                 {"entry", Integer},
                                 {"delivery", Integer},
                                 {"recorded_at", Integer},
                                 {"verdict", Text},
                                 {"version", Integer},
                                 {"detail", Bytes}}};
    Values inserted;
    Changes changes;
    Values noted;
    for (const auto& [key, root] : roots_) {
        if (!root.isTouched)
            continue;
        if (!root.storedVersion) {
            inserted.emplace_back(root.number);
            appendKey(inserted, key);
            appendChanging(inserted, root.view ? root.view->root : Record{}, root.firstSeenAt, root.entries,
                           root.view ? Blob{encodeAggregate(root.aggregate)} : Value());
        } else if (root.view) {
            Values row{root.number, root.storedVersion};
            appendChanging(row, root.view->root, root.firstSeenAt, root.entries, Blob{encodeAggregate(root.aggregate)});
            changes.add(std::move(row), Placement::of(root.view->root, root.firstSeenAt) != root.storedPlacement);
        } else {
            appendRow(noted, root.number, root.entries);
        }
    }
    database_.insert(newRecords(), inserted);
    changes.write(database_);
    database_.update(notedRecords, 1, noted);
    writeClaims();
    writeTerms();
    database_.insert(timeline, timeline_);
    storeMessages(database_, messages_);
}

void WorkingSet::writeClaims() {
    static const Table changedClaims = recordTable({{"id", Text}, {"provider", Text}, {"kind", Text}});
    Values inserted;
    Values changed;
    for (const auto& [key, root] : roots_) {
        if (!root.view)
            continue;
        for (const Record& claim : root.view->claims) {
            if (!root.claimsToWrite.contains(claim.key))
                continue;
            // It may be new, or another payment may have named it first: it is inserted if it can be, and then written.
            inserted.emplace_back(numbers_.next(database_));
            appendKey(inserted, claim.key);
            appendChanging(inserted, claim, root.firstSeenAt, 0, {});
            appendKey(changed, claim.key);
            appendChanging(changed, claim, root.firstSeenAt, 0, {});
        }
    }
    database_.insert(newRecords(), inserted, OnDuplicate::Skip);
    database_.update(changedClaims, keyColumnCount, changed);
}

void WorkingSet::writeTerms() {
    static const Table table{"terms", {{"term", Text}, {"owner", Integer}}};
    Values cells;
    for (auto& [key, root] : roots_) {
        if (!root.view || root.unshownTerms == countUnshownTerms(root.aggregate))
            continue;
        const std::set<std::string> terms = termsOf(root.view->root, root.aggregate);
        for (const std::string& term : terms)
            appendRow(cells, term, root.number);
        std::erase_if(root.oldTerms, [&](const std::string& term) { return terms.contains(term); });
        if (!root.oldTerms.empty())
            database_.execute("DELETE FROM terms WHERE term IN (?*) AND owner = ?", {root.oldTerms, root.number});
    }
    database_.insert(table, cells, OnDuplicate::Skip);
}

void WorkingSet::makeRoom(Connection& database, RowNumbers& numbers, std::vector<RecordKey> keys, Instant now) {
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    database.transactionOnce([&] {
        Values cells;
        for (const RecordKey& key : keys) {
            cells.emplace_back(numbers.next(database));
            appendKey(cells, key);
            appendChanging(cells, {}, now, 0, {});
        }
        database.insert(newRecords(), cells, OnDuplicate::Skip);
    });
}

} // namespace paydesk
