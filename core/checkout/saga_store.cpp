#include "core/checkout/saga_store.h"

#include "core/base/errors.h"
#include "core/listing/optional_field.h"
#include "core/model/codec.h"
#include "core/model/lang.h"
#include "core/providers/personal_data.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

using enum SqlType;

std::vector<Saga> selectSagas(Connection& database, std::string_view condition, const Values& values) {
    return database.collect(fmt::format("SELECT state FROM sagas WHERE {}", condition), values,
                            [](const SqlRow& row) { return codec::decode<Saga>(row.bytes(0)); });
}

std::optional<Saga> onlyOne(std::vector<Saga> sagas) {
    return sagas.empty() ? std::nullopt : std::optional(std::move(sagas.front()));
}

const Table& sagaTable() {
    static const Table table{"sagas",
                             {{"name", Text},
                              {"kind", Text},
                              {"created_at", Integer},
                              {"status", Text},
                              {"payment", Text},
                              {"due_at", Integer},
                              {"seen_version", Integer},
                              {"state", Bytes}}};
    return table;
}

Values cellsOf(const Saga& saga) {
    return {saga.id,      saga.kind,  saga.createdAt,   saga.status,
            saga.payment, saga.dueAt, saga.seenVersion, Blob{codec::encode(saga)}};
}

ListRow readRow(const SqlRow& row, Instant /*now*/) {
    const auto saga = codec::decode<Saga>(row.bytes(0));

    return {.values = {saga.id, saga.createdAt, std::string(nameOf(saga.kind)), std::string(nameOf(saga.status)),
                       saga.hasEnded() ? FieldValue() : std::string(nameOf(saga.step)), saga.amount,
                       std::string(saga.amount.currency.code()), fieldOf(saga.order), fieldOf(saga.payment), saga.note,
                       fieldOf(saga.dueAt), saga.actor},
            .record = saga.payment ? std::optional(saga.paymentKey()) : std::nullopt};
}

} // namespace

bool insertSaga(Connection& database, const Saga& saga) {
    return database.insert(sagaTable(), cellsOf(saga), OnDuplicate::Skip) == 1;
}

void saveSaga(Connection& database, const Saga& saga) {
    database.update(sagaTable(), 1, cellsOf(saga));
}

std::optional<Saga> loadSaga(Connection& database, const std::string& id) {
    return onlyOne(selectSagas(database, "name = ?", {id}));
}

std::optional<Saga> loadSaga(Connection& database, std::int64_t number) {
    return onlyOne(selectSagas(database, "id = ?", {number}));
}

std::vector<Saga> sagasOfPayment(Connection& database, const std::string& payment) {
    return selectSagas(database, "payment = ?", {payment});
}

std::string retrySagas(Connection& database, const std::string& which, const std::string& actor) {
    auto stuck = selectSagas(database, "status = 'stuck' AND (name = ? OR ? = 'all') {lock}", {which, which});
    if (stuck.empty())
        throw InputError(which == "all" ? Lang::tr("no checkout or refund is stuck")
                                        : Lang::tr("there is no stuck checkout or refund with that id"));
    const Instant now = database.now();
    for (Saga& saga : stuck) {
        saga.status = SagaStatus::Running;
        saga.failures = 0;
        saga.dueAt = now;
        saga.note = Lang::tr("It waits for a worker.");
        saga.log.push_back({now, saga.step, Lang::tr("{} had it tried again.", actor)});
        saveSaga(database, saga);
    }
    return stuck.size() == 1 ? stuck.front().id : Lang::tr("All {}", stuck.size());
}

void eraseFromSagas(Connection& database, const std::vector<std::string>& payments) {
    for (Saga& saga : selectSagas(database, "payment IN (?*) {lock}", {payments})) {
        if (saga.order && holdsEmailAddress(*saga.order)) {
            saga.order.reset();
            saveSaga(database, saga);
        }
    }
}

const Listing& sagaListing() {
    using enum FieldType;
    constexpr auto statuses = namesOf(SagaStatus{});
    static const Listing listing{.name = "checkouts",
                                 .columns = {{"id", Lang::tr("Id"), Id, true},
                                             {"created_at", Lang::tr("Begun"), Time, true},
                                             {"kind", Lang::tr("Kind"), Word, true},
                                             {"status", Lang::tr("Status"), FieldType::Status, true},
                                             {"step", Lang::tr("Step"), Word, true},
                                             {"amount", Lang::tr("Amount"), Amount, true},
                                             {"currency", Lang::tr("Currency"), FieldType::Text},
                                             {"order", Lang::tr("Order"), Id},
                                             {"payment", Lang::tr("Payment"), Id},
                                             {"note", Lang::tr("Note"), FieldType::Text, true},
                                             {"due_at", Lang::tr("Next look"), Time},
                                             {"actor", Lang::tr("Begun by"), FieldType::Text}},
                                 .statuses = {statuses.begin(), statuses.end()},
                                 .sql = {.select = "state",
                                         .from = "sagas",
                                         .number = "id",
                                         .time = "created_at",
                                         .status = "status",
                                         .indexes = {{"sagas", "sagas_by_time", "sagas_by_status"}}},
                                 .read = readRow};
    return listing;
}

} // namespace paydesk
