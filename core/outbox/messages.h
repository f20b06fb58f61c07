#pragma once

#include "core/database/connection.h"
#include "core/listing/listing.h"
#include "core/model/decide.h"

namespace paydesk {

struct NewMessage {
    std::int64_t number = 0;
    std::int64_t owner = 0; ///< Messages with one owner are delivered in order.
    Instant createdAt;
    Message message;
};

/// Within the transaction that changed the records. Also queues each for the consumers that want it.
void storeMessages(Connection& database, std::span<const NewMessage> messages);

/// Rows of consumer, message, owner, time and state.
void enqueue(Connection& database, const Values& cells);

/// The id that consumers see. The time keeps it unique when a restored backup hands out a number again.
std::string messageId(std::int64_t number, Instant createdAt);

/// Of the stored message with this id.
std::optional<std::int64_t> messageNumber(Connection& database, const std::string& id);

const Listing& outboxListing();
/// Shows the first column, a message's number, as its id. The second must be its time.
Listing withMessageIds(Listing listing);

/// The PostgreSQL channel on which a commit that queued messages is announced.
inline constexpr std::string_view outboxChannel = "paydesk_outbox";

} // namespace paydesk
