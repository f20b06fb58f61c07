#pragma once

#include "core/base/json.h"

#include <memory>

struct evp_pkey_st;

namespace paydesk {

using Key = std::shared_ptr<evp_pkey_st>;

/// Throws `InputError`.
Key privateKeyFromPem(std::string_view pem);
/// From the base64url modulus and exponent of a JWK. Throws `InputError`.
Key rsaKeyFrom(std::string_view modulus, std::string_view exponent);

/// A compact JWS, cut up but not verified. It points into the text. All that reads it throws `InputError`.
class Jws {
public:
    explicit Jws(std::string_view compact);

    std::string_view encodedHeader() const { return header_; }
    json::value header() const;
    json::value payload() const;

    /// ES256 for a P-256 key and RS256 for an RSA key. The key chooses, never the header.
    bool isSignedBy(const Key& key) const;

private:
    std::string_view header_;
    std::string_view payload_;
    std::string_view signature_;
    std::string_view signed_;
};

std::string signJws(const json::value& header, const json::value& payload, const Key& key);

std::string toBase64Url(std::string_view bytes);
/// Either alphabet, with or without padding. Throws `InputError`.
std::string fromBase64(std::string_view text);

} // namespace paydesk
