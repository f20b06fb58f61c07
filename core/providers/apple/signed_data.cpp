#include "core/providers/apple/signed_data.h"

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/base/openssl.h"
#include "core/model/lang.h"

#include <QScopeGuard>
#include <algorithm>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace paydesk::apple {
namespace {

using Certificate = Owned<X509, X509_free>;

constexpr std::string_view appleRootG3Sha256 = "63343abfb89a6a03ebb57e9b3f5fa7be7c4f5c756f3017b3a8c488c3653e9179";
constexpr const char* leafMarker = "1.2.840.113635.100.6.11.1";
constexpr const char* intermediateMarker = "1.2.840.113635.100.6.2.1";
constexpr Duration clockSkew = 60s;
constexpr std::size_t mostChains = 64;

Certificate readCertificate(const std::string& bytes) {
    const Owned<BIO, BIO_free> input(BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())));
    // DER begins with a sequence.
    return Certificate(bytes.starts_with('\x30') ? d2i_X509_bio(input.get(), nullptr)
                                                 : PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr));
}

bool isIssuedBy(const Certificate& subject, const Certificate& issuer) {
    return issuer && X509_NAME_cmp(X509_get_issuer_name(subject.get()), X509_get_subject_name(issuer.get())) == 0 &&
           X509_verify(subject.get(), X509_get0_pubkey(issuer.get())) == 1;
}

bool hasExtension(const Certificate& certificate, const char* oid) {
    const Owned<ASN1_OBJECT, ASN1_OBJECT_free> object(OBJ_txt2obj(oid, 1));
    return X509_get_ext_by_OBJ(certificate.get(), object.get(), -1) >= 0;
}

Instant instantOf(const ASN1_TIME* time) {
    std::tm parts{};
    if (ASN1_TIME_to_tm(time, &parts) != 1)
        throw NotAuthentic(Lang::tr("A certificate has an unreadable date."));
    return fromSeconds(timegm(&parts));
}

Certificate trustedRootOf(const Certificate& intermediate, const std::string& supplied,
                          std::vector<std::string> roots) {
    if (toHex(sha256(supplied)) == appleRootG3Sha256)
        roots.push_back(supplied);
    for (const std::string& bytes : roots) {
        if (Certificate root = readCertificate(bytes); isIssuedBy(intermediate, root))
            return root;
    }
    throw NotAuthentic(Lang::tr("The certificate chain leads neither to Apple Root CA G3 nor to one of extra_roots."));
}

/// Reading what is not yet known to be authentic can only show that it is not.
template <class Read> auto refusingMalformed(const Read& read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw NotAuthentic(Lang::tr("Not signed data from Apple: {}.", error.what()));
    }
}

template <class Open>
void replaceSigned(json::object& container, std::string_view from, std::string_view to, const Open& open) {
    const json::value* found = container.if_contains(from);
    if (found == nullptr || found->is_null())
        return;
    const json::value opened = open(JsonView(*found, from).requiredText());
    container.erase(from);
    container[to] = opened;
}

} // namespace

const SignedData::Chain& SignedData::chainOf(const Jws& jws) {
    if (const auto known = chains_.find(jws.encodedHeader()); known != chains_.end())
        return known->second;
    const auto clearErrors = qScopeGuard(ERR_clear_error);
    const json::value header = jws.header();
    const auto x5c = JsonView(header)["x5c"].elements();
    if (!JsonView(header)["alg"].is("ES256") || x5c.size() != 3)
        throw NotAuthentic(Lang::tr("The header does not name ES256 and three certificates."));
    const Certificate leaf = readCertificate(fromBase64(x5c[0].requiredText()));
    const Certificate intermediate = readCertificate(fromBase64(x5c[1].requiredText()));
    if (!leaf || !intermediate)
        throw NotAuthentic(Lang::tr("A certificate is unreadable."));
    const Certificate root = trustedRootOf(intermediate, fromBase64(x5c[2].requiredText()), settings_.extraRoots);
    if (X509_check_ca(intermediate.get()) != 1 || !isIssuedBy(leaf, intermediate))
        throw NotAuthentic(Lang::tr("The signing certificate was not issued by the intermediate authority."));
    if (!hasExtension(leaf, leafMarker) || !hasExtension(intermediate, intermediateMarker))
        throw NotAuthentic(Lang::tr("The certificates are not marked for signing App Store data."));

    Chain chain{{X509_get_pubkey(leaf.get()), EVP_PKEY_free}, Instant::min(), Instant::max()};
    if (!chain.leaf || EVP_PKEY_get_base_id(chain.leaf.get()) != EVP_PKEY_EC)
        throw NotAuthentic(Lang::tr("The signing certificate has no elliptic-curve key."));
    for (const Certificate* certificate : {&leaf, &intermediate, &root}) {
        chain.validFrom = std::max(chain.validFrom, instantOf(X509_get0_notBefore(certificate->get())));
        chain.validUntil = std::min(chain.validUntil, instantOf(X509_get0_notAfter(certificate->get())));
    }
    if (chains_.size() >= mostChains)
        chains_.clear();
    return chains_.emplace(jws.encodedHeader(), std::move(chain)).first->second;
}

json::value SignedData::open(std::string_view compact) {
    return refusingMalformed([&] {
        const Jws jws(compact);
        const Chain& chain = chainOf(jws);
        if (!jws.isSignedBy(chain.leaf))
            throw NotAuthentic(Lang::tr("The signature does not match."));
        json::value payload = jws.payload();
        const std::int64_t seconds =
            JsonView(payload)["signedDate"].looseInteger().value_or(toSeconds(systemNow()) * 1000) / 1000;
        if (seconds < toSeconds(chain.validFrom - clockSkew) || seconds > toSeconds(chain.validUntil + clockSkew))
            throw NotAuthentic(Lang::tr("The certificates were not valid when it was signed."));
        return payload;
    });
}

void SignedData::checkEnvironment(JsonView environment) const {
    if (std::ranges::none_of(settings_.environments, [&](const std::string& name) { return environment.is(name); }))
        throw NotAuthentic(environment.is("Sandbox")
                               ? Lang::tr("It is from the Sandbox, which is not in apple.environments.")
                               : Lang::tr("It is from an environment that is not in apple.environments."));
}

void SignedData::checkBundle(JsonView bundleId) const {
    if (!bundleId.is(settings_.bundleId))
        throw NotAuthentic(Lang::tr("It is for another app than apple.bundle_id."));
}

json::value SignedData::openTransaction(std::string_view signedTransaction) {
    json::value transaction = open(signedTransaction);
    checkBundle(JsonView(transaction)["bundleId"]);
    checkEnvironment(JsonView(transaction)["environment"]);
    return transaction;
}

json::value SignedData::openRenewalInfo(std::string_view signedRenewalInfo) {
    json::value renewal = open(signedRenewalInfo);
    checkEnvironment(JsonView(renewal)["environment"]);
    return renewal;
}

void SignedData::openNested(json::object& container) {
    replaceSigned(container, "signedTransactionInfo", "transactionInfo",
                  [&](const std::string& text) { return openTransaction(text); });
    replaceSigned(container, "signedRenewalInfo", "renewalInfo",
                  [&](const std::string& text) { return openRenewalInfo(text); });
}

json::value SignedData::openNotification(std::string_view signedPayload) {
    json::value notification = open(signedPayload);
    refusingMalformed([&] {
        JsonView container;
        for (const std::string_view name : {"data", "summary", "externalPurchaseToken", "appData"})
            container = container ? container : JsonView(notification)[name];
        const auto external = container["externalPurchaseId"].text();
        const json::value environment = external
                                            ? json::value(external->starts_with("SANDBOX") ? "Sandbox" : "Production")
                                            : container["environment"].raw();
        checkBundle(container["bundleId"]);
        checkEnvironment(JsonView(environment));
        if (environment == "Production" && container["appAppleId"].integer() != settings_.appAppleId)
            throw NotAuthentic(Lang::tr("It is for another app than apple.app_apple_id."));
        if (json::value* data = notification.as_object().if_contains("data"); data != nullptr && data->is_object()) {
            openNested(data->get_object());
            for (const std::string_view name : {"transactionInfo", "renewalInfo"}) {
                if (const JsonView nested = JsonView(*data)[name]; nested && nested["environment"].raw() != environment)
                    throw NotAuthentic(Lang::tr("Its nested data is from another environment."));
            }
        }
    });
    return notification;
}

Verifier makeVerifier(const AppleSettings& settings) {
    return [signedData = std::make_shared<SignedData>(settings)](const WebhookRequest& request) {
        const std::string compact =
            refusingMalformed([&] { return JsonView(parseJson(request.body))["signedPayload"].requiredText(); });
        return Authentic{Lang::tr("signed by a trusted chain"), signedData->openNotification(compact)};
    };
}

void openUnverified(json::value& entry) {
    const auto open = [](const std::string& text) { return Jws(text).payload(); };
    if (const auto compact = (entry.is_string() ? JsonView(entry) : JsonView(entry)["signedPayload"]).text())
        entry = open(*compact);
    json::value& container = JsonView(entry)["data"].isObject() ? entry.at("data") : entry;
    if (json::object* object = container.if_object()) {
        replaceSigned(*object, "signedTransactionInfo", "transactionInfo", open);
        replaceSigned(*object, "signedRenewalInfo", "renewalInfo", open);
    }
}

bool isCertificate(const std::string& bytes) {
    const auto clearErrors = qScopeGuard(ERR_clear_error);
    return readCertificate(bytes) != nullptr;
}

} // namespace paydesk::apple
