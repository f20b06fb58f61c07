#include "core/listing/json_output.h"

#include "core/base/overloaded.h"
#include "core/listing/text_output.h"

#include <QTimeZone>

namespace paydesk {
namespace {

template <class Type> json::value orNull(const std::optional<Type>& value) {
    return value ? json::value(*value) : json::value();
}

} // namespace

json::value toJson(const FieldValue& value, FieldType type) {
    return std::visit(
        Overloaded{[](std::monostate) { return json::value(); }, [](bool flag) { return json::value(flag); },
                   [](std::int64_t count) { return json::value(count); },
                   [&](const std::string& text) {
                       return json::value(type == FieldType::Sentence ? formatSentence(text, QTimeZone::utc()) : text);
                   },
                   [](Instant instant) { return json::value(toRfc3339(instant)); },
                   [](Money money) { return json::value(money.minor); },
                   [](const Items& items) {
                       json::array list;
                       for (const Item& item : items)
                           list.push_back(json::object{{"id", item.id},
                                                       {"product", orNull(item.product)},
                                                       {"quantity", orNull(item.quantity)},
                                                       {"amount", orNull(item.amount)},
                                                       {"description", orNull(item.description)}});
                       return json::value(std::move(list));
                   }},
        value);
}

json::object toJson(std::span<const Column> columns, std::span<const FieldValue> values) {
    json::object object(columns.size());
    for (std::size_t index = 0; index < columns.size(); ++index)
        object.emplace(columns[index].name, toJson(values[index], columns[index].type));
    return object;
}

json::object toJson(const Record& record, Instant now) {
    const auto fields = fieldsOf(record.key.kind);
    json::object object(fields.size());
    for (const Field& field : fields)
        object.emplace(field.column.name, toJson(field.read(record, now)));
    return object;
}

} // namespace paydesk
