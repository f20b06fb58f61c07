#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <type_traits>

namespace paydesk {

/// An enum with a `namesOf` overload beside it. The names appear in JSON and SQL, and the numbers in stored
/// state, so such an enum only ever grows at its end.
template <class Enum>
concept Named = std::is_enum_v<Enum> && requires(Enum value) { namesOf(value); };

template <class... Text> constexpr auto names(Text... text) {
    return std::array<std::string_view, sizeof...(text)>{text...};
}

template <Named Enum> constexpr std::string_view nameOf(Enum value) {
    constexpr auto all = namesOf(Enum{});
    return all.at(static_cast<std::size_t>(value));
}

template <Named Enum> constexpr std::optional<Enum> fromName(std::string_view name) {
    constexpr auto all = namesOf(Enum{});
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index] == name)
            return static_cast<Enum>(index);
    }
    return std::nullopt;
}

template <class Value, class... Choices> constexpr bool isOneOf(const Value& value, const Choices&... choices) {
    return ((value == choices) || ...);
}

} // namespace paydesk
