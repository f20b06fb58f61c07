#pragma once

#include "core/database/connection.h"
#include "core/recording/detail.h"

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
