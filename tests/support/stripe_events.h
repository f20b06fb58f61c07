#pragma once

#include "core/base/json.h"
#include "core/model/instant.h"

namespace paydesk::test {

inline constexpr std::string_view webhookSecret = "whsec_test";
inline constexpr std::int64_t day = 86400;

/// An hour ago, in Unix seconds. The objects below are created then.
std::int64_t start();

/// `object` with `members` set.
json::object with(json::object object, const json::object& members);
json::object listOf(json::array objects, bool hasMore = false);

/// `after` is in seconds from `start`. Each event has a new id.
json::object eventOf(std::string_view type, std::int64_t after, json::object object, json::object previous = {});
/// As `eventOf`, in an API version from before 2025-03-31.
json::object olderEvent(std::string_view type, std::int64_t after, json::object object);

/// Of 100 dollars, like the charge, unless `more` says otherwise.
json::object intent(std::string_view id, std::string_view status, const json::object& more = {});
json::object charge(std::string_view id, std::string_view intent, const json::object& more = {});
/// A charge's members for a named payer with a Visa card.
json::object paidBy(std::string_view name, std::string_view email, std::string_view lastFour = "4242");
/// Of the charge "ch_1" of `intent`, like the dispute.
json::object refund(std::string_view id, std::string_view intent, std::int64_t amount,
                    std::string_view status = "succeeded");
json::object dispute(std::string_view id, std::string_view intent, std::string_view status,
                     const json::object& more = {});
/// For the 30 days from `periodAfter`.
json::object item(std::string_view id, std::string_view product, const json::value& price = 900,
                  std::int64_t periodAfter = 0);
json::object subscription(std::string_view id, std::string_view status, const json::object& more = {});
/// Paid, with one line.
json::object invoice(std::string_view id, std::string_view subscription, const json::object& more = {});
json::object invoicePayment(std::string_view invoice, std::string_view intent);

/// A `payment_intent.succeeded`.
json::object capture(std::string_view intentId, std::int64_t after = 0);

} // namespace paydesk::test
