#pragma once

#include "core/base/json.h"
#include "core/model/record.h"
#include "core/providers/provider_settings.h"

#include <functional>
#include <map>

namespace paydesk {

struct WebhookRequest {
    std::function<std::string_view(std::string_view name)> header;
    std::string_view body;
    Instant now;
    bool mayWait = false;
};

/// A delivery is not authentic. The message never repeats any of it.
class NotAuthentic : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Verifying needs the network first: ask again on a thread that may wait.
class MustWait : public std::exception {};

/// Whether it is authentic cannot be found out just now.
class CannotVerify : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Authentic {
    std::string verification;            ///< What was checked, for the journal.
    std::optional<json::value> unpacked; ///< What to journal, where that is not the body itself.
};

/// Throws one of the three above.
using Verifier = std::function<Authentic(const WebhookRequest&)>;

/// One for each configured provider.
std::map<Provider, Verifier> makeVerifiers(const ProviderSettings& settings);

} // namespace paydesk
