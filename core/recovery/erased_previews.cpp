#include "core/recovery/erased_previews.h"

#include "core/model/codec.h"
#include "core/recovery/run_store.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

namespace paydesk {
namespace {

constexpr int rowsPerPage = 500;

std::vector<std::int64_t> runsIn(Connection& database, const std::string& table) {
    return database.column("SELECT DISTINCT run FROM " + table);
}

bool namesErased(Connection& database, const Policy& policy, const Record& record) {
    const Parsed parsed{.people = {record.key.id, record.customer.value_or(""), record.account.value_or(""),
                                   record.customerEmail.value_or("")}};
    return findErased(database, policy, std::array{&parsed}).front();
}

void eraseFromItems(Connection& database, const Policy& policy, const std::set<RecordKey>& records, std::int64_t run) {
    for (std::int64_t after = 0;;) {
        auto items = loadItems(database, run, after, rowsPerPage, std::nullopt);
        if (items.empty())
            return;
        after = items.back().number;
        std::erase_if(items, [&](const RunItem& item) {
            return !(item.record && records.contains(*item.record)) &&
                   !speaksOfErased(database, policy, item.provider, item.packed);
        });
        for (RunItem& item : items) {
            removePersonalData(item.changes);
            if (!item.packed.empty())
                item.packed = withoutPersonalData(item.packed, policy);
        }
        rewriteItems(database, run, items);
    }
}

void eraseFromStates(Connection& database, const Policy& policy, const Run& run) {
    for (std::string after;;) {
        const auto rows = database.collect(
            "SELECT resource, state FROM run_states WHERE run = ? AND resource > ? ORDER BY resource LIMIT ?",
            {run.id, after, rowsPerPage}, [](const SqlRow& row) { return std::pair(row.text(0), row.text(1)); });
        if (rows.empty())
            return;
        after = rows.back().first;
        for (const auto& [resource, bytes] : rows) {
            const auto key = keyFromString(resource);
            if (key && namesErased(database, policy, viewOf(*key, decodeAggregate(bytes)).root))
                database.execute("DELETE FROM run_states WHERE run = ? AND resource = ?", {run.id, resource});
            else if (!key && speaksOfErased(database, policy, run.spec.filter.provider, bytes))
                database.execute("UPDATE run_states SET state = ? WHERE run = ? AND resource = ?",
                                 {Blob{withoutPersonalData(bytes, policy)}, run.id, resource});
        }
    }
}

} // namespace

bool speaksOfErased(Connection& database, const Policy& policy, std::optional<Provider> provider,
                    std::string_view packed) {
    if (!policy.hasErasures || packed.empty())
        return false;
    const Parsed parsed = parseStored(provider.value_or(Provider::Stripe), packed);
    return findErased(database, policy, std::array{&parsed}).front();
}

void eraseFromRuns(Connection& database, const Erasure& erasure) {
    const Policy policy = readPolicy(database);
    const std::set records(erasure.records.begin(), erasure.records.end());
    for (const std::int64_t run : runsIn(database, "run_items"))
        eraseFromItems(database, policy, records, run);
    for (const std::int64_t id : runsIn(database, "run_states")) {
        if (const auto run = loadRun(database, id))
            eraseFromStates(database, policy, *run);
    }
}

} // namespace paydesk
