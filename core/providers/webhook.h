#pragma once

#include "core/base/json.h"
#include "core/model/record.h"

#include <functional>

namespace paydesk {

struct WebhookRequest {
    std::function<std::string_view(std::string_view name)> header;
    std::string_view body;
    Instant now;
};

/// A delivery is not authentic. The message never repeats any of it.
class NotAuthentic : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Authentic {
    std::string verification;            ///< What was checked, for the journal.
    std::optional<json::value> unpacked; ///< What to journal, where that is not the body itself.
};

/// Throws `NotAuthentic`.
using Verifier = std::function<Authentic(const WebhookRequest&)>;

} // namespace paydesk
