#pragma once

#include "core/base/json.h"
#include "core/model/fields.h"

namespace paydesk {

json::value toJson(const FieldValue& value, FieldType type = FieldType::Text);
json::object toJson(std::span<const Column> columns, std::span<const FieldValue> values);
json::object toJson(const Record& record, Instant now);

} // namespace paydesk
