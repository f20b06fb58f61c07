#include "core/support/erasing.h"

#include "core/base/errors.h"
#include "core/model/lang.h"
#include "core/providers/personal_data.h"
#include "core/recording/record_rows.h"
#include "core/recording/search_terms.h"
#include "core/support/customers.h"

#include <QByteArray>
#include <algorithm>
#include <set>

namespace paydesk {
namespace {

class Person {
public:
    explicit Person(Connection& database) : database_(database) {}

    void addCustomer(const std::string& given) {
        const std::string id = customerOf(database_, {given, Provider::Stripe, Kind::Customer}).value();
        if (!texts_.insert(id).second)
            return;
        for (const Record& record : recordsOfCustomer(database_, id, false))
            add(record);
        for (const Record& record : stripeCustomersOf(database_, id))
            add(record);
    }

    /// The customers whose own address it is.
    std::set<std::string> holdersOf(const std::string& address) {
        std::set<std::string> holders;
        for (const Record& record : recordsBearing(address)) {
            if (const auto customer = customerOf(database_, record.key);
                customer && !holders.contains(*customer) && isOwnAddress(*customer, address))
                holders.insert(*customer);
        }
        return holders;
    }

    /// Whatever bears it, unless it is the own address of a customer who stays.
    void addAddress(const std::string& address) {
        std::set<std::string> staying = holdersOf(address);
        std::erase_if(staying, [&](const std::string& id) { return texts_.contains(id); });
        others.insert(staying.begin(), staying.end());
        if (!staying.empty())
            return;
        texts_.insert(*addresses_.insert(address).first);
        for (const Record& record : recordsBearing(address)) {
            if (const auto customer = customerOf(database_, record.key); customer && !texts_.contains(*customer))
                others.insert(*customer);
            addAlone(record);
        }
    }

    std::set<std::string> known;
    std::set<std::string> others;

    Erasure finish() {
        for (const std::string& address : usedAddresses_)
            addAddress(address);
        for (const RecordKey& key : std::set(records_)) {
            for (const Record& record : key.kind == Kind::Customer
                                            ? selectRecords(database_, "r.customer = ?", {key.id})
                                            : std::vector<Record>{}) {
                if (record.key.kind == Kind::Invoice)
                    add(record);
            }
        }
        Erasure erasure{.records = {records_.begin(), records_.end()}};
        std::ranges::transform(texts_, std::back_inserter(erasure.marks), markOf);
        std::ranges::sort(erasure.marks);
        if (!records_.empty())
            findStrayDeliveries(erasure);
        return erasure;
    }

private:
    std::vector<Record> recordsBearing(const std::string& address) {
        const auto numbers = database_.column("SELECT owner FROM terms WHERE term = ?", {foldForSearch(address)});
        auto records = selectRecords(database_, "r.num IN (?*)", {numbers});
        std::erase_if(records, [&](const Record& record) {
            return markOf(record.customerEmail.value_or("")) != markOf(address);
        });
        return records;
    }

    /// Not one to which they once had a receipt sent.
    bool isOwnAddress(const std::string& id, const std::string& address) {
        const Customer customer = loadCustomer(database_, id).value();
        const auto isIt = [&](const std::optional<std::string>& given) {
            return !given || markOf(*given) == markOf(address);
        };
        for (const std::string& stripeId : customer.stripeIds) {
            if (const auto own =
                    columnOf<std::string>(database_, {stripeId, Provider::Stripe, Kind::Customer}, "customer_email"))
                return isIt(own);
        }
        return std::ranges::all_of(customer.records, isIt, &Record::customerEmail);
    }

    void addAlone(const Record& record) {
        records_.insert(record.key);
        texts_.insert(record.key.id);
        if (record.invoice)
            records_.insert({*record.invoice, record.key.provider, Kind::Invoice});
        for (const auto& text : {record.customerName, record.customerEmail}) {
            if (text)
                known.insert(*text);
        }
    }

    void add(const Record& record) {
        addAlone(record);
        if (record.customer && record.key.provider == Provider::Stripe) {
            records_.insert({*record.customer, Provider::Stripe, Kind::Customer});
            texts_.insert(*record.customer);
        }
        // Also the addresses that the record had before.
        for (const TimelineEntry& entry : loadEntries(database_, record.key)) {
            for (const FieldChange& change : entry.changes) {
                if (const auto* address = std::get_if<std::string>(&change.after);
                    change.field == "customer_email" && address != nullptr && holdsEmailAddress(*address))
                    usedAddresses_.insert(*address);
            }
        }
    }

    /// Those that made no record are in no index but that of verdicts, so each is read.
    void findStrayDeliveries(Erasure& erasure) {
        std::vector<QByteArray> wanted;
        for (const std::string& address : addresses_)
            wanted.push_back(QByteArray::fromStdString(address).toLower());
        const auto speaksOfThem = [&](Provider provider, std::string_view packed) {
            const QByteArray text = QByteArray::fromStdString(unpackPayload(packed)).toLower();
            return std::ranges::any_of(wanted,
                                       [&](const QByteArray& address) { return text.contains('"' + address + '"'); }) ||
                   std::ranges::any_of(
                       marksOf(parseStored(provider, packed), accountKey_),
                       [&](const std::string& mark) { return std::ranges::binary_search(erasure.marks, mark); });
        };
        for (const Verdict verdict : {Verdict::Informational, Verdict::Failed, Verdict::Waiting}) {
            const auto ids = database_.column("SELECT id FROM deliveries WHERE verdict = ?", {verdict});
            for (std::span rest(ids); !rest.empty();) {
                const auto page = rest.first(std::min<std::size_t>(rest.size(), 500));
                rest = rest.subspan(page.size());
                database_.select("SELECT id, provider, payload FROM deliveries WHERE id IN (?*)",
                                 {std::vector(page.begin(), page.end())}, [&](const SqlRow& row) {
                                     if (speaksOfThem(row.get<Provider>(1), row.bytes(2)))
                                         erasure.deliveries.push_back(row.integer(0));
                                 });
            }
        }
    }

    Connection& database_;
    std::string accountKey_ = readPolicy(database_).accountKey;
    std::set<RecordKey> records_;
    std::set<std::string> texts_;
    std::set<std::string> usedAddresses_;
    std::set<std::string> addresses_; ///< Those that are erased.
};

} // namespace

ErasurePlan planErasure(Connection& database, const std::string& customer) {
    ErasurePlan plan;
    Erasure& erasure = plan.erasure;
    database.snapshot([&] {
        Person person(database);
        person.addCustomer(customer);
        if (holdsEmailAddress(customer)) {
            for (const std::string& holder : person.holdersOf(customer))
                person.addCustomer(holder);
            person.addAddress(customer);
        }
        plan = {person.finish(), person.known, person.others};
    });
    if (erasure.records.empty())
        throw InputError(Lang::tr("no customer has that id, or that e-mail address at present"));
    erasure.subject = holdsEmailAddress(customer) ? toString(erasure.records.front()) : "customer " + customer;
    return plan;
}

} // namespace paydesk
