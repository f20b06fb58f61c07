#include "tests/support/every_order.h"

#include "core/base/clock.h"
#include "core/listing/json_output.h"
#include "tests/support/ledger.h"
#include "tests/support/stripe_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace paydesk::test {

Decision Books::take(const json::value& payload, Provider provider) {
    const Parsed parsed = parsePayload(provider, payload);
    if (parsed.hasFailed)
        throw std::runtime_error(parsed.note);
    Decision last;
    decideEach(
        parsed.facts, circumstances, [&](const RecordKey& key) { return aggregates_[key]; },
        [&](const RecordKey& key, Decision decision) {
            aggregates_[key] = decodeAggregate(encodeAggregate(decision.aggregate));
            for (const Message& message : decision.messages)
                ++messages_[message.type];
            last = std::move(decision);
        });
    return last;
}

json::object Books::toJson() const {
    json::object all;
    for (const std::string_view name : {"payment", "subscription", "refund", "dispute", "messages"})
        all[name] = json::object{};
    for (const auto& [key, aggregate] : aggregates_) {
        View view = viewOf(key, aggregate);
        view.claims.push_back(view.root);
        for (Record& record : view.claims) {
            record.version = 0;
            if (record.status)
                all[nameOf(record.key.kind)].as_object()[record.key.id] = paydesk::toJson(record, systemNow());
        }
    }
    for (const auto& [type, count] : messages_)
        all["messages"].as_object()[type] = count;
    return all;
}

std::string faultInAnyOrder(const std::vector<json::value>& payloads, const std::string& expected, Provider provider) {
    const json::value wanted = parseJson(QByteArray::fromStdString(expected).replace('\'', '"').toStdString());
    std::vector<std::size_t> order(payloads.size());
    std::iota(order.begin(), order.end(), 0);
    std::optional<json::object> first;
    do {
        Books books;
        for (int round = 0; round < 2; ++round) {
            for (const std::size_t index : order)
                books.take(payloads[index], provider);
        }
        json::object result = books.toJson();
        for (const auto& [group, members] : wanted.as_object()) {
            for (const auto& [name, value] : members.as_object())
                result[group].as_object().emplace(name, nullptr);
        }
        std::string fault = mismatch(result, wanted);
        result.erase("messages");
        if (!first)
            first = result;
        if (fault.empty() && result != *first)
            fault = "unlike the first order, " + mismatch(result, *first) + mismatch(*first, result);
        if (!fault.empty())
            return fmt::format("order {}: {}", fmt::join(order, ""), fault);
    } while (std::ranges::next_permutation(order).found);
    return {};
}

std::string timeAfter(std::int64_t seconds) {
    return '"' + toRfc3339(fromSeconds(start() + seconds)) + '"';
}

} // namespace paydesk::test
