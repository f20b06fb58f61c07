#pragma once

#include "core/base/json.h"
#include "core/recording/detail.h"

namespace paydesk {

/// The record's fields with its `kind`, `attempts`, `linked` records and `timeline`, payloads included.
json::object toJson(Connection& database, const RecordDetail& detail);

} // namespace paydesk
