#pragma once

#include "core/demo/signers.h"
#include "core/net/http_server.h"
#include "core/providers/provider_settings.h"

#include <map>

namespace paydesk::demo {

/// The part of the App Store Server API that Paydesk calls.
class AppleStandIn {
public:
    AppleSettings settings(const std::string& base) const;
    const AppleSigner& signer() const { return signer_; }

    /// An opened notification.
    void learn(const json::value& notification);
    HttpResponse answer(const HttpRequest& request) const;
    static HttpResponse tooManyRequests();

private:
    bool isAuthorised(const HttpRequest& request) const;
    std::string signedNow(json::value transaction) const;
    HttpResponse transactionsLike(const json::value& transaction, bool onlyRefunded, std::size_t first) const;
    HttpResponse statusOf(const json::value& transaction) const;
    HttpResponse notificationsIn(JsonView window, std::size_t first) const;

    AppleSigner signer_;
    Key apiKey_ = makeEllipticKey();
    std::vector<json::value> notifications_;
    std::map<std::string, json::value> transactions_;
    std::map<std::string, json::value> latest_; ///< The `data` of each subscription's latest period.
};

/// Google's keys, its token endpoint and the part of the Play Developer API that Paydesk calls.
class GoogleStandIn {
public:
    GoogleSettings settings(const std::string& base) const;
    const GoogleSigner& signer() const { return signer_; }

    /// A purchase as in a wrapped answer; with `gone` its token answers 410.
    void learn(JsonView purchase);
    HttpResponse answer(const HttpRequest& request) const;
    static HttpResponse tooManyRequests();

private:
    HttpResponse voided(const HttpRequest& request) const;
    HttpResponse grantToken(const HttpRequest& request) const;

    GoogleSigner signer_;
    std::map<std::string, json::value, std::less<>> resources_; ///< By path below the application.
};

} // namespace paydesk::demo
