#pragma once

#include "core/node/settings.h"

#include <QColor>

namespace paydesk::ui {

enum class Origin : std::uint8_t { Configuration, Profile, Demo };

/// A database that the console can open.
struct Target {
    Origin origin = Origin::Configuration;
    QString name;
    QColor color;      ///< Invalid for none.
    Settings settings; ///< The demo uses only its time zone.
};

} // namespace paydesk::ui
