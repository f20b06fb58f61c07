#pragma once

#include "core/database/connection.h"
#include "core/recording/detail.h"

#include <fmt/format.h>

// How records and timeline entries are laid out in their tables.
namespace paydesk {

/// The key, then every other member of `Record`.
const std::vector<SqlColumn>& recordColumns();
inline constexpr std::size_t keyColumnCount = 3;

/// `recordColumns` of the table called `r`, for `readRecord`.
const std::string& recordSelect();
Record readRecord(const SqlRow& row);

/// As `recordSelect`, over `shownRecordFrom`. A name or address that the record lacks comes from its customer.
const std::string& shownRecordSelect();
inline constexpr std::string_view shownRecordFrom =
    "records r LEFT JOIN records c ON c.id = r.customer AND c.provider = r.provider AND c.kind = 'customer'";

/// The condition for one record of the table called `r`, and its values.
inline constexpr std::string_view isRecord = "r.id = ? AND r.provider = ? AND r.kind = ?";
inline Values valuesOf(const RecordKey& key) {
    return {key.id, key.provider, key.kind};
}
/// One column of a record's row. `suffix` may lock it.
template <class Type = std::int64_t>
std::optional<Type> columnOf(Connection& database, const RecordKey& key, std::string_view column,
                             std::string_view suffix = {}) {
    return database.scalar<Type>(fmt::format("SELECT r.{} FROM records r WHERE {} {}", column, isRecord, suffix),
                                 valuesOf(key));
}
inline std::optional<std::int64_t> numberOf(Connection& database, const RecordKey& key) {
    return columnOf(database, key, "num");
}

/// The cells of `recordColumns` after the key.
void appendRecordFields(Values& cells, const Record& record);

/// Stored by `codec`.
struct EntryDetail {
    std::string reason;
    std::optional<std::string> actor;
    std::vector<FieldChange> changes;
    std::vector<MessageInfo> messages;
};

std::string encodeDetail(const EntryDetail& detail);
EntryDetail decodeDetail(std::string_view bytes);

} // namespace paydesk
