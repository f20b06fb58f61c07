#pragma once

#include "core/model/instant.h"
#include "core/model/lang.h"
#include "core/model/money.h"
#include "core/model/names.h"

#include <variant>
#include <vector>

namespace paydesk {

struct Blob {
    std::string bytes;
};

/// A statement's parameter. Flags and instants are stored as integers and enums by name. A vector stands for the
/// list in `IN (?*)`.
struct Value {
    std::variant<std::monostate, std::int64_t, std::string, Blob, std::vector<std::int64_t>, std::vector<std::string>>
        held;

    Value() = default;
    template <std::integral Integer> Value(Integer integer) : held(static_cast<std::int64_t>(integer)) {}
    template <Named Enum> Value(Enum value) : Value(nameOf(value)) {}
    Value(std::string text) : held(std::move(text)) {}
    Value(std::string_view text) : held(std::string(text)) {}
    Value(const char* text) : held(std::string(text)) {}
    Value(Blob blob) : held(std::move(blob)) {}
    Value(Instant instant) : held(toMicros(instant)) {}
    Value(Duration duration) : held(duration.count()) {}
    Value(Currency currency) : Value(currency.code()) {}
    Value(std::vector<std::int64_t> list) : held(std::move(list)) {}
    Value(std::vector<std::string> list) : held(std::move(list)) {}
    template <class Inner> Value(const std::optional<Inner>& value) : Value(value ? Value(*value) : Value()) {}
};

using Values = std::vector<Value>;

template <class... Cells> void appendRow(Values& values, Cells&&... cells) {
    (values.emplace_back(std::forward<Cells>(cells)), ...);
}

/// The current row of a result, valid during the callback that receives it.
class SqlRow {
public:
    virtual ~SqlRow() = default;

    virtual bool isNull(int column) const = 0;
    virtual std::int64_t integer(int column) const = 0;
    virtual std::string_view bytes(int column) const = 0;

    std::string text(int column) const { return std::string(bytes(column)); }
    Instant instant(int column) const { return fromMicros(integer(column)); }

    template <class Type> Type get(int column) const {
        if constexpr (Named<Type>)
            return known(fromName<Type>(bytes(column)), column);
        else if constexpr (std::is_same_v<Type, Currency>)
            return known(Currency::parse(bytes(column)), column);
        else if constexpr (std::is_same_v<Type, Instant>)
            return instant(column);
        else if constexpr (std::is_same_v<Type, std::string>)
            return text(column);
        else
            return static_cast<Type>(integer(column));
    }

    template <class Type> std::optional<Type> maybe(int column) const {
        return isNull(column) ? std::nullopt : std::optional(get<Type>(column));
    }

private:
    template <class Type> Type known(const std::optional<Type>& value, int column) const {
        if (!value)
            throw std::runtime_error(Lang::tr("the database holds the unknown value \"{}\"", text(column)));
        return *value;
    }
};

} // namespace paydesk
