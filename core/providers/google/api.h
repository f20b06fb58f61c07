#pragma once

#include "core/providers/jws.h"
#include "core/providers/provider_api.h"

namespace paydesk::google {

/// The Play Developer API.
class Api final : public ProviderApi {
public:
    explicit Api(const GoogleSettings& settings);

    json::array fetch(const RecordKey& key, const std::stop_token& stop) override;
    void probe() override;
    HistoryPage history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) override;
    std::optional<RecordKey> keyFor(const std::string& id) const override;
    std::int64_t callsMade() const override { return client_.callsMade(); }

private:
    void signIn();
    json::value get(const std::string& path);
    /// None if Google does not have it, or no longer.
    std::optional<json::value> getIfThere(const std::string& path);
    void addOrder(JsonView id, json::object& purchase);

    GoogleSettings settings_;
    Key key_;
    ApiClient client_;
    std::string accessToken_;
    Instant signInAgainAt_;
    std::stop_token stop_;
};

} // namespace paydesk::google
