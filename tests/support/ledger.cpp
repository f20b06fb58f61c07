#include "tests/support/ledger.h"

#include "core/base/clock.h"
#include "core/listing/json_output.h"
#include "core/recording/check.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk::test {

Delivery webhookOf(const json::value& payload, Provider provider) {
    return prepareDelivery(provider, Source::Webhook, payload, "by a test", systemNow());
}

Delivery importOf(const json::value& payload) {
    json::value opened = payload;
    const Provider provider = openImported(opened);
    return prepareDelivery(provider, Source::Import, opened, "by a test", systemNow());
}

json::array rowsOf(Connection& database, const Listing& listing, ListQuery query) {
    json::array rows;
    query.descending = false;
    forEachRow(database, listing, query, [&](const ListRow& row) {
        rows.push_back(toJson(listing.columns, row.values));
        return true;
    });
    return rows;
}

std::string problemsIn(Connection& database) {
    std::string text;
    checkDatabase(database,
                  [&](const Violation& violation) { text += violation.subject + ' ' + violation.problem + '\n'; });
    return text;
}

std::string mismatch(const json::value& actual, const json::value& expected, const std::string& path) {
    if (expected.is_object() && actual.is_object()) {
        for (const auto& [name, value] : expected.get_object()) {
            const std::string place = path + '.' + std::string(name);
            const json::value* found = actual.get_object().if_contains(name);
            if (std::string difference = found != nullptr ? mismatch(*found, value, place) : place + " is missing";
                !difference.empty())
                return difference;
        }
        return {};
    }
    if (expected.is_array() && actual.is_array() && expected.get_array().size() == actual.get_array().size()) {
        for (std::size_t index = 0; index < expected.get_array().size(); ++index) {
            if (std::string difference =
                    mismatch(actual.at(index), expected.at(index), fmt::format("{}[{}]", path, index));
                !difference.empty())
                return difference;
        }
        return {};
    }
    return actual == expected
               ? ""
               : fmt::format("{} should be {}, but is {}", path, json::serialize(expected), json::serialize(actual));
}

std::string mismatchWith(const json::value& actual, std::string expected) {
    std::ranges::replace(expected, '\'', '"');
    return mismatch(actual, parseJson(expected));
}

Receipt Ledger::deliver(const json::value& payload, Provider provider) {
    return recorder.record(std::array{webhookOf(payload, provider)}).front();
}

Receipt Ledger::import(const json::value& payload, bool announce) {
    return recorder.record(std::array{importOf(payload)}, announce).front();
}

RequestOutcome Ledger::submit(const Request& request) {
    const std::int64_t id = fileRequest(*database, request);
    carryOutRequests(*database);
    return outcomeOf(*database, id).value();
}

json::value Ledger::record(Kind kind, const std::string& id, Provider provider) {
    const auto found = findRecord(*database, {id, provider, kind});
    return found ? json::value(toJson(*found, systemNow())) : json::value();
}

std::string Ledger::messages() {
    return fmt::format("{}", fmt::join(database->column<std::string>("SELECT type FROM outbox ORDER BY id"), " "));
}

} // namespace paydesk::test
