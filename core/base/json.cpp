#include "core/base/json.h"

#include "core/model/lang.h"

#include <boost/json/src.hpp>

#include <algorithm>
#include <charconv>

namespace paydesk {

json::value parseJson(std::string_view text) {
    json::error_code error;
    json::parse_options options;
    options.max_depth = deepestJson;
    json::value value =
        json::parse(text, error, json::make_shared_resource<json::monotonic_resource>(text.size() * 3), options);
    if (error == json::error::too_deep)
        throw TooDeepError(Lang::tr("the JSON is nested more than {} deep", deepestJson));
    if (error)
        throw InputError(Lang::tr("not valid JSON in UTF-8: {}", error.message()));
    return value;
}

JsonView JsonView::operator[](std::string_view name) const {
    JsonView member;
    member.value_ = isObject() ? value_->get_object().if_contains(name) : nullptr;
    member.name_ = name;
    return member;
}

const json::value& JsonView::raw() const {
    static const json::value null;
    return value_ != nullptr ? *value_ : null;
}

std::optional<std::string> JsonView::text() const {
    if (!*this || is(""))
        return std::nullopt;
    if (!isText())
        refuse(Lang::tr("text"));
    std::string text(value_->get_string());
    // PostgreSQL's text cannot hold it.
    std::ranges::replace(text, '\0', '?');
    return text;
}

std::string JsonView::requiredText() const {
    auto found = text();
    if (!found)
        throw InputError(Lang::tr("\"{}\" is missing", name_));
    return std::move(*found);
}

std::optional<std::int64_t> JsonView::integer() const {
    if (!*this)
        return std::nullopt;
    json::error_code error;
    const auto number = value_->to_number<std::int64_t>(error);
    if (error)
        refuse(Lang::tr("a whole number"));
    return number;
}

std::optional<std::int64_t> JsonView::looseInteger() const {
    if (isText()) {
        const std::string_view digits = value_->get_string();
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        if (error != std::errc{} || end != digits.data() + digits.size())
            refuse(Lang::tr("a whole number"));
        return number;
    }
    if (*this && value_->is_double() && std::abs(value_->get_double()) < 1e18)
        return static_cast<std::int64_t>(value_->get_double());
    return integer();
}

std::optional<bool> JsonView::flag() const {
    if (!*this)
        return std::nullopt;
    if (!value_->is_bool())
        refuse(Lang::tr("true or false"));
    return value_->get_bool();
}

std::vector<JsonView> JsonView::elements() const {
    std::vector<JsonView> all;
    if (!*this)
        return all;
    if (!value_->is_array())
        refuse(Lang::tr("an array"));
    for (const json::value& element : value_->get_array())
        all.emplace_back(element, name_);
    return all;
}

void JsonView::refuse(std::string_view expected) const {
    throw InputError(Lang::tr("\"{}\" should be {}", name_, expected));
}

} // namespace paydesk
