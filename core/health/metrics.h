#pragma once

#include "core/database/connection.h"

namespace paydesk {

/// The console's figures in Prometheus's text format. They come from the database, so every node gives the same.
std::string prometheusMetrics(Connection& database);

} // namespace paydesk
