#pragma once

#include "core/model/fields.h"

namespace paydesk {

template <class Type> FieldValue fieldOf(const std::optional<Type>& value) {
    return value ? FieldValue(*value) : FieldValue();
}

} // namespace paydesk
