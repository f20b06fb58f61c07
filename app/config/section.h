#pragma once

#include "core/base/errors.h"

#include <toml++/toml.h>

#include <filesystem>
#include <set>

namespace paydesk {

/// A table of the configuration. Every error names the file, the line and the key.
class Section {
public:
    Section(const toml::table& table, std::string prefix, std::filesystem::path file, std::set<std::string_view> keys);

    bool has(std::string_view key) const { return table_.contains(key); }
    std::optional<Section> section(std::string_view key, std::set<std::string_view> keys) const;
    std::vector<Section> sections(std::string_view key, const std::set<std::string_view>& keys) const;

    std::optional<std::string> text(std::string_view key) const;
    std::string requiredText(std::string_view key) const;
    /// A single text counts as a list of one.
    std::vector<std::string> texts(std::string_view key) const;
    std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) const;
    std::optional<bool> flag(std::string_view key) const;

    /// Follows "env:NAME" and "file:PATH" in a value of `key`.
    std::string resolve(std::string_view key, const std::string& value) const;
    std::optional<std::string> secret(std::string_view key) const;
    /// The contents of the file that a value of `key` names.
    std::string readFile(std::string_view key, const std::string& path) const;
    /// A provider's address: HTTPS, or HTTP on loopback. Without a slash at its end.
    std::optional<std::string> providerUrl(std::string_view key) const;

    std::string checkedProviderUrl(std::string_view key, const std::string& value) const;

    [[noreturn]] void refuse(std::string_view key, std::string_view problem) const;

private:
    template <class Type> std::optional<Type> exactly(std::string_view key, std::string_view expected) const;

    const toml::table& table_;
    std::string prefix_;
    std::filesystem::path file_;
};

} // namespace paydesk
