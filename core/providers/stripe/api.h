#pragma once

#include "core/providers/provider_api.h"

namespace paydesk::stripe {

class Api final : public ProviderApi {
public:
    explicit Api(StripeSettings settings);

    json::array fetch(const RecordKey& key, const std::stop_token& stop) override;
    void probe() override;
    HistoryPage history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) override;
    std::optional<RecordKey> keyFor(const std::string& id) const override;
    std::int64_t callsMade() const override { return client_.callsMade(); }

private:
    OutgoingRequest requestFor(const std::string& path) const;
    json::value get(const std::string& path);
    /// `path` ends in '?' or '&'.
    json::array list(const std::string& path);
    void completeList(json::value& object, std::string_view member, const std::string& path);
    void fetchPayment(const std::string& id, json::array& objects);
    HistoryPage loadAccount(const std::string& cursor);
    json::value fetchInvoice(const std::string& id);

    StripeSettings settings_;
    ApiClient client_;
    std::stop_token stop_;
};

} // namespace paydesk::stripe
