#include "core/base/crypto.h"

#include "core/base/openssl.h"
#include "core/model/lang.h"

#include <QByteArray>
#include <array>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

namespace paydesk {
std::string sha256(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(bytesOf(bytes), bytes.size(), digest.data());
    return {digest.begin(), digest.end()};
}

std::string hmacSha256(std::string_view key, std::string_view prefix, std::string_view body) {
    const std::string message = std::string(prefix).append(body);
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytesOf(message), message.size(), digest.data(),
             nullptr) == nullptr)
        throw std::runtime_error(Lang::tr("OpenSSL could not compute an HMAC"));
    return {digest.begin(), digest.end()};
}

bool equalInConstantTime(std::string_view one, std::string_view other) {
    return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::string toHex(std::string_view bytes) {
    return QByteArrayView(bytes).toByteArray().toHex().toStdString();
}

} // namespace paydesk
