#pragma once

#include "core/database/connection.h"
#include "core/model/decide.h"
#include "core/model/verdict.h"
#include "core/providers/payload.h"

namespace paydesk {

inline constexpr std::size_t largestWebhookBytes = 1U << 20U;

/// A payload that is ready for the recorder: without secrets, parsed and compressed. Preparing one needs no
/// database, so it happens beside the recorder's thread.
struct Delivery {
    Provider provider{};
    Source source{};
    Instant receivedAt;
    std::string verification;
    std::string packed;
    Parsed parsed;
    std::optional<std::string> rejection;
    std::optional<std::int64_t> storedAs; ///< Its id, if it comes from the journal.
    std::vector<SeenVersion> onlyIf;      ///< Unless the records are just so, it is withheld.
    bool isSilent = false;                ///< Whatever the occasion.
};

Delivery prepareDelivery(Provider provider, Source source, json::value payload, std::string verification,
                         Instant receivedAt);
/// An authentic body that is no JSON.
Delivery prepareUnreadable(Provider provider, std::string_view body, std::string_view why, std::string verification,
                           Instant receivedAt);
Delivery prepareRejection(Provider provider, std::string why, Instant receivedAt);

/// Deliveries from the journal, parsed again, in order of arrival. Those without a payload are left out.
std::vector<Delivery> reloadDeliveries(Connection& database, std::vector<std::int64_t> ids);

std::string packPayload(std::string_view text);
std::string unpackPayload(std::string_view packed);
Parsed parseStored(Provider provider, std::string_view packed);

} // namespace paydesk
