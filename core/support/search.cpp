#include "core/support/search.h"

#include "core/base/errors.h"
#include "core/model/lang.h"
#include "core/recording/record_rows.h"
#include "core/recording/search_terms.h"
#include "core/support/search_text.h"

#include <algorithm>
#include <tuple>

namespace paydesk {
namespace {

constexpr std::size_t shortestId = 3;
constexpr std::size_t shortestTerm = 2;
/// Sorts after every text.
constexpr const char* highest = "\xF4\x8F\xBF\xBF";

char upper(char letter) {
    return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter & ~0x20) : letter;
}
char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
}

/// The first spelling of `capitals`, in any mix of cases, that sorts after `found` and is not its beginning.
std::optional<std::string> nextSpelling(const std::string& capitals, const std::string& found, std::size_t agreeing) {
    for (std::size_t at = std::min(agreeing, capitals.size() - 1) + 1; at-- > 0;) {
        for (const char letter : {capitals[at], lower(capitals[at])}) {
            if (static_cast<unsigned char>(letter) > static_cast<unsigned char>(found.c_str()[at]))
                return found.substr(0, at) + letter + capitals.substr(at + 1);
        }
    }
    return std::nullopt;
}

class Finder {
public:
    Finder(Connection& database, int most) : database_(database), most_(most) {}

    bool isEmpty() const { return records_.empty() && deliveries_.empty(); }

    void find(const SearchReading& reading) {
        const bool isFiltered = !reading.amounts.empty() || reading.days;
        if (!isFiltered && !reading.isCard)
            findIds(asId(reading.words));
        std::string filter;
        Values values;
        if (!reading.amounts.empty()) {
            filter += " AND r.sort_amount IN (?*)";
            values.emplace_back(reading.amounts);
        }
        if (reading.days) {
            filter += " AND r.sort_time >= ? AND r.sort_time < ?";
            appendRow(values, reading.days->first, reading.days->second);
        }
        if (!reading.words.empty()) {
            for (const std::string& term : rotationsOf(reading.words))
                findTerm(term, reading.isCard, filter, values);
        } else if (reading.days) {
            addWhere(Match::Partial, "r.kind = 'payment'" + filter + " ORDER BY r.sort_time DESC", values);
        } else {
            for (const std::int64_t amount : reading.amounts)
                addWhere(Match::Partial, "r.kind = 'payment' AND r.sort_amount = ? ORDER BY r.num DESC", {amount});
        }
    }

    std::vector<SearchHit> hits() {
        std::vector<const Found*> order;
        for (const auto& [key, found] : records_)
            order.push_back(&found);
        std::ranges::stable_sort(order, std::greater{}, [](const Found* found) {
            return std::tuple(found->match, found->record.key.kind == Kind::Customer, found->record.createdAt,
                              -static_cast<int>(found->record.key.kind));
        });
        std::vector<SearchHit> all;
        for (const Found* found : order)
            all.push_back({found->record});
        for (const DeliveryInfo& delivery : deliveries_)
            all.push_back({std::nullopt, delivery});
        all.resize(std::min(all.size(), static_cast<std::size_t>(most_)));
        return all;
    }

private:
    enum class Match : std::uint8_t { Partial, Whole, Id };
    struct Found {
        Match match{};
        Record record;
    };

    /// The values of an indexed column that begin with `typed` in any case. It leaps from one spelling that the index
    /// holds to the next, which takes a few dozen probes and saves a second index.
    std::vector<std::string> idsLike(std::string_view table, std::string_view column, const std::string& typed) {
        const std::string sql =
            fmt::format("SELECT {1} FROM {0} WHERE {1} >= ? AND {1} < ? ORDER BY {1} LIMIT ?", table, column);
        const auto from = [&](const std::string& least, const std::string& beyond, int limit) {
            return database_.column<std::string>(sql, {least, beyond, limit});
        };
        std::string capitals = typed;
        std::ranges::transform(capitals, capitals.begin(), upper);
        std::vector<std::string> ids;
        for (std::optional<std::string> spelling = capitals; spelling && std::ssize(ids) < most_;) {
            const auto next = from(*spelling, highest, 1);
            if (next.empty())
                break;
            const std::string& found = next.front();
            const auto agreeing =
                static_cast<std::size_t>(std::ranges::mismatch(capitals, found, {}, {}, upper).in1 - capitals.begin());
            if (agreeing == typed.size())
                std::ranges::move(from(found, found.substr(0, agreeing) + highest, most_), std::back_inserter(ids));
            spelling = nextSpelling(capitals, found, agreeing);
        }
        ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
        return ids;
    }

    void findIds(const std::string& typed) {
        if (typed.empty() || typed.size() > longestId)
            return;
        const auto candidates = [&](std::string_view table, std::string_view column) {
            return typed.size() < shortestId ? std::vector{typed} : idsLike(table, column, typed);
        };
        const auto matchOf = [&](const std::string& id, Match whole) {
            return id.size() == typed.size() ? whole : Match::Partial;
        };
        for (const std::string& id : candidates("records", "id"))
            addWhere(matchOf(id, Match::Id), "r.id = ?", {id});
        for (const char* column : {"account", "customer"}) {
            for (const std::string& id : candidates("records", column)) {
                if (id.size() == typed.size() || std::ssize(records_) < most_)
                    addOwnedBy(matchOf(id, Match::Whole), column, id);
            }
        }
        for (const std::string& id : candidates("inbox", "event_id")) {
            for (const std::int64_t delivery : database_.column("SELECT delivery FROM inbox WHERE event_id = ?", {id}))
                addDelivery(matchOf(id, Match::Id), delivery);
        }
    }

    void findTerm(const std::string& term, bool onlyWhole, const std::string& filter, const Values& filterValues) {
        const auto addRange = [&](Match match, std::string_view range, Values values) {
            values.insert(values.end(), filterValues.begin(), filterValues.end());
            values.emplace_back(most_);
            const auto addFrom = [&](std::string_view join) {
                const auto numbers = database_.column(
                    fmt::format("SELECT r.num FROM terms t {} WHERE {}{} ORDER BY t.term DESC, t.owner DESC LIMIT ?",
                                join, range, filter),
                    values);
                if (!numbers.empty())
                    addWhere(match, "r.num IN (?*)", {numbers});
            };
            addFrom("JOIN records r ON r.num = t.owner");
            // The name may be only on the customer, and the amount on the payment.
            if (!filter.empty() && !onlyWhole)
                addFrom(
                    "JOIN records c ON c.num = t.owner JOIN records r ON r.customer = c.id AND r.status || '' <> ''");
        };
        if (!term.empty())
            addRange(Match::Whole, "t.term = ?", {term});
        if (!onlyWhole && term.size() >= shortestTerm)
            addRange(Match::Partial, "t.term > ? AND t.term < ?", {term, term + highest});
    }

    void addOwnedBy(Match match, std::string_view column, const std::string& id) {
        for (Record& record : selectRecords(
                 database_, fmt::format("r.{} = ? ORDER BY r.sort_time + 0 DESC LIMIT ?", column), {id, most_})) {
            if (isOneOf(record.key.kind, Kind::Payment, Kind::Subscription, Kind::Customer))
                add(match, std::move(record));
        }
    }

    void addWhere(Match match, const std::string& condition, Values values) {
        values.emplace_back(most_);
        for (Record& record : selectRecords(database_, condition + " LIMIT ?", values))
            add(match, std::move(record));
    }

    void addKey(Match match, const RecordKey& key) { addWhere(match, std::string(isRecord), valuesOf(key)); }

    void addDelivery(Match match, std::int64_t id) {
        const auto delivery = findDelivery(database_, id);
        if (delivery && delivery->record &&
            (delivery->record->kind == Kind::Customer || findRecord(database_, *delivery->record)))
            addKey(match, *delivery->record);
        else if (delivery && std::ranges::find(deliveries_, *delivery) == deliveries_.end())
            deliveries_.push_back(*delivery);
    }

    /// A record that is not listed gives way to those that it leads to.
    void add(Match match, Record record) {
        const RecordKey key = record.key;
        if (record.status || key.kind == Kind::Customer) {
            const auto [place, isNew] = records_.try_emplace(key, Found{match, std::move(record)});
            place->second.match = std::max(place->second.match, match);
            if (isNew && key.kind == Kind::Customer && std::ssize(records_) < most_)
                addOwnedBy(std::min(match, Match::Whole), "customer", key.id);
            return;
        }
        const Aggregate aggregate = loadState(database_, key);
        const auto* invoice = std::get_if<InvoiceState>(&aggregate.state);
        if (invoice != nullptr && !invoice->payments.empty()) {
            for (const std::string& payment : invoice->payments)
                addKey(match, {payment, key.provider, Kind::Payment});
            return;
        }
        for (const std::int64_t delivery : database_.column(
                 "SELECT delivery FROM timeline WHERE owner = ? AND delivery IS NOT NULL ORDER BY entry DESC LIMIT 3",
                 {numberOf(database_, key).value_or(0)}))
            addDelivery(match, delivery);
    }

    Connection& database_;
    int most_;
    std::map<RecordKey, Found> records_;
    std::vector<DeliveryInfo> deliveries_;
};

} // namespace

std::vector<SearchHit> search(Connection& database, std::string_view text, const QTimeZone& zone, int most) {
    if (text.size() > longestSearchText)
        throw InputError(Lang::tr("a search may be at most {} bytes long", longestSearchText));
    Finder finder(database, most);
    database.snapshot([&] {
        for (const SearchReading& reading : readingsOf(text, zone))
            finder.find(reading);
        // A pasted address or sentence holds what is wanted among other words.
        for (const std::string& id : finder.isEmpty() ? idsWithin(text) : std::vector<std::string>{}) {
            if (finder.isEmpty() && id != text)
                finder.find({id});
        }
    });
    return finder.hits();
}

} // namespace paydesk
