#include "core/outbox/consumers.h"

#include "core/base/errors.h"
#include "core/database/leases.h"
#include "core/model/lang.h"

#include <QByteArrayList>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

void requireKnown(Connection& database, const std::string& consumer) {
    if (!database.scalar("SELECT paused FROM consumers WHERE name = ?", {consumer}))
        throw InputError(Lang::tr("there is no consumer \"{}\"", consumer));
}

} // namespace

void registerConsumers(Connection& database, std::span<const ConsumerSettings> consumers) {
    using enum SqlType;
    static const Table table{"consumers", {{"name", Text}, {"types", Text}, {"test", Integer}, {"paused", Integer}}};
    for (const ConsumerSettings& consumer : consumers) {
        const std::string types = fmt::format("{}", fmt::join(consumer.types, " "));
        database.transaction([&] {
            database.insert(table, Values{consumer.name, types, consumer.test, false}, OnDuplicate::Skip);
            database.execute("UPDATE consumers SET types = ?, test = ? WHERE name = ?",
                             {types, consumer.test, consumer.name});
        });
    }
}

bool matchesType(std::string_view pattern, std::string_view type) {
    return pattern.ends_with('*') ? type.starts_with(pattern.substr(0, pattern.size() - 1)) : type == pattern;
}

bool Subscriber::wants(std::string_view type, bool live) const {
    return (live || test) &&
           std::ranges::any_of(types, [&](const std::string& pattern) { return matchesType(pattern, type); });
}

std::vector<Subscriber> loadSubscribers(Connection& database) {
    return database.collect("SELECT name, types, test FROM consumers", {}, [](const SqlRow& row) {
        Subscriber subscriber{row.text(0), {}, row.get<bool>(2)};
        for (const QByteArray& pattern : QByteArrayView(row.bytes(1)).toByteArray().split(' '))
            subscriber.types.push_back(pattern.toStdString());
        return subscriber;
    });
}

std::string relayResource(std::string_view consumer) {
    return fmt::format("relay/{}", consumer);
}

void setPaused(Connection& database, const std::string& consumer, bool paused) {
    requireKnown(database, consumer);
    database.execute("UPDATE consumers SET paused = ? WHERE name = ?", {paused, consumer});
}

std::int64_t forgetConsumer(Connection& database, const std::string& consumer) {
    requireKnown(database, consumer);
    if (!liveLeases(database, {relayResource(consumer)}).empty())
        throw InputError(Lang::tr("a relay still serves it; take it out of the configuration first"));
    database.execute("DELETE FROM consumers WHERE name = ?", {consumer});
    database.execute("DELETE FROM leases WHERE resource = ?", {relayResource(consumer)});
    database.execute("DELETE FROM lag_samples WHERE consumer = ?", {consumer});
    return database.execute("DELETE FROM pending WHERE consumer = ?", {consumer});
}

std::int64_t remedyDeadLetters(Connection& database, const std::string& consumer, Remedy remedy, std::int64_t number) {
    requireKnown(database, consumer);
    // Only the relay moves a record's other messages, so this leaves it a mark.
    return database.execute("UPDATE pending SET state = ?, attempts = 0, failures = 0, next_at = 0 "
                            "WHERE consumer = ? AND state = 'dead' AND (seq = ? OR ? = 0)",
                            {remedy == Remedy::Retry ? "retrying" : "skipping", consumer, number, number});
}

} // namespace paydesk
