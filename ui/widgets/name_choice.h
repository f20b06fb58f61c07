#pragma once

#include "core/model/record.h"

#include <QString>

#include <optional>
#include <span>
#include <string>
#include <string_view>

class QComboBox;

namespace paydesk::ui {

/// Offers "Any `purpose`" and then each of `names`, and is tinted while it narrows something down.
QComboBox* makeNameChoice(const QString& name, const QString& purpose, std::span<const std::string_view> names);
/// None stands for any.
std::optional<std::string> nameIn(const QComboBox& choice);
void chooseName(QComboBox& choice, const std::optional<std::string>& name);

QComboBox* makeProviderChoice(const QString& name);
std::optional<Provider> providerIn(const QComboBox& choice);

} // namespace paydesk::ui
