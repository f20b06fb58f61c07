#include "core/recording/check.h"

#include "core/listing/json_output.h"
#include "core/model/lang.h"
#include "core/recording/rebuild.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

using Report = std::function<void(const Violation&)>;

constexpr int recordsPerPage = 500;

void compare(const Record& stored, const Record& expected, const Report& report) {
    if (stored == expected)
        return;
    std::vector<std::string> differences;
    for (const Field& field : fieldsOf(stored.key.kind)) {
        const FieldValue is = field.read(stored, {});
        const FieldValue shouldBe = field.read(expected, {});
        if (is != shouldBe)
            differences.push_back(Lang::tr("{} is {}, not {}", field.column.name, json::serialize(toJson(is)),
                                           json::serialize(toJson(shouldBe))));
    }
    report({toString(stored.key), Lang::tr("differs from its journal: {}", fmt::join(differences, "; "))});
}

void explain(const Rebuilding& plan, const Report& report) {
    const std::string subject = toString(plan.stored.root.key);
    if (!plan.failure.empty())
        report({subject, plan.failure});
    if (!plan.decision)
        return;
    compare(plan.stored.root, plan.rebuilt.root, report);
    if (plan.stored.root == plan.rebuilt.root && !plan.stateProblem.empty())
        report({subject, plan.stateProblem});
    for (const Record& claim : plan.rebuilt.claims) {
        if (const auto found = std::ranges::find(plan.stored.claims, claim.key, &Record::key);
            found != plan.stored.claims.end())
            compare(*found, claim, report);
        else if (claim.status)
            report({toString(claim.key), Lang::tr("is in the journal, but has no record")});
    }
    for (const Record& claim : plan.stored.claims) {
        if (claim.status &&
            std::ranges::find(plan.rebuilt.claims, claim.key, &Record::key) == plan.rebuilt.claims.end())
            report({toString(claim.key), Lang::tr("has a record, but is not in its payment's journal")});
    }
}

std::int64_t checkRecords(Connection& database, const Report& report) {
    std::int64_t listed = 0;
    for (std::int64_t after = 0;;) {
        const auto keys =
            database.collect("SELECT id, provider, kind, num, status FROM records WHERE num > ? ORDER BY num LIMIT ?",
                             {after, recordsPerPage}, [&](const SqlRow& row) {
                                 after = row.integer(3);
                                 listed += row.isNull(4) ? 0 : 1;
                                 return RecordKey{row.text(0), row.get<Provider>(1), row.get<Kind>(2)};
                             });
        if (keys.empty())
            return listed;
        for (const Rebuilding& plan : planRebuilds(database, keys, false))
            explain(plan, report);
    }
}

struct Invariant {
    std::string subject;
    std::string problem;
    std::string_view offenders;
};

std::vector<Invariant> invariants() {
    return {
        Invariant{Lang::tr("message number"), Lang::tr("announces a capture that another message announces too"),
                  "SELECT MIN(id) FROM outbox WHERE type = 'payment.captured' GROUP BY owner HAVING COUNT(*) > 1"},
        Invariant{Lang::tr("message number"), Lang::tr("is queued, but not in the outbox"),
                  "SELECT p.message FROM pending p LEFT JOIN outbox o ON o.id = p.message WHERE o.id IS NULL"},
        Invariant{
            Lang::tr("delivery"), Lang::tr("is in a timeline, but not in the journal"),
            "SELECT t.delivery FROM timeline t LEFT JOIN deliveries d ON d.id = t.delivery WHERE t.delivery IS NOT NULL AND d.id IS NULL"},
        Invariant{Lang::tr("delivery"), Lang::tr("is in the inbox, but not in the journal"),
                  "SELECT i.delivery FROM inbox i LEFT JOIN deliveries d ON d.id = i.delivery WHERE d.id IS NULL"},
        Invariant{Lang::tr("delivery"), Lang::tr("has lost its payload"),
                  "SELECT id FROM deliveries WHERE payload IS NULL AND verdict NOT IN ('duplicate', 'rejected')"},
        Invariant{
            Lang::tr("delivery"), Lang::tr("is waiting, but in no queue"),
            "SELECT d.id FROM deliveries d LEFT JOIN deferred q ON q.delivery = d.id WHERE d.verdict = 'waiting' AND q.delivery IS NULL"},
        Invariant{
            Lang::tr("delivery"), Lang::tr("was applied to a record that does not exist"),
            "SELECT d.id FROM deliveries d LEFT JOIN records r ON r.id = d.record_id AND r.provider = d.provider AND r.kind = d.record_kind "
            "WHERE d.verdict = 'applied' AND r.num IS NULL"},
        Invariant{Lang::tr("record number"), Lang::tr("has a version that its timeline does not explain"),
                  "SELECT r.num FROM records r WHERE r.kind NOT IN ('refund', 'dispute') AND r.version <> "
                  "(SELECT COUNT(*) FROM timeline t WHERE t.owner = r.num AND t.verdict = 'applied')"},
    };
}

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
                    report({Lang::tr("file"), row.text(0)});
            });
        }
        for (const Invariant& invariant : invariants()) {
            database.select(invariant.offenders, {}, [&](const SqlRow& row) {
                report({fmt::format("{} {}", invariant.subject, row.integer(0)), invariant.problem});
            });
        }
        result.records = checkRecords(database, report);
    });
    return result;
}

} // namespace paydesk
