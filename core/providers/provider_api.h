#pragma once

#include "core/model/record.h"
#include "core/net/api_client.h"
#include "core/providers/provider_settings.h"

#include <set>

namespace paydesk {

/// A provider's API, for one thread. Calls throw `ApiError`.
class ProviderApi {
public:
    virtual ~ProviderApi() = default;

    /// The present state of a record and all that belongs to it, as objects for `wrapAnswer`.
    virtual json::array fetch(const RecordKey& key, const std::stop_token& stop) = 0;
    /// Makes one harmless call to see whether the credentials work.
    virtual void probe() = 0;
};

std::set<Provider> providersWithCredentials(const ProviderSettings& settings);

/// For one of `providersWithCredentials`.
std::unique_ptr<ProviderApi> makeApi(Provider provider, const ProviderSettings& settings);

} // namespace paydesk
