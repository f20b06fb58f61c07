#pragma once

#include "core/base/json.h"
#include "core/demo/stand_in.h"
#include "tests/support/service.h"

// Times are seconds after `start`, as for Stripe's events.
namespace paydesk::test {

std::int64_t millisAfter(double seconds);

/// Thirty days of "pro.monthly" for 9.99 dollars.
json::object applePeriod(std::string_view id, std::string_view originalId, double after, const json::object& more = {});
json::object applePurchase(std::string_view id, const json::object& more = {});
json::object revoked(json::object transaction, double after, const json::object& more = {});
/// Opened. `kind` is TYPE or TYPE/SUBTYPE.
json::object appleNotification(std::string_view kind, double after, const json::object& transaction, int status = 1,
                               const json::object& renewal = {});

/// Of 4.99 euros.
json::object googleOrder(std::string_view id, std::string_view token, const json::object& more = {});
/// A purchase, with its order, as in an answer.
json::object googleSubscription(std::string_view token, std::string_view state, std::string_view order,
                                const json::object& more = {});
json::object googleProduct(std::string_view token, const json::object& order, const json::object& more = {});
json::value googleAnswer(double after, const json::object& purchase);
/// A push as Pub/Sub sends it.
json::object googlePush(const json::object& notification);

/// Writes the key files into `folder`, and returns sections for a `Service` that aim every provider at the stand-in.
std::string storeConfig(const demo::StandIn& standIn, const QTemporaryDir& folder);
std::string googleToken(const demo::StandIn& standIn, const json::object& claims = {}, std::string_view keyId = "demo");
OutgoingRequest appleWebhook(const Service& service, const demo::StandIn& standIn, const json::value& opened);
OutgoingRequest googleWebhook(const Service& service, const demo::StandIn& standIn, const json::value& push);

} // namespace paydesk::test
