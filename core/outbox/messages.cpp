#include "core/outbox/messages.h"

#include "core/listing/json_output.h"
#include "core/model/lang.h"
#include "core/outbox/consumers.h"

#include <QByteArrayView>
#include <fmt/format.h>

namespace paydesk {
namespace {

void queueForConsumers(Connection& database, std::span<const NewMessage> messages) {
    Values cells;
    for (const Subscriber& subscriber : loadSubscribers(database)) {
        for (const NewMessage& one : messages) {
            if (subscriber.wants(one.message.type, one.message.record.live != false))
                appendRow(cells, subscriber.name, one.number, one.owner, one.createdAt, "ready");
        }
    }
    enqueue(database, cells);
}

} // namespace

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
                  record.version, owner, record.live != false, json::serialize(toJson(record, createdAt)));
    }
    if (database.insert(outbox, cells) > 0)
        queueForConsumers(database, messages);
}

void enqueue(Connection& database, const Values& cells) {
    using enum SqlType;
    static const Table pending{
        "pending",
        {{"consumer", Text}, {"message", Integer}, {"owner", Integer}, {"created_at", Integer}, {"state", Text}}};
    if (database.insert(pending, cells) > 0)
        database.notify(outboxChannel);
}

std::string messageId(std::int64_t number, Instant createdAt) {
    return fmt::format("msg_{:013x}{:x}", toMicros(createdAt), number);
}

std::optional<std::int64_t> messageNumber(Connection& database, const std::string& id) {
    const std::size_t numberAt = messageId(0, {}).size() - 1;
    const std::int64_t number = QByteArrayView(id.substr(std::min(numberAt, id.size()))).toLongLong(nullptr, 16);
    const auto createdAt = database.scalar<Instant>("SELECT created_at FROM outbox WHERE id = ?", {number});
    return createdAt && messageId(number, *createdAt) == id ? std::optional(number) : std::nullopt;
}

const Listing& outboxListing() {
    using enum FieldType;
    static const Listing listing = withMessageIds(withSelectedColumns(
        {.name = "outbox", .sql = {.from = "outbox", .number = "id", .time = "created_at", .provider = "provider"}},
        {{{"id", Lang::tr("Message"), Count, true}, "id"},
         {{"created_at", Lang::tr("Created"), Time, true}, "created_at"},
         {{"type", Lang::tr("Type"), Text, true}, "type"},
         {{"provider", Lang::tr("Provider"), Word, true}, "provider"},
         {{"record", Lang::tr("Record"), Id, true}, "record_id"},
         {{"version", Lang::tr("Version"), Count, true}, "version"},
         {{"live", Lang::tr("Live"), Flag}, "live"}},
        "record_id, provider, kind"));
    return listing;
}

Listing withMessageIds(Listing listing) {
    listing.columns.front().type = FieldType::Id;
    listing.read = [read = listing.read](const SqlRow& row, Instant now) {
        ListRow result = read(row, now);
        result.values.front() = messageId(row.integer(0), row.instant(1));
        return result;
    };
    return listing;
}

} // namespace paydesk
