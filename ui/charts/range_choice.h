#pragma once

#include "core/model/instant.h"

#include <QComboBox>

namespace paydesk::ui {

/// How far back a chart looks, from 2 minutes to 30 days. The choice is remembered under `key`.
QComboBox* makeRangeChoice(const QString& key, Duration initial);
Duration rangeOf(const QComboBox& choice);

} // namespace paydesk::ui
