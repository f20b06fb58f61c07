#include "core/outbox/messages.h"

#include "core/listing/json_output.h"

#include <fmt/format.h>

namespace paydesk {

void storeMessages(Connection& database, std::span<const NewMessage> messages) {
    using enum SqlType;
    static const Table outbox{"outbox",
                              {{"id", Integer},
                               {"created_at", Integer},
                               {"type", Text},
                               {"record_id", Text},
                               {"provider", Text},
                               {"kind", Text},
                               {"version", Integer},
                               {"owner", Integer},
                               {"live", Integer},
                               {"data", Text}}};
    Values cells;
    for (const auto& [number, owner, createdAt, message] : messages) {
        const Record& record = message.record;
        appendRow(cells, number, createdAt, message.type, record.key.id, record.key.provider, record.key.kind,
                  record.version, owner, record.live == true, json::serialize(toJson(record, createdAt)));
    }
    database.insert(outbox, cells);
}

std::string messageId(std::int64_t number, Instant createdAt) {
    return fmt::format("msg_{:013x}{:x}", toMicros(createdAt), number);
}

const Listing& outboxListing() {
    using enum FieldType;
    static const Listing listing = [] {
        Listing list = withSelectedColumns(
            {.name = "outbox", .sql = {.from = "outbox", .number = "id", .time = "created_at", .provider = "provider"}},
            {{{"id", "Message", Count, true}, "id"},
             {{"created_at", "Created", Time, true}, "created_at"},
             {{"type", "Type", Text, true}, "type"},
             {{"provider", "Provider", Word, true}, "provider"},
             {{"record", "Record", Id, true}, "record_id"},
             {{"version", "Version", Count, true}, "version"},
             {{"live", "Live", Flag}, "live"}},
            "record_id, provider, kind");
        list.columns.front().type = Id;
        list.read = [read = list.read](const SqlRow& row, Instant now) {
            ListRow result = read(row, now);
            result.values.front() = messageId(row.integer(0), row.instant(1));
            return result;
        };
        return list;
    }();
    return listing;
}

} // namespace paydesk
