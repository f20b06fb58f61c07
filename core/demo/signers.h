#pragma once

#include "core/model/instant.h"
#include "core/providers/jws.h"

namespace paydesk::demo {

struct ChainOptions {
    bool marksLeaf = true;
    bool marksIntermediate = true;
    bool intermediateIsAuthority = true;
    Instant validFrom = fromSeconds(1'500'000'000);
    Instant validUntil = fromSeconds(4'000'000'000);
};

/// Signs as the App Store does, under a root of its own.
class AppleSigner {
public:
    explicit AppleSigner(const ChainOptions& options = {});

    /// In DER.
    const std::string& root() const { return root_; }
    std::string sign(const json::value& payload) const;
    /// The reverse of opening: signs `transactionInfo` and `renewalInfo` where the container has them.
    json::object signNested(json::object container) const;
    std::string signNotification(json::value opened) const;

private:
    std::string root_;
    json::value header_;
    Key key_;
};

/// Signs as Google's accounts do.
class GoogleSigner {
public:
    GoogleSigner();

    std::string sign(const json::value& claims, std::string_view keyId = "demo") const;
    json::value publicKeys() const;
    const Key& key() const { return key_; }

private:
    Key key_;
};

Key makeEllipticKey();
std::string toPem(const Key& privateKey);

} // namespace paydesk::demo
