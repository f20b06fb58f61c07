#include "core/recording/detail_json.h"

#include "core/base/clock.h"
#include "core/listing/json_output.h"

namespace paydesk {
namespace {

template <class Type> json::value orNull(const std::optional<Type>& value) {
    return value ? toJson(FieldValue(*value)) : json::value();
}

json::value payloadOf(Connection& database, std::int64_t delivery) {
    const auto text = loadPayload(database, delivery);
    try {
        return text ? parseJson(*text) : json::value();
    } catch (const InputError&) {
        return orNull(text);
    }
}

json::object messageJson(const MessageInfo& message, const RecordDetail& detail) {
    json::object consumers;
    if (const auto found = detail.dispatches.find(message.number); found != detail.dispatches.end()) {
        for (const Dispatch& dispatch : found->second)
            consumers[dispatch.consumer] = nameOf(dispatch.state);
    }
    return {{"type", message.type}, {"consumers", std::move(consumers)}};
}

json::object entryJson(Connection& database, const TimelineEntry& entry, const RecordDetail& detail) {
    json::object object;
    if (const auto& delivery = entry.delivery) {
        object = {{"id", delivery->id},
                  {"provider", nameOf(delivery->provider)},
                  {"event_id", orNull(delivery->eventId)},
                  {"type", orNull(delivery->type)},
                  {"source", nameOf(delivery->source)},
                  {"record", delivery->record ? json::value(delivery->record->id) : json::value()},
                  {"occurred_at", orNull(delivery->occurredAt)},
                  {"received_at", toRfc3339(delivery->receivedAt)}};
    } else {
        object = {{"actor", orNull(entry.actor)}, {"received_at", toRfc3339(entry.recordedAt)}};
    }
    object["verdict"] = nameOf(entry.verdict);
    object["reason"] = entry.reason.empty() ? json::value() : toJson(entry.reason, FieldType::Sentence);
    object["version"] = entry.version;
    json::array changes;
    for (const FieldChange& change : entry.changes) {
        json::object one{{"field", change.field}, {"before", toJson(change.before)}, {"after", toJson(change.after)}};
        if (!change.record.empty())
            one[nameOf(change.kind)] = change.record;
        changes.push_back(std::move(one));
    }
    object["changes"] = std::move(changes);
    json::array messages;
    for (const MessageInfo& message : entry.messages)
        messages.push_back(messageJson(message, detail));
    object["messages"] = std::move(messages);
    object["payload"] = entry.delivery ? payloadOf(database, entry.delivery->id) : json::value();
    return object;
}

} // namespace

json::object toJson(Connection& database, const RecordDetail& detail) {
    json::object object = toJson(detail.record, systemNow());
    object["kind"] = nameOf(detail.record.key.kind);
    json::array attempts;
    for (const AttemptInfo& attempt : detail.attempts)
        attempts.push_back(json::object{{"id", attempt.id},
                                        {"status", nameOf(attempt.status)},
                                        {"created_at", orNull(attempt.createdAt)},
                                        {"method", orNull(attempt.method)},
                                        {"failure", orNull(attempt.failure)}});
    object["attempts"] = std::move(attempts);
    json::array linked;
    for (const Record& other : detail.linked)
        linked.push_back(json::object{{"kind", nameOf(other.key.kind)},
                                      {"id", other.key.id},
                                      {"status", nameOf(other.status.value())},
                                      {"amount", orNull(other.amount)}});
    object["linked"] = std::move(linked);
    json::array timeline;
    for (const TimelineEntry& entry : detail.timeline)
        timeline.push_back(entryJson(database, entry, detail));
    object["timeline"] = std::move(timeline);
    return object;
}

} // namespace paydesk
