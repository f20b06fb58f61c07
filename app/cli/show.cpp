#include "app/cli/show.h"

#include "app/cli/terminal.h"
#include "core/base/clock.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/recording/detail_json.h"
#include "core/support/notes.h"

#include <fmt/format.h>

namespace paydesk::cli {
namespace {

std::string heading(const std::string& title) {
    return '\n' + title + '\n';
}

void printEntry(const TimelineEntry& entry, const RecordDetail& detail, const QTimeZone& zone) {
    const auto& delivery = entry.delivery;
    printLine(fmt::format("  {}  {:<13}  {}", formatTime(delivery ? delivery->receivedAt : entry.recordedAt, zone),
                          nameOf(entry.verdict),
                          delivery ? fmt::format("{} {} {}", nameOf(delivery->source), delivery->type.value_or(""),
                                                 delivery->eventId.value_or(""))
                                   : Lang::tr("by {}", entry.actor.value_or(""))));
    if (delivery && delivery->occurredAt)
        printLine("      " + Lang::tr("happened {}", formatTime(*delivery->occurredAt, zone)));
    if (!entry.reason.empty())
        printLine("      " + formatSentence(entry.reason, zone, entry.recordedAt));
    for (const FieldChange& change : entry.changes) {
        const std::string before = formatValue(change.before, FieldType::Text, zone);
        printLine(fmt::format("      {}{}{}: {}{}{}", change.record, change.record.empty() ? "" : " ", change.field,
                              before, before.empty() ? "" : " -> ", formatValue(change.after, FieldType::Text, zone)));
    }
    for (const MessageInfo& message : entry.messages) {
        std::string line = "      " + Lang::tr("announced {}", message.type);
        if (const auto found = detail.dispatches.find(message.number); found != detail.dispatches.end()) {
            for (const Dispatch& dispatch : found->second)
                line += fmt::format("; {}: {}", dispatch.consumer, nameOf(dispatch.state));
        }
        printLine(line);
    }
}

void printDetail(const RecordDetail& detail, const std::vector<Note>& notes, const QTimeZone& zone) {
    json::object fields{{Lang::tr("Kind"), nameOf(detail.record.key.kind)}};
    for (const Field& field : fieldsOf(detail.record.key.kind)) {
        if (const std::string text = formatValue(field.read(detail.record, systemNow()), field.column.type, zone);
            !text.empty())
            fields[field.column.title] = text;
    }
    if (detail.balance)
        fields[Lang::tr("Net of the payment")] = formatMoney(detail.balance->net);
    printSummary(fields, false);
    print(detail.attempts.empty() ? "" : heading(Lang::tr("Attempts")));
    for (const AttemptInfo& attempt : detail.attempts)
        printLine(fmt::format("  {}  {}  {}", attempt.id, nameOf(attempt.status),
                              attempt.failure.value_or(attempt.method.value_or(""))));
    print(detail.linked.empty() ? "" : heading(Lang::tr("Linked")));
    for (const Record& other : detail.linked)
        printLine(fmt::format("  {} {}  {}  {}", nameOf(other.key.kind), other.key.id, nameOf(other.status.value()),
                              other.amount && other.currency ? formatMoney({*other.amount, *other.currency}) : ""));
    print(notes.empty() ? "" : heading(Lang::tr("Notes")));
    for (const Note& note : notes)
        printLine(fmt::format("  {}  {}: {}", formatTime(note.writtenAt, zone), note.author, note.text));
    print(heading(Lang::tr("Timeline")));
    for (const TimelineEntry& entry : detail.timeline)
        printEntry(entry, detail, zone);
}

} // namespace

Exit show(Invocation& call) {
    const RecordKey key = call.record();
    const RecordDetail detail = loadDetail(call.database(), key, 1'000'000).value();
    const auto notes = notesOn(call.database(), key);
    if (!call.flag("json")) {
        printDetail(detail, notes, call.zone());
        return Exit::Done;
    }
    json::object object = toJson(call.database(), detail);
    json::array& list = object["notes"].emplace_array();
    for (const Note& note : notes)
        list.push_back(json::object{{"author", note.author}, {"at", toRfc3339(note.writtenAt)}, {"text", note.text}});
    printJson(object);
    return Exit::Done;
}

} // namespace paydesk::cli
