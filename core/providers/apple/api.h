#pragma once

#include "core/providers/apple/signed_data.h"
#include "core/providers/provider_api.h"

namespace paydesk::apple {

/// The App Store Server API. All that it returns has been verified and opened.
class Api final : public ProviderApi {
public:
    explicit Api(const AppleSettings& settings);

    json::array fetch(const RecordKey& key, const std::stop_token& stop) override;
    void probe() override;
    HistoryPage history(const HistoryWindow& window, const std::string& cursor, const std::stop_token& stop) override;
    std::optional<RecordKey> keyFor(const std::string& id) const override;
    std::int64_t callsMade() const override { return client_.callsMade(); }

    json::value transaction(const std::string& id);
    /// With `status`, `transactionInfo` and `renewalInfo`.
    json::value subscriptionStatus(const std::string& originalId);
    /// Transactions of the customer who made this one.
    json::array transactions(const std::string& anyId);
    json::array refunds(const std::string& anyId);
    /// By the order id on a customer's receipt.
    json::array order(const std::string& orderId);

private:
    OutgoingRequest requestFor(const std::string& url, std::optional<std::string> body = {}) const;
    /// Calls `ask` with each environment's address until one knows the answer.
    template <class Ask> auto inAnyEnvironment(const Ask& ask);
    json::value get(const std::string& path);
    json::array transactionPages(const std::string& path);
    void addTransactions(JsonView answer, json::array& transactions);

    AppleSettings settings_;
    std::vector<std::string> bases_;
    Key key_;
    SignedData signedData_;
    ApiClient client_;
    std::stop_token stop_;
};

} // namespace paydesk::apple
