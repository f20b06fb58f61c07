#pragma once

#include "core/base/json.h"
#include "core/model/decide.h"

#include <map>

namespace paydesk::test {

/// The parser and `decide` with no database, which is quick enough to try every order.
class Books {
public:
    Decision take(const json::value& payload, Provider provider = Provider::Stripe);
    /// Listed records as `{kind: {id: fields}}`, and the count of each message type under "messages".
    json::object toJson() const;

    Circumstances circumstances;

private:
    std::map<RecordKey, Aggregate> aggregates_;
    std::map<std::string, int> messages_;
};

/// Delivers the payloads in every order, and then all again. Returns the first way in which the result is not
/// `expected` (see `Books::toJson` and `mismatchWith`; a missing record or message type is null), or in which two
/// orders differ in anything but versions.
std::string faultInAnyOrder(const std::vector<json::value>& payloads, const std::string& expected,
                            Provider provider = Provider::Stripe);

/// Quoted for `mismatchWith`: this many seconds after `start`.
std::string timeAfter(std::int64_t seconds);

} // namespace paydesk::test

#define VERIFY_EVERY_ORDER(...) QCOMPARE(paydesk::test::faultInAnyOrder(__VA_ARGS__), std::string())
