#include "core/recording/lists.h"

#include "core/model/lang.h"
#include "core/recording/record_rows.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

Listing makeRecordListing(Kind kind, std::string_view name) {
    Listing listing{
        .name = name,
        .sql = {.select = shownRecordSelect(),
                .from = std::string(shownRecordFrom),
                .where = fmt::format("r.kind = '{}'", nameOf(kind)),
                .number = "r.num",
                .time = "r.sort_time",
                .status = "r.status",
                .provider = "r.provider",
                .amount = "r.sort_amount",
                .archived = "r.archived",
                .listed = "COALESCE(r.status, '') <> ''",
                .indexes = recordIndexes()},
        .read =
            [kind](const SqlRow& row, Instant now) {
                const Record record = readRecord(row);
                ListRow result{.record = record.key};
                result.values.reserve(fieldsOf(kind).size());
                for (const Field& field : fieldsOf(kind))
                    result.values.push_back(field.read(record, now));
                return result;
            },
    };
    for (const Field& field : fieldsOf(kind))
        listing.columns.push_back(field.column);
    for (const Status status : statusesOf(kind))
        listing.statuses.push_back(nameOf(status));
    return listing;
}

} // namespace

Listing::Indexes recordIndexes() {
    return {"records r", "records_by_time", "records_by_status", "records_by_amount"};
}

const Listing& recordListing(Kind kind) {
    static const std::array listings{
        makeRecordListing(Kind::Payment, "payments"), makeRecordListing(Kind::Subscription, "subscriptions"),
        makeRecordListing(Kind::Refund, "refunds"), makeRecordListing(Kind::Dispute, "disputes")};
    return listings.at(static_cast<std::size_t>(kind));
}

Listing keyListing(Kind kind, bool withUnlisted) {
    Listing listing = makeRecordListing(kind, "records");
    listing.sql.select.clear();
    listing.sql.from = "records r";
    listing.columns.clear();
    if (withUnlisted)
        listing.sql.listed.clear();
    return withSelectedColumns(std::move(listing), {{{"number", Lang::tr("Number"), FieldType::Count}, "r.num"}},
                               "r.id, r.provider, r.kind");
}

const Listing& deliveryListing() {
    using enum FieldType;
    constexpr auto verdicts = namesOf(Verdict{});
    static const Listing listing = withSelectedColumns(
        {.name = "deliveries",
         .statuses = {verdicts.begin(), verdicts.end()},
         .sql = {.from = "deliveries",
                 .number = "id",
                 .time = "received_at",
                 .status = "verdict",
                 .provider = "provider",
                 .matchable = {{"type", "type"}, {"api_version", "api_version"}, {"parser_version", "parser"}},
                 .indexes = {{"deliveries", "deliveries_by_time", "deliveries_by_verdict"}}}},
        {{{"id", Lang::tr("Id"), Count}, "id"},
         {{"received_at", Lang::tr("Arrived"), Time, true}, "received_at"},
         {{"provider", Lang::tr("Provider"), Word, true}, "provider"},
         {{"verdict", Lang::tr("Verdict"), FieldType::Status, true}, "verdict"},
         {{"type", Lang::tr("Type"), Text, true}, "type"},
         {{"record", Lang::tr("Record"), Id, true}, "record_id"},
         {{"event_id", Lang::tr("Event"), Id}, "event_id"},
         {{"source", Lang::tr("Source"), Word}, "source"},
         {{"occurred_at", Lang::tr("Happened"), Time}, "occurred_at"},
         {{"api_version", Lang::tr("API version"), Text}, "api_version"},
         {{"parser_version", Lang::tr("Parser"), Count}, "parser"},
         {{"reason", Lang::tr("Reason"), Sentence}, "reason"}},
        "record_id, provider, record_kind");
    return listing;
}

} // namespace paydesk
