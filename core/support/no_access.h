#pragma once

#include "core/control/requests.h"
#include "core/recovery/run.h"

class QTimeZone;

namespace paydesk {

enum class Link : std::uint8_t { Received, Verified, Recorded, Entitled, Queued, Delivered };
constexpr auto namesOf(Link /*tag*/) {
    return names("received", "verified", "recorded", "entitled", "queued", "delivered");
}

/// What an operator can do about a broken link: preview `run`, or file `request` with a reason. A request to assign
/// still needs the customer's id, in its `details`.
struct Repair {
    std::string label;
    std::optional<RunSpec> run;
    std::optional<Request> request;
};

/// The way from a payment to the merchant's systems. The links before `broken` hold.
struct AccessChain {
    std::optional<Record> record; ///< The purchase that was followed.
    std::optional<Link> broken;
    std::string sentence;
    std::optional<Repair> repair;
    std::string summary; ///< Safe to send to the customer.
};

/// A record that is not known here breaks the first link.
AccessChain explainNoAccess(Connection& database, const RecordKey& key, const QTimeZone& zone);
/// Of the customer's newest purchase.
AccessChain explainNoAccess(Connection& database, const std::string& customer, const QTimeZone& zone);

} // namespace paydesk
