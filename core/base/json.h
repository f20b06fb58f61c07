#pragma once

#include "core/base/errors.h"

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <optional>
#include <vector>

namespace paydesk {

namespace json = boost::json;

inline constexpr std::size_t deepestJson = 64;

/// Throws `InputError`, or its kind `TooDeepError`.
json::value parseJson(std::string_view text);

/// A place in somebody else's JSON. A missing or null place reads as nothing; one of the wrong type throws
/// `InputError` with its name.
class JsonView {
public:
    JsonView() = default;
    explicit JsonView(const json::value& value, std::string_view name = "the value") : value_(&value), name_(name) {}

    /// Nothing, unless this is an object with that member.
    JsonView operator[](std::string_view name) const;

    explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }
    bool has(std::string_view name) const { return isObject() && value_->get_object().contains(name); }
    bool isObject() const { return value_ != nullptr && value_->is_object(); }
    bool isText() const { return value_ != nullptr && value_->is_string(); }
    bool is(std::string_view text) const { return isText() && value_->get_string() == text; }
    const json::value& raw() const;

    /// An empty text is nothing too.
    std::optional<std::string> text() const;
    std::string requiredText() const;
    std::optional<std::int64_t> integer() const;
    /// Also a number written as text or with a fraction, which is cut off.
    std::optional<std::int64_t> looseInteger() const;
    std::optional<bool> flag() const;
    std::vector<JsonView> elements() const;

    [[noreturn]] void refuse(std::string_view expected) const;

private:
    const json::value* value_ = nullptr;
    std::string_view name_;
};

} // namespace paydesk
