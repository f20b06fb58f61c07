#include "core/providers/jws.h"

#include "core/base/openssl.h"
#include "core/model/lang.h"

#include <QByteArray>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

namespace paydesk {
namespace {

constexpr int coordinateBytes = 32;

bool isP256(const Key& key) {
    return EVP_PKEY_get_base_id(key.get()) == EVP_PKEY_EC && EVP_PKEY_get_bits(key.get()) == coordinateBytes * 8;
}

BIGNUM* numberFrom(std::string_view bytes) {
    return BN_bin2bn(bytesOf(bytes), static_cast<int>(bytes.size()), nullptr);
}

/// JWS writes r and s side by side, and OpenSSL wants them in DER.
std::string toDer(std::string_view raw) {
    const Owned<ECDSA_SIG, ECDSA_SIG_free> signature(ECDSA_SIG_new());
    ECDSA_SIG_set0(signature.get(), numberFrom(raw.substr(0, coordinateBytes)),
                   numberFrom(raw.substr(coordinateBytes)));
    return derOf(signature.get(), i2d_ECDSA_SIG);
}

std::string toRaw(std::string_view der) {
    const unsigned char* cursor = bytesOf(der);
    const Owned<ECDSA_SIG, ECDSA_SIG_free> signature(d2i_ECDSA_SIG(nullptr, &cursor, std::ssize(der)));
    std::string raw(2UL * coordinateBytes, '\0');
    BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), bufferOf(raw), coordinateBytes);
    BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), bufferOf(raw) + coordinateBytes, coordinateBytes);
    return raw;
}

} // namespace

Key privateKeyFromPem(std::string_view pem) {
    const Owned<BIO, BIO_free> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
    const auto noPassphrase = [](char*, int, int, void*) { return 0; };
    Key key(PEM_read_bio_PrivateKey(input.get(), nullptr, noPassphrase, nullptr), EVP_PKEY_free);
    ERR_clear_error();
    if (!key)
        throw InputError(Lang::tr("no private key in PEM form, without a passphrase"));
    return key;
}

Key rsaKeyFrom(std::string_view modulus, std::string_view exponent) {
    const Owned<BIGNUM, BN_free> n(numberFrom(fromBase64(modulus)));
    const Owned<BIGNUM, BN_free> e(numberFrom(fromBase64(exponent)));
    const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, n.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, e.get());
    const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
    const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr));
    EVP_PKEY* key = nullptr;
    if (BN_num_bits(n.get()) < 2048 || EVP_PKEY_fromdata_init(context.get()) != 1 ||
        EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1)
        throw InputError(Lang::tr("no RSA key of at least 2048 bits"));
    return {key, EVP_PKEY_free};
}

Jws::Jws(std::string_view compact) {
    const std::size_t first = compact.find('.');
    const std::size_t last = compact.rfind('.');
    if (first == last || compact.find('.', first + 1) != last)
        throw InputError(Lang::tr("a JWS has three parts"));
    header_ = compact.substr(0, first);
    payload_ = compact.substr(first + 1, last - first - 1);
    signature_ = compact.substr(last + 1);
    signed_ = compact.substr(0, last);
}

json::value Jws::header() const {
    return parseJson(fromBase64(header_));
}

json::value Jws::payload() const {
    return parseJson(fromBase64(payload_));
}

bool Jws::isSignedBy(const Key& key) const {
    std::string signature = fromBase64(signature_);
    if (isP256(key) && signature.size() == 2UL * coordinateBytes)
        signature = toDer(signature);
    else if (EVP_PKEY_get_base_id(key.get()) != EVP_PKEY_RSA)
        return false;
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    const bool isValid =
        EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
        EVP_DigestVerify(context.get(), bytesOf(signature), signature.size(), bytesOf(signed_), signed_.size()) == 1;
    ERR_clear_error();
    return isValid;
}

std::string signJws(const json::value& header, const json::value& payload, const Key& key) {
    const std::string text = toBase64Url(json::serialize(header)) + '.' + toBase64Url(json::serialize(payload));
    auto size = static_cast<std::size_t>(EVP_PKEY_get_size(key.get()));
    std::string signature(size, '\0');
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
        EVP_DigestSign(context.get(), bufferOf(signature), &size, bytesOf(text), text.size()) != 1)
        throw InputError(Lang::tr("the private key cannot sign"));
    signature.resize(size);
    return text + '.' + toBase64Url(isP256(key) ? toRaw(signature) : signature);
}

std::string toBase64Url(std::string_view bytes) {
    return QByteArrayView(bytes)
        .toByteArray()
        .toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals)
        .toStdString();
}

std::string fromBase64(std::string_view text) {
    std::string standard(text.substr(0, text.find_last_not_of('=') + 1));
    for (char& letter : standard)
        letter = letter == '-' ? '+' : letter == '_' ? '/' : letter;
    const std::size_t size = standard.size() * 3 / 4;
    standard.append((4 - standard.size() % 4) % 4, 'A');
    std::string bytes(standard.size() / 4 * 3, '\0');
    if (EVP_DecodeBlock(bufferOf(bytes), bytesOf(standard), static_cast<int>(standard.size())) != std::ssize(bytes))
        throw InputError(Lang::tr("not base64"));
    bytes.resize(size);
    return bytes;
}

} // namespace paydesk
