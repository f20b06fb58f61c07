#pragma once

#include "core/model/record.h"
#include "core/net/api_client.h"
#include "core/providers/provider_settings.h"

#include <set>

namespace paydesk {

struct HistoryWindow {
    std::optional<Instant> since; ///< Without it, all that the provider has.
    Instant until;
    Instant now; ///< The same for every page.

    /// The start of what a provider that keeps so much still has, and a sentence if that is less than was asked for.
    std::pair<Instant, std::optional<std::string>> within(std::chrono::days kept, std::string_view what) const;
};

struct HistoryPage {
    std::vector<json::value> payloads; ///< Events, or wrapped answers.
    std::vector<RecordKey> toFetch;
    std::vector<std::string> refused; ///< Why each that is not authentic is not.
    std::optional<std::string> next;
    std::optional<std::string> limit;     ///< What lies outside the provider's window.
    bool needsKnownSubscriptions = false; ///< It has no history of them, so each must be fetched.
};

/// A provider's API, for one thread. Calls throw `ApiError`.
class ProviderApi {
public:
    virtual ~ProviderApi() = default;

    /// The present state of a record and all that belongs to it, as objects for `wrapAnswer`.
    virtual json::array fetch(const RecordKey& key, const std::stop_token& stop) = 0;
    /// Makes one harmless call to see whether the credentials work.
    virtual void probe() = 0;
    /// One page of what happened. The first has an empty cursor.
    virtual HistoryPage history(const HistoryWindow& window, const std::string& cursor,
                                const std::stop_token& stop) = 0;
    /// What an id that is not known here would be the id of.
    virtual std::optional<RecordKey> keyFor(const std::string& id) const = 0;
    virtual std::int64_t callsMade() const = 0;
};

std::set<Provider> providersWithCredentials(const ProviderSettings& settings);

/// For one of `providersWithCredentials`.
std::unique_ptr<ProviderApi> makeApi(Provider provider, const ProviderSettings& settings);

} // namespace paydesk
