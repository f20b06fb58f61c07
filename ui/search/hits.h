#pragma once

#include "ui/health/findings.h"

#include <QTimeZone>

#include <optional>
#include <string>
#include <vector>

namespace paydesk::ui {

/// For a lane: searches, and puts each hit into words.
std::vector<Finding> findHits(Connection& database, const std::string& text, const QTimeZone& zone);

/// The record that a text would name, going by the shape of each provider's ids.
std::optional<RecordKey> keyByShape(const QString& text);

} // namespace paydesk::ui
