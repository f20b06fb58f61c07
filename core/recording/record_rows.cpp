#include "core/recording/record_rows.h"

#include "core/model/codec.h"

#include <fmt/format.h>

namespace paydesk {
namespace {

template <class Member> struct Stored {
    std::string_view column;
    Member Record::* member;
};

template <class Member> Stored(const char*, Member Record::*) -> Stored<Member>;

constexpr std::tuple storedMembers{
    Stored{"version", &Record::version},
    Stored{"archived", &Record::archived},
    Stored{"status", &Record::status},
    Stored{"amount", &Record::amount},
    Stored{"currency", &Record::currency},
    Stored{"live", &Record::live},
    Stored{"created_at", &Record::createdAt},
    Stored{"last_event_at", &Record::lastEventAt},
    Stored{"customer", &Record::customer},
    Stored{"customer_name", &Record::customerName},
    Stored{"customer_email", &Record::customerEmail},
    Stored{"parent", &Record::parent},
    Stored{"name", &Record::name},
    Stored{"reason", &Record::reason},
    Stored{"amount_captured", &Record::amountCaptured},
    Stored{"amount_refunded", &Record::amountRefunded},
    Stored{"amount_disputed", &Record::amountDisputed},
    Stored{"order_ref", &Record::order},
    Stored{"invoice", &Record::invoice},
    Stored{"method", &Record::method},
    Stored{"renews", &Record::renews},
    Stored{"trial_ends_at", &Record::trialEndsAt},
    Stored{"due_at", &Record::dueAt},
    Stored{"access_until", &Record::accessUntil},
    Stored{"settled_at", &Record::settledAt},
    Stored{"acknowledge_by", &Record::acknowledgeBy},
    Stored{"doubt", &Record::doubt},
    Stored{"items", &Record::items},
    Stored{"account", &Record::account},
};

static_assert(std::tuple_size_v<decltype(storedMembers)> + 1 == boost::pfr::tuple_size_v<Record>,
              "a member has no column");

template <class Visit> void forEachStored(const Visit& visit) {
    std::apply([&](const auto&... stored) { (visit(stored), ...); }, storedMembers);
}

template <class Member> constexpr SqlType sqlTypeOf() {
    if constexpr (codec::isA<Member, std::optional>)
        return sqlTypeOf<typename Member::value_type>();
    else if constexpr (std::is_same_v<Member, Items>)
        return SqlType::Bytes;
    else
        return std::is_integral_v<Member> || std::is_same_v<Member, Instant> ? SqlType::Integer : SqlType::Text;
}

std::string selectList(bool withCustomer) {
    std::string sql;
    for (const SqlColumn& column : recordColumns()) {
        const bool inherited = withCustomer && isOneOf(column.name, "customer_name", "customer_email");
        sql.append(sql.empty() ? "" : ", ")
            .append(fmt::format(fmt::runtime(inherited ? "COALESCE(r.{0}, c.{0})" : "r.{0}"), column.name));
    }
    return sql;
}

} // namespace

const std::vector<SqlColumn>& recordColumns() {
    static const std::vector<SqlColumn> columns = [] {
        std::vector<SqlColumn> all{{"id", SqlType::Text}, {"provider", SqlType::Text}, {"kind", SqlType::Text}};
        forEachStored(
            [&]<class Member>(const Stored<Member>& stored) { all.push_back({stored.column, sqlTypeOf<Member>()}); });
        return all;
    }();
    return columns;
}

const std::string& recordSelect() {
    static const std::string sql = selectList(false);
    return sql;
}

const std::string& shownRecordSelect() {
    static const std::string sql = selectList(true);
    return sql;
}

Record readRecord(const SqlRow& row) {
    Record record{.key = {row.text(0), row.get<Provider>(1), row.get<Kind>(2)}};
    int column = keyColumnCount;
    forEachStored([&]<class Member>(const Stored<Member>& stored) {
        if constexpr (codec::isA<Member, std::optional>)
            record.*stored.member = row.maybe<typename Member::value_type>(column);
        else if constexpr (std::is_same_v<Member, Items>)
            record.*stored.member = row.isNull(column) ? Items{} : codec::decode<Items>(row.bytes(column));
        else
            record.*stored.member = row.get<Member>(column);
        ++column;
    });
    return record;
}

void appendRecordFields(Values& cells, const Record& record) {
    forEachStored([&]<class Member>(const Stored<Member>& stored) {
        if constexpr (std::is_same_v<Member, Items>)
            cells.push_back(record.items.empty() ? Value() : Blob{codec::encode(record.items)});
        else
            cells.emplace_back(record.*stored.member);
    });
}

std::string encodeDetail(const EntryDetail& detail) {
    return codec::encode(detail);
}

EntryDetail decodeDetail(std::string_view bytes) {
    return codec::decode<EntryDetail>(bytes);
}

} // namespace paydesk
