#include "core/support/customers.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/recording/lists.h"
#include "core/recording/record_rows.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace paydesk {
namespace {

constexpr std::size_t mostShown = 500;
constexpr std::string_view withSubscription =
    " LEFT JOIN records s ON s.id = r.parent AND s.provider = r.provider AND s.kind = 'subscription'";
constexpr std::string_view owner = "COALESCE(r.account, s.account, c.account, r.customer, s.customer)";

void sortNewestFirst(std::vector<Record>& records) {
    std::ranges::sort(records, std::greater{},
                      [](const Record& record) { return std::tie(record.createdAt, record.key); });
}

std::vector<Spending> spendingOn(std::span<const Record> records) {
    std::map<std::pair<bool, Currency>, Spending> sums;
    for (const Record& record : records) {
        const auto balance = balanceOf(record);
        if (!balance || balance->captured.minor == 0)
            continue;
        const Money zero{0, balance->net.currency};
        Spending& sum =
            sums.try_emplace({record.live == false, zero.currency}, Spending{record.live != false, zero, zero, zero})
                .first->second;
        sum.captured.minor += balance->captured.minor;
        sum.refunded.minor += balance->refunded.minor;
        sum.disputed.minor += balance->disputed.minor;
    }
    std::vector<Spending> all;
    for (const auto& [key, sum] : sums)
        all.push_back(sum);
    return all;
}

} // namespace

std::optional<std::string> customerOf(Connection& database, const RecordKey& key) {
    if (key.kind == Kind::Customer)
        return columnOf<std::string>(database, key, "account").value_or(key.id);
    const auto claim = isOneOf(key.kind, Kind::Refund, Kind::Dispute) ? findRecord(database, key) : std::nullopt;
    return database.scalar<std::string>(
        fmt::format("SELECT {} FROM {}{} WHERE {}", owner, shownRecordFrom, withSubscription, isRecord),
        valuesOf(claim ? ownerOf(*claim) : key));
}

std::vector<Record> stripeCustomersOf(Connection& database, const std::string& id) {
    auto found = selectRecords(database, "r.account = ?", {id});
    std::ranges::move(selectRecords(database, "r.id = ?", {id}), std::back_inserter(found));
    std::erase_if(found, [](const Record& record) { return record.key.kind != Kind::Customer; });
    return found;
}

std::vector<Record> recordsOfCustomer(Connection& database, const std::string& id, bool withClaims) {
    const std::string wanted = canonicalAccount(id);
    const auto ownerColumn = static_cast<int>(recordColumns().size());
    std::map<RecordKey, Record> found;
    // Each way to a record has an index of its own, so the other conditions are left to the code.
    const auto gather = [&](std::string_view column, std::vector<std::string> values) {
        database.select(fmt::format("SELECT {}, {} FROM {}{} WHERE r.{} IN (?*)", shownRecordSelect(), owner,
                                    shownRecordFrom, withSubscription, column),
                        {std::move(values)}, [&](const SqlRow& row) {
                            Record record = readRecord(row);
                            const bool isClaim = isOneOf(record.key.kind, Kind::Refund, Kind::Dispute);
                            const bool isTheirs =
                                isClaim ? withClaims && found.contains(ownerOf(record))
                                        : row.bytes(ownerColumn) == wanted ||
                                              (record.key.provider == Provider::Stripe && record.customer == wanted);
                            if (record.status && isTheirs)
                                found.emplace(record.key, std::move(record));
                        });
    };
    const auto idsOf = [&](Kind kind) {
        std::vector<std::string> ids;
        for (const auto& [key, record] : found) {
            if (key.kind == kind)
                ids.push_back(key.id);
        }
        return ids;
    };
    std::vector<std::string> customers{wanted};
    for (const Record& customer : stripeCustomersOf(database, wanted))
        customers.push_back(customer.key.id);
    gather("account", {wanted});
    gather("customer", customers);
    gather("parent", idsOf(Kind::Subscription));
    if (withClaims)
        gather("parent", idsOf(Kind::Payment));
    std::vector<Record> records;
    for (auto& [key, record] : found)
        records.push_back(std::move(record));
    sortNewestFirst(records);
    return records;
}

std::optional<Customer> loadCustomer(Connection& database, const std::string& id) {
    Customer customer;
    bool isKnown = false;
    database.snapshot([&] {
        customer.id = canonicalAccount(customerOf(database, {id, Provider::Stripe, Kind::Customer}).value());
        customer.records = recordsOfCustomer(database, customer.id, true);
        std::vector<Record> named = stripeCustomersOf(database, customer.id);
        named.insert(named.end(), customer.records.begin(), customer.records.end());
        isKnown = !named.empty();
        std::set<std::string> stripeIds;
        for (const Record& record : named) {
            customer.name = either(customer.name, record.customerName);
            customer.email = either(customer.email, record.customerEmail);
            customer.hasAccess = customer.hasAccess || (record.live != false && hasAccess(record, systemNow()));
            if (const auto own = record.key.kind == Kind::Customer ? record.key.id : record.customer;
                own && record.key.provider == Provider::Stripe)
                stripeIds.insert(*own);
        }
        customer.stripeIds.assign(stripeIds.begin(), stripeIds.end());
        customer.spending = spendingOn(customer.records);
        customer.isCut = customer.records.size() > mostShown;
        customer.records.resize(std::min(customer.records.size(), mostShown));
        customer.timeline = historyOf(database, customer.records);
    });
    return isKnown ? std::optional(std::move(customer)) : std::nullopt;
}

const Listing& recentCustomersListing() {
    using enum FieldType;
    static const Listing listing = withSelectedColumns(
        {.name = "customers",
         .sql = {.from = fmt::format("{}{}", shownRecordFrom, withSubscription),
                 .where = fmt::format("r.kind = 'payment' AND COALESCE(r.status, '') <> '' AND {} IS NOT NULL", owner),
                 .number = "r.num",
                 .time = "r.sort_time",
                 .provider = "r.provider"}},
        {{{"customer_name", Lang::tr("Customer"), Text, true}, "COALESCE(r.customer_name, c.customer_name)"},
         {{"customer_email", Lang::tr("E-mail"), Text, true}, "COALESCE(r.customer_email, c.customer_email)"},
         {{"owner", Lang::tr("Id"), Id, true}, owner},
         {{"provider", Lang::tr("Provider"), Word}, "r.provider"},
         {{"paid_at", Lang::tr("Payment"), Time, true}, "r.sort_time"}},
        "r.id, r.provider, r.kind");
    return listing;
}

const Listing& unownedListing(Kind kind) {
    const auto make = [](Kind listed) {
        Listing listing = recordListing(listed);
        listing.name = listed == Kind::Payment ? "unowned-payments" : "unowned-subscriptions";
        // Without a plain condition on the kind, only the index of these records is any good. It has no amounts.
        listing.sql.where = fmt::format(
            "r.kind || '' = '{}' AND r.customer IS NULL AND r.account IS NULL AND COALESCE(r.parent, '') = ''",
            nameOf(listed));
        listing.sql.amount.clear();
        listing.sql.indexes = {"records r", "records_by_account", "records_by_account"};
        return listing;
    };
    static const std::array listings{make(Kind::Payment), make(Kind::Subscription)};
    return listings.at(static_cast<std::size_t>(kind));
}

} // namespace paydesk
