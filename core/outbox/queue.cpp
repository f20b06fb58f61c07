#include "core/outbox/queue.h"

#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/outbox/messages.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace paydesk {
namespace {

QueuedMessage readMessage(const SqlRow& row) {
    QueuedMessage message{row.integer(0),        row.integer(1),
                          row.integer(2),        row.instant(3),
                          row.integer(4),        row.integer(5),
                          row.maybe<Instant>(6), {messageId(row.integer(1), row.instant(11)), row.text(7), {}}};
    // Made only of stored columns, so it is the same bytes on every try.
    message.envelope.body = fmt::format(
        R"({{"specversion":"1.0","id":"{}","source":"/paydesk/{}","type":"{}","subject":{},"time":"{}","datacontenttype":"application/json","data":{}}})",
        message.envelope.id, row.bytes(8), message.envelope.type, json::serialize(json::string_view(row.bytes(9))),
        toRfc3339(row.instant(11)), row.bytes(10));
    return message;
}

} // namespace

ConsumerQueue::Taken ConsumerQueue::take(std::vector<std::int64_t> busyOwners, int most) {
    busyOwners.push_back(0);
    Taken taken{database_.collect(
        "SELECT p.seq, p.message, p.owner, p.created_at, p.failures, p.attempts, p.failed_at, o.type, o.provider, o.record_id, o.data, o.created_at "
        "FROM pending p LEFT JOIN outbox o ON o.id = p.message WHERE p.consumer = ? AND p.state = 'ready' AND NOT (p.owner IN (?*)) "
        "ORDER BY p.consumer, p.state, p.seq LIMIT ?",
        {consumer_, std::move(busyOwners), most}, readMessage)};
    taken.mayBeMore = std::ssize(taken.messages) == most;
    holdBack(taken.messages);
    return taken;
}

void ConsumerQueue::holdBack(std::vector<QueuedMessage>& messages) {
    if (messages.empty())
        return;
    std::vector<std::int64_t> owners;
    std::ranges::transform(messages, std::back_inserter(owners), &QueuedMessage::owner);
    std::set<std::int64_t> blocked;
    // The consumer is compared here, so that the owner's index is the only one that a planner can choose.
    database_.select("SELECT owner, consumer FROM pending WHERE owner IN (?*) AND state <> 'ready'",
                     {std::move(owners)}, [&](const SqlRow& row) {
                         if (row.bytes(1) == consumer_)
                             blocked.insert(row.integer(0));
                     });
    std::vector<std::int64_t> held;
    std::erase_if(messages, [&](const QueuedMessage& message) {
        if (blocked.contains(message.owner))
            held.push_back(message.seq);
        return blocked.contains(message.owner);
    });
    if (held.empty())
        return;
    database_.transaction([&] {
        fence(database_, lease_);
        database_.execute("UPDATE pending SET state = 'held' WHERE seq IN (?*)", {held});
    });
}

void ConsumerQueue::remove(std::span<const Outcomes::Sent> sent) {
    using enum SqlType;
    static const Table table{"sent",
                             {{"message", Integer},
                              {"consumer", Text},
                              {"created_at", Integer},
                              {"sent_at", Integer},
                              {"skipped", Integer}}};
    if (sent.empty())
        return;
    Values cells;
    std::vector<std::int64_t> rows;
    for (const auto& [message, at, skipped] : sent) {
        appendRow(cells, message.message, consumer_, message.createdAt, at, skipped);
        rows.push_back(message.seq);
    }
    database_.execute("DELETE FROM pending WHERE seq IN (?*)", {std::move(rows)});
    database_.insert(table, cells, OnDuplicate::Skip);
}

void ConsumerQueue::store(const Outcomes& outcomes) {
    database_.transaction([&] {
        fence(database_, lease_);
        remove(outcomes.sent);
        for (const auto& [message, error, retryIn] : outcomes.failed) {
            database_.execute(
                "UPDATE pending SET state = ?, failures = ?, attempts = ?, failed_at = ?, next_at = {now} + ?, last_error = ? WHERE seq = ?",
                {retryIn ? "retrying" : "dead", message.failures, message.attempts, message.failedAt,
                 retryIn.value_or(Duration{}), error, message.seq});
        }
    });
}

bool ConsumerQueue::wakeDue(bool all) {
    std::vector<std::int64_t> owners;
    std::vector<Outcomes::Sent> skipped;
    database_.select(
        "SELECT seq, message, owner, created_at, state FROM pending WHERE consumer = ? AND state IN ('retrying', 'skipping') "
        "AND next_at <= {now} + ? LIMIT 5000",
        {consumer_, all ? Duration(24h) : Duration{}}, [&](const SqlRow& row) {
            owners.push_back(row.integer(2));
            if (row.bytes(4) == "skipping")
                skipped.push_back(
                    {{row.integer(0), row.integer(1), row.integer(2), row.instant(3)}, systemNow(), true});
        });
    if (owners.empty())
        return false;
    database_.transaction([&] {
        fence(database_, lease_);
        remove(skipped);
        database_.execute(
            "UPDATE pending SET state = 'ready' WHERE consumer = ? AND state IN ('retrying', 'held') AND owner IN (?*)",
            {consumer_, owners});
    });
    return true;
}

bool ConsumerQueue::isPaused() {
    const auto paused = database_.scalar<bool>(
        "SELECT c.paused FROM consumers c, leases l WHERE c.name = ? AND l.resource = ? AND l.token = ? "
        "AND l.expires_at > {now}",
        {consumer_, lease_.resource, lease_.token});
    if (!paused)
        throw LeaseLost(lease_);
    return *paused;
}

void ConsumerQueue::noteFailing(const std::optional<std::string>& error) {
    if (error)
        database_.execute(
            "UPDATE consumers SET failing_since = COALESCE(failing_since, {now}), last_error = ? WHERE name = ?",
            {error, consumer_});
    else
        database_.execute("UPDATE consumers SET failing_since = NULL, last_error = NULL WHERE name = ?", {consumer_});
}

} // namespace paydesk
