#include "app/config/section.h"

#include "core/base/loopback.h"
#include "core/model/lang.h"

#include <QFile>
#include <QTextStream>
#include <QUrl>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {

Section::Section(const toml::table& table, std::string prefix, std::filesystem::path file,
                 std::set<std::string_view> keys)
    : table_(table), prefix_(std::move(prefix)), file_(std::move(file)) {
    for (const auto& [key, value] : table_) {
        if (!keys.contains(key.str()))
            refuse(key.str(), Lang::tr("is no setting here; these are: {}", fmt::join(keys, ", ")));
    }
}

void Section::refuse(std::string_view key, std::string_view problem) const {
    const toml::node* node = table_.get(key);
    const auto line = (node != nullptr ? node->source() : table_.source()).begin.line;
    throw UsageError(Lang::tr("{}, line {}: {}{} {}", file_.string(), line, prefix_, key, problem));
}

template <class Type> std::optional<Type> Section::exactly(std::string_view key, std::string_view expected) const {
    auto value = table_[key].value_exact<Type>();
    if (!value && has(key))
        refuse(key, Lang::tr("must be {}", expected));
    return value;
}

std::optional<Section> Section::section(std::string_view key, std::set<std::string_view> keys) const {
    if (!has(key))
        return std::nullopt;
    if (!table_[key].is_table())
        refuse(key, Lang::tr("must be a section, written [{}]", key));
    return Section(*table_[key].as_table(), fmt::format("{}.", key), file_, std::move(keys));
}

std::vector<Section> Section::sections(std::string_view key, const std::set<std::string_view>& keys) const {
    std::vector<Section> all;
    if (!has(key))
        return all;
    if (!table_[key].is_array_of_tables())
        refuse(key, Lang::tr("must be sections, each written [[{}]]", key));
    for (const toml::node& node : *table_[key].as_array())
        all.emplace_back(*node.as_table(), fmt::format("{}.", key), file_, keys);
    return all;
}

std::optional<std::string> Section::text(std::string_view key) const {
    auto value = exactly<std::string>(key, Lang::tr("a text in quotes"));
    if (value && value->empty())
        refuse(key, Lang::tr("must not be empty"));
    return value;
}

std::string Section::requiredText(std::string_view key) const {
    auto value = text(key);
    if (!value)
        refuse(key, Lang::tr("is missing"));
    return *value;
}

std::vector<std::string> Section::texts(std::string_view key) const {
    const toml::array* array = table_[key].as_array();
    if (array == nullptr)
        return has(key) ? std::vector{requiredText(key)} : std::vector<std::string>{};
    std::vector<std::string> all;
    for (const toml::node& node : *array)
        all.push_back(node.value_or(std::string()));
    if (all.empty() || std::ranges::any_of(all, &std::string::empty))
        refuse(key, Lang::tr("must be a list of one or more texts, none of them empty"));
    return all;
}

std::optional<std::int64_t> Section::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
    const std::string expected = Lang::tr("a whole number from {} to {}, without quotes", least, most);
    const auto value = exactly<std::int64_t>(key, expected);
    if (value && (*value < least || *value > most))
        refuse(key, Lang::tr("must be {}", expected));
    return value;
}

std::optional<bool> Section::flag(std::string_view key) const {
    return exactly<bool>(key, Lang::tr("true or false, without quotes"));
}

std::string Section::readFile(std::string_view key, const std::string& path) const {
    QFile file(file_.parent_path() / path);
    if (!file.open(QIODevice::ReadOnly))
        refuse(key, Lang::tr("names {}, which cannot be read: {}", file.fileName().toStdString(),
                             file.errorString().toStdString()));
    return file.read(1 << 20).toStdString();
}

std::string Section::resolve(std::string_view key, const std::string& value) const {
    QString secret = QString::fromStdString(value);
    if (value.starts_with("env:"))
        secret = qEnvironmentVariable(value.substr(4).c_str());
    else if (value.starts_with("file:"))
        secret = QTextStream(QByteArray::fromStdString(readFile(key, value.substr(5)))).readAll();
    if (secret.trimmed().isEmpty())
        refuse(key, Lang::tr("is \"{}\", which is empty or not set", value));
    return secret.trimmed().toStdString();
}

std::optional<std::string> Section::secret(std::string_view key) const {
    const auto value = text(key);
    return value ? std::optional(resolve(key, *value)) : std::nullopt;
}

std::optional<std::string> Section::providerUrl(std::string_view key) const {
    const auto value = text(key);
    return value ? std::optional(checkedProviderUrl(key, *value)) : std::nullopt;
}

std::string Section::checkedProviderUrl(std::string_view key, const std::string& value) const {
    const QUrl url(QString::fromStdString(value), QUrl::StrictMode);
    if (url.host().isEmpty() || (url.scheme() != "https" && !(url.scheme() == "http" && isLoopback(url.host()))))
        refuse(key, Lang::tr("must be an https:// address; plain http:// is accepted for loopback only"));
    return url.toString(QUrl::StripTrailingSlash | QUrl::FullyEncoded).toStdString();
}

} // namespace paydesk
