#include "core/outbox/dispatches.h"

#include "core/model/lang.h"
#include "core/outbox/messages.h"

#include <algorithm>

namespace paydesk {
namespace {

using enum FieldType;

constexpr std::string_view withCustomer =
    " LEFT JOIN records r ON r.num = o.owner"
    " LEFT JOIN records c ON c.id = r.customer AND c.provider = r.provider AND c.kind = 'customer'";

Listing dispatchListing(Listing listing, std::string_view state, std::initializer_list<SelectedColumn> own) {
    std::vector<SelectedColumn> columns{
        {{"id", Lang::tr("Message"), Count}, "o.id"},
        {{"created_at", Lang::tr("Created"), Time, true}, "o.created_at"},
        {{"state", Lang::tr("State"), FieldType::Status, true}, state},
        {{"type", Lang::tr("Type"), Text, true}, "o.type"},
        {{"customer", Lang::tr("Customer"), Text, true},
         "COALESCE(r.customer_name, c.customer_name, r.customer_email, c.customer_email, r.customer)"},
        {{"record", Lang::tr("Record"), Id, true}, "o.record_id"},
    };
    columns.insert(columns.end(), own);
    columns.push_back({{"error", Lang::tr("Last error"), Text, true}, "p.last_error"});
    listing.sql.from += withCustomer;
    listing.sql.provider = "o.provider";
    return withMessageIds(withSelectedColumns(std::move(listing), columns, "o.record_id, o.provider, o.kind"));
}

} // namespace

std::map<std::int64_t, std::vector<Dispatch>> dispatchesOf(Connection& database,
                                                           const std::vector<std::int64_t>& messages) {
    std::map<std::int64_t, std::vector<Dispatch>> found;
    if (messages.empty())
        return found;
    database.select("SELECT message, consumer, sent_at, skipped FROM sent WHERE message IN (?*)", {messages},
                    [&](const SqlRow& row) {
                        found[row.integer(0)].push_back(
                            row.get<bool>(3) ? Dispatch{row.text(1), DispatchState::Skipped}
                                             : Dispatch{row.text(1), DispatchState::Delivered, row.instant(2)});
                    });
    database.select(
        "SELECT p.message, p.consumer, p.state, p.last_error, p.seq FROM outbox o JOIN pending p ON p.owner = o.owner AND p.message = o.id "
        "WHERE o.id IN (?*)",
        {messages}, [&](const SqlRow& row) {
            found[row.integer(0)].push_back(
                {row.text(1), row.get<DispatchState>(2), std::nullopt, row.maybe<std::string>(3), row.integer(4)});
        });
    for (auto& [message, dispatches] : found)
        std::ranges::stable_sort(dispatches, {}, &Dispatch::consumer);
    return found;
}

Listing queueListing(const std::optional<std::string>& consumer) {
    return dispatchListing(
        {.name = "queue",
         .statuses = {"ready", "retrying", "held", "dead"},
         .sql = {.from = "pending p LEFT JOIN outbox o ON o.id = p.message",
                 .where = consumer ? "p.consumer = ?" : "",
                 .number = "p.seq",
                 .time = "p.created_at",
                 .status = "p.state",
                 .order = "p.seq",
                 .values = consumer ? Values{*consumer} : Values{}}},
        "p.state",
        {{{"consumer", Lang::tr("Consumer"), Text, !consumer}, "p.consumer"},
         {{"number", Lang::tr("Number"), Count, !consumer}, "p.seq"},
         {{"attempts", Lang::tr("Attempts"), Count}, "p.attempts"},
         {{"next_at", Lang::tr("Next try"), Time}, "CASE WHEN p.state = 'retrying' THEN p.next_at END"}});
}

Listing spikeListing(const std::string& consumer, Instant from, Instant to, Duration longestWait) {
    return dispatchListing(
        {.name = "spike",
         .sql =
             {.from = "outbox o LEFT JOIN pending p ON p.owner = o.owner AND p.message = o.id AND p.consumer = ? "
                      "LEFT JOIN sent s ON s.message = o.id AND s.consumer = ?",
              .where =
                  "o.created_at >= ? AND o.created_at <= ? AND (p.seq IS NOT NULL OR (s.sent_at >= ? AND s.sent_at - o.created_at >= ?))",
              .number = "o.id",
              .time = "o.created_at",
              .values = {consumer, consumer, from - longestWait - 10s, to, from, longestWait / 4}}},
        "CASE WHEN p.seq IS NOT NULL THEN p.state WHEN s.skipped = 1 THEN 'skipped' ELSE 'delivered' END",
        {{{"delivered_at", Lang::tr("Delivered"), Time, true}, "s.sent_at"}});
}

} // namespace paydesk
