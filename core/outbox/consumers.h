#pragma once

#include "core/database/connection.h"

namespace paydesk {

struct ConsumerSettings {
    std::string name;
    std::string url;
    std::string key; ///< The secret, decoded. RabbitMQ needs none.
    std::string exchange;
    std::vector<std::string> types{"*"}; ///< Each is a type, or the start of some followed by '*'.
    bool test = false;
    int attempts = 10;
    Duration firstRetry = 2s;
    Duration timeout = 15s;
    int concurrency = 16;

    bool isAmqp() const { return url.starts_with("amqp"); }
};

/// From then on, every process that writes a message queues it for these consumers. One that has left the
/// configuration keeps its queue until it is forgotten, since another node may still have it.
void registerConsumers(Connection& database, std::span<const ConsumerSettings> consumers);

bool matchesType(std::string_view pattern, std::string_view type);

/// A consumer as the database knows it.
struct Subscriber {
    std::string name;
    std::vector<std::string> types;
    bool test = false;

    bool wants(std::string_view type, bool live) const;
};

std::vector<Subscriber> loadSubscribers(Connection& database);

/// "relay/NAME"
std::string relayResource(std::string_view consumer);

// What operators can do. Each runs in the caller's transaction, and throws `InputError` for an unknown consumer.

void setPaused(Connection& database, const std::string& consumer, bool paused);
/// Drops a consumer that no relay serves, with its queue. Returns how many messages were waiting.
std::int64_t forgetConsumer(Connection& database, const std::string& consumer);

enum class Remedy : std::uint8_t { Retry, Skip };

/// The dead letter with this number in the queue, or with 0 all of the consumer's. Returns how many there were.
std::int64_t remedyDeadLetters(Connection& database, const std::string& consumer, Remedy remedy, std::int64_t number);

} // namespace paydesk
