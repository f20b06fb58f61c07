#pragma once

#include "core/providers/provider_api.h"

namespace paydesk::stripe {

/// A fifth of Stripe's limit in live mode and most of it in test mode: the merchant's own calls need the rest.
inline constexpr int backgroundRequestsPerSecond = 20;

class Api : public ProviderApi {
public:
    explicit Api(StripeSettings settings, int requestsPerSecond = backgroundRequestsPerSecond);

    json::array fetch(const RecordKey& key, const std::stop_token& stop) override;
    void probe() override;
    HistoryPage history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) override;
    std::optional<RecordKey> keyFor(const std::string& id) const override;
    std::int64_t callsMade() const override { return client_.callsMade(); }

protected:
    OutgoingRequest requestFor(const std::string& path) const;
    json::value get(const std::string& path);
    /// `path` ends in '?' or '&'.
    json::array list(const std::string& path);
    /// Until `take` returns false.
    void page(const std::string& path, const std::function<bool(JsonView object)>& take);
    void completeList(json::value& object, std::string_view member, const std::string& path);
    void fetchPayment(const std::string& id, json::array& objects);
    HistoryPage loadAccount(const std::string& cursor);
    json::value fetchInvoice(const std::string& id);

    StripeSettings settings_;
    ApiClient client_;
    std::stop_token stop_;
};

} // namespace paydesk::stripe
