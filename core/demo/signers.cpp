#include "core/demo/signers.h"

#include "core/base/openssl.h"

#include <QByteArray>
#include <openssl/core_names.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace paydesk::demo {
namespace {

struct Party {
    const char* name;
    Key key = makeEllipticKey();
};

void setName(X509_NAME* name, std::string_view commonName) {
    X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, bytesOf(commonName), static_cast<int>(commonName.size()), -1,
                               0);
}

std::string issue(const Party& subject, const Party& issuer, bool isAuthority, const char* marker,
                  const ChainOptions& options) {
    const Owned<X509, X509_free> certificate(X509_new());
    X509* x509 = certificate.get();
    X509_set_version(x509, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(x509), 1);
    ASN1_TIME_set(X509_getm_notBefore(x509), toSeconds(options.validFrom));
    ASN1_TIME_set(X509_getm_notAfter(x509), toSeconds(options.validUntil));
    setName(X509_get_subject_name(x509), subject.name);
    setName(X509_get_issuer_name(x509), issuer.name);
    X509_set_pubkey(x509, subject.key.get());
    const auto extend = [&](const char* name, const char* value) {
        const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(X509V3_EXT_nconf(nullptr, nullptr, name, value));
        X509_add_ext(x509, extension.get(), -1);
    };
    extend("basicConstraints", isAuthority ? "critical,CA:TRUE" : "critical,CA:FALSE");
    if (marker != nullptr)
        extend(marker, "DER:0500");
    X509_sign(x509, issuer.key.get(), EVP_sha256());
    return derOf(certificate.get(), i2d_X509);
}

std::string publicNumber(const Key& key, const char* name) {
    BIGNUM* found = nullptr;
    EVP_PKEY_get_bn_param(key.get(), name, &found);
    const Owned<BIGNUM, BN_free> number(found);
    std::string bytes(static_cast<std::size_t>(BN_num_bytes(found)), '\0');
    BN_bn2bin(found, bufferOf(bytes));
    return toBase64Url(bytes);
}

} // namespace

AppleSigner::AppleSigner(const ChainOptions& options) {
    const Party root{"Stand-in root"};
    const Party intermediate{"Stand-in intermediate"};
    const Party leaf{"Stand-in signer"};
    root_ = issue(root, root, true, nullptr, {});
    json::array chain;
    for (const std::string& der :
         {issue(leaf, intermediate, false, options.marksLeaf ? "1.2.840.113635.100.6.11.1" : nullptr, options),
          issue(intermediate, root, options.intermediateIsAuthority,
                options.marksIntermediate ? "1.2.840.113635.100.6.2.1" : nullptr, {}),
          root_})
        chain.emplace_back(QByteArray::fromStdString(der).toBase64().constData());
    header_ = json::object{{"alg", "ES256"}, {"x5c", std::move(chain)}};
    key_ = leaf.key;
}

std::string AppleSigner::sign(const json::value& payload) const {
    return signJws(header_, payload, key_);
}

json::object AppleSigner::signNested(json::object container) const {
    for (const auto& [opened, sealed] :
         {std::pair{"transactionInfo", "signedTransactionInfo"}, std::pair{"renewalInfo", "signedRenewalInfo"}}) {
        if (const json::value* nested = container.if_contains(opened)) {
            const std::string compact = sign(*nested);
            container.erase(opened);
            container[sealed] = compact;
        }
    }
    return container;
}

std::string AppleSigner::signNotification(json::value opened) const {
    if (json::value* data = opened.as_object().if_contains("data"))
        *data = signNested(data->as_object());
    return sign(opened);
}

GoogleSigner::GoogleSigner() : key_(EVP_RSA_gen(2048), EVP_PKEY_free) {}

std::string GoogleSigner::sign(const json::value& claims, std::string_view keyId) const {
    return signJws(json::object{{"alg", "RS256"}, {"kid", keyId}, {"typ", "JWT"}}, claims, key_);
}

json::value GoogleSigner::publicKeys() const {
    return json::object{{"keys", json::array{json::object{{"kty", "RSA"},
                                                          {"kid", "demo"},
                                                          {"n", publicNumber(key_, OSSL_PKEY_PARAM_RSA_N)},
                                                          {"e", publicNumber(key_, OSSL_PKEY_PARAM_RSA_E)}}}}};
}

Key makeEllipticKey() {
    return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
}

std::string toPem(const Key& privateKey) {
    const Owned<BIO, BIO_free> output(BIO_new(BIO_s_mem()));
    PEM_write_bio_PrivateKey(output.get(), privateKey.get(), nullptr, nullptr, 0, nullptr, nullptr);
    std::string pem(BIO_ctrl_pending(output.get()), '\0');
    BIO_read(output.get(), pem.data(), static_cast<int>(pem.size()));
    return pem;
}

} // namespace paydesk::demo
