#include "core/listing/text_output.h"

#include "core/base/overloaded.h"
#include "core/listing/json_output.h"
#include "core/model/lang.h"

#include <QTimeZone>
#include <fmt/format.h>

#include <charconv>

namespace paydesk {
namespace {

QDateTime inZone(Instant instant, const QTimeZone& zone) {
    return QDateTime::fromSecsSinceEpoch(toSeconds(instant), zone);
}

std::string describe(const Items& items) {
    std::vector<std::string> parts;
    for (const Item& item : items) {
        const std::string name = item.description.value_or(item.product.value_or(item.id));
        // An invoice line's description already begins with its quantity.
        const bool needsQuantity = item.quantity > 1 && name.find("×") == std::string::npos;
        parts.push_back(needsQuantity ? fmt::format("{} × {}", item.quantity.value_or(1), name) : name);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string csvCell(const json::value& value) {
    if (value.is_null())
        return {};
    if (!value.is_string() && !value.is_array())
        return json::serialize(value);
    std::string text = value.is_string() ? std::string(value.get_string()) : json::serialize(value);
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start != std::string::npos && (isOneOf(text[start], '=', '+', '-', '@') || isOneOf(text.front(), '\t', '\r')))
        text.insert(text.begin(), '\'');
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos)
        return text;
    return '"' + QByteArray::fromStdString(text).replace("\"", "\"\"").toStdString() + '"';
}

} // namespace

std::string formatTime(Instant instant, const QTimeZone& zone) {
    return inZone(instant, zone).toString(u"yyyy-MM-dd HH:mm:ss").toStdString();
}

std::string formatSentence(std::string_view sentence, const QTimeZone& zone, std::optional<Instant> sameDayAs) {
    std::string text;
    for (std::size_t mark = 0; (mark = sentence.find("{@")) != std::string_view::npos;) {
        std::int64_t micros = 0;
        const auto [end, error] = std::from_chars(sentence.begin() + mark + 2, sentence.end(), micros);
        if (error != std::errc{} || end == sentence.end() || *end != '}')
            break;
        const QDateTime time = inZone(fromMicros(micros), zone);
        const bool sameDay = sameDayAs && inZone(*sameDayAs, zone).date() == time.date();
        text.append(sentence.substr(0, mark))
            .append(sameDay ? time.toString(u"HH:mm:ss").toStdString() : formatTime(fromMicros(micros), zone));
        sentence = {end + 1, sentence.end()};
    }
    return text.append(sentence);
}

std::string formatValue(const FieldValue& value, FieldType type, const QTimeZone& zone) {
    return std::visit(Overloaded{[](std::monostate) { return std::string(); },
                                 [](bool flag) { return flag ? Lang::tr("yes") : Lang::tr("no"); },
                                 [](std::int64_t count) { return std::to_string(count); },
                                 [&](const std::string& text) {
                                     return type == FieldType::Sentence ? formatSentence(text, zone) : text;
                                 },
                                 [&](Instant instant) { return formatTime(instant, zone); },
                                 [](Money money) { return formatMoney(money); },
                                 [](const Items& items) { return describe(items); }},
                      value);
}

std::string csvHeader(std::span<const Column> columns) {
    std::string line;
    for (const Column& column : columns)
        line.append(line.empty() ? "" : ",").append(column.name);
    return line + "\r\n";
}

std::string csvLine(std::span<const Column> columns, std::span<const FieldValue> values) {
    std::string line;
    for (std::size_t index = 0; index < columns.size(); ++index)
        line.append(index == 0 ? "" : ",").append(csvCell(toJson(values[index], columns[index].type)));
    return line + "\r\n";
}

} // namespace paydesk
