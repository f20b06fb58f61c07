#pragma once

#include "core/providers/jws.h"
#include "core/providers/provider_settings.h"
#include "core/providers/webhook.h"

#include <map>

namespace paydesk::apple {

/// Opens what Apple has signed for one app, on one thread. Throws `NotAuthentic`.
///
/// An opened value is the payload with each nested `signedTransactionInfo` and `signedRenewalInfo` replaced by the
/// `transactionInfo` or `renewalInfo` that it held.
class SignedData {
public:
    explicit SignedData(AppleSettings settings) : settings_(std::move(settings)) {}

    json::value openNotification(std::string_view signedPayload);
    json::value openTransaction(std::string_view signedTransaction);
    json::value openRenewalInfo(std::string_view signedRenewalInfo);
    /// Opens the two nested members of `container`, where it has them.
    void openNested(json::object& container);

private:
    /// A chain that leads to a trusted root. It is remembered, but its dates and each signature are checked anew.
    struct Chain {
        Key leaf;
        Instant validFrom;
        Instant validUntil;
    };

    json::value open(std::string_view compact);
    const Chain& chainOf(const Jws& jws);
    void checkEnvironment(JsonView environment) const;
    void checkBundle(JsonView bundleId) const;

    AppleSettings settings_;
    std::map<std::string, Chain, std::less<>> chains_;
};

Verifier makeVerifier(const AppleSettings& settings);

/// Opens an imported file's entry without verifying anything: the operator vouches for it. Throws `InputError`.
void openUnverified(json::value& entry);

/// Whether the bytes are a certificate, in DER or PEM.
bool isCertificate(const std::string& bytes);

} // namespace paydesk::apple
