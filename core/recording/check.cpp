#include "core/recording/check.h"

#include "core/listing/json_output.h"
#include "core/recording/rebuild.h"
#include "core/recording/record_rows.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

using Report = std::function<void(const Violation&)>;

constexpr int recordsPerPage = 500;

struct StoredRoot {
    Record record;
    std::int64_t number = 0;
    std::optional<std::string> state;
};

void compare(const Record& stored, const Record& expected, std::string_view authority, const Report& report) {
    if (stored == expected)
        return;
    std::vector<std::string> differences;
    for (const Field& field : fieldsOf(stored.key.kind)) {
        const FieldValue is = field.read(stored, {});
        const FieldValue shouldBe = field.read(expected, {});
        if (is != shouldBe)
            differences.push_back(fmt::format("{} is {}, not {}", field.column.name, json::serialize(toJson(is)),
                                              json::serialize(toJson(shouldBe))));
    }
    report({toString(stored.key), fmt::format("differs from {}: {}", authority, fmt::join(differences, "; "))});
}

void checkRoot(const StoredRoot& stored, Aggregate rebuilt, const std::map<RecordKey, Record>& claims,
               const Report& report) {
    const RecordKey& key = stored.record.key;
    const Aggregate state = stored.state ? decodeAggregate(*stored.state) : Aggregate{};
    rebuilt.memory = state.memory;
    const View expected = viewOf(key, rebuilt);
    compare(stored.record, expected.root, "its journal", report);
    if (stored.record == expected.root)
        compare(stored.record, viewOf(key, state).root, "its stored state", report);
    for (const Record& claim : expected.claims) {
        const auto found = claims.find(claim.key);
        if (found == claims.end())
            report({toString(claim.key), "is in the journal, but has no record"});
        else if (found->second.parent == key.id)
            compare(found->second, claim, "its journal", report);
    }
    for (const auto& [claimKey, claim] : claims) {
        if (claim.status && ownerOf(claim) == key &&
            std::ranges::find(expected.claims, claimKey, &Record::key) == expected.claims.end())
            report({toString(claimKey), "has a record, but is not in its payment's journal"});
    }
}

/// The refunds and disputes that name one of the payments, or that one of them names.
std::map<RecordKey, Record> claimsOf(Connection& database, std::span<const RecordRow> roots,
                                     std::span<const Aggregate> rebuilt) {
    std::vector<std::string> parents;
    std::vector<std::string> named;
    for (std::size_t index = 0; index < roots.size(); ++index) {
        if (const auto* payment = std::get_if<PaymentState>(&rebuilt[index].state)) {
            parents.push_back(roots[index].key.id);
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

void checkPage(Connection& database, std::span<const StoredRoot> page, const Report& report) {
    std::vector<RecordRow> rows;
    for (const StoredRoot& root : page)
        rows.push_back({root.record.key, root.number});
    try {
        auto rebuilt = rebuildFromJournal(database, rows);
        const auto claims = claimsOf(database, rows, rebuilt);
        std::vector<Violation> found;
        for (std::size_t index = 0; index < page.size(); ++index)
            checkRoot(page[index], std::move(rebuilt[index]), claims,
                      [&](const Violation& violation) { found.push_back(violation); });
        std::ranges::for_each(found, report);
    } catch (const DatabaseError&) {
        throw;
    } catch (const std::exception& error) {
        if (page.size() == 1) {
            report({toString(page.front().record.key), error.what()});
            return;
        }
        checkPage(database, page.first(page.size() / 2), report);
        checkPage(database, page.subspan(page.size() / 2), report);
    }
}

std::int64_t checkRecords(Connection& database, const Report& report) {
    const auto own = static_cast<int>(recordColumns().size());
    std::int64_t listed = 0;
    for (std::int64_t after = 0;;) {
        auto page = database.collect(
            fmt::format("SELECT {}, r.num, r.state FROM records r WHERE r.num > ? ORDER BY r.num LIMIT ?",
                        recordSelect()),
            {after, recordsPerPage}, [&](const SqlRow& row) {
                return StoredRoot{readRecord(row), row.integer(own), row.maybe<std::string>(own + 1)};
            });
        if (page.empty())
            return listed;
        after = page.back().number;
        listed += std::ranges::count_if(page, [](const StoredRoot& root) { return root.record.status.has_value(); });
        std::erase_if(
            page, [](const StoredRoot& root) { return isOneOf(root.record.key.kind, Kind::Refund, Kind::Dispute); });
        checkPage(database, page, report);
    }
}

struct Invariant {
    std::string_view subject;
    std::string_view problem;
    std::string_view offenders;
};

constexpr std::array invariants{
    Invariant{"message number", "announces a capture that another message announces too",
              "SELECT MIN(id) FROM outbox WHERE type = 'payment.captured' GROUP BY owner HAVING COUNT(*) > 1"},
    Invariant{"message number", "is queued, but not in the outbox",
              "SELECT p.message FROM pending p LEFT JOIN outbox o ON o.id = p.message WHERE o.id IS NULL"},
    Invariant{
        "delivery", "is in a timeline, but not in the journal",
        "SELECT t.delivery FROM timeline t LEFT JOIN deliveries d ON d.id = t.delivery WHERE t.delivery IS NOT NULL AND d.id IS NULL"},
    Invariant{"delivery", "is in the inbox, but not in the journal",
              "SELECT i.delivery FROM inbox i LEFT JOIN deliveries d ON d.id = i.delivery WHERE d.id IS NULL"},
    Invariant{"delivery", "has lost its payload",
              "SELECT id FROM deliveries WHERE payload IS NULL AND verdict NOT IN ('duplicate', 'rejected')"},
    Invariant{
        "delivery", "is waiting, but in no queue",
        "SELECT d.id FROM deliveries d LEFT JOIN deferred q ON q.delivery = d.id WHERE d.verdict = 'waiting' AND q.delivery IS NULL"},
    Invariant{
        "delivery", "was applied to a record that does not exist",
        "SELECT d.id FROM deliveries d LEFT JOIN records r ON r.id = d.record_id AND r.provider = d.provider AND r.kind = d.record_kind "
        "WHERE d.verdict = 'applied' AND r.num IS NULL"},
    Invariant{"record number", "has a version that its timeline does not explain",
              "SELECT r.num FROM records r WHERE r.kind NOT IN ('refund', 'dispute') AND r.version <> "
              "(SELECT COUNT(*) FROM timeline t WHERE t.owner = r.num AND t.verdict = 'applied')"},
};

} // namespace

CheckResult checkDatabase(Connection& database, const Report& onViolation) {
    CheckResult result;
    const Report report = [&](const Violation& violation) {
        ++result.violations;
        onViolation(violation);
    };
    database.snapshot([&] {
        if (!database.address().isShared()) {
            database.select("PRAGMA integrity_check", {}, [&](const SqlRow& row) {
                if (row.bytes(0) != "ok")
                    report({"file", row.text(0)});
            });
        }
        for (const Invariant& invariant : invariants) {
            database.select(invariant.offenders, {}, [&](const SqlRow& row) {
                report({fmt::format("{} {}", invariant.subject, row.integer(0)), std::string(invariant.problem)});
            });
        }
        result.records = checkRecords(database, report);
    });
    return result;
}

} // namespace paydesk
