#include "core/providers/stripe/signature.h"

#include "core/base/crypto.h"
#include "core/model/lang.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace paydesk::stripe {
namespace {

constexpr std::int64_t toleranceSeconds = 300;

struct SignatureHeader {
    std::string_view time;
    std::vector<std::string_view> signatures;
};

SignatureHeader readHeader(std::string_view text) {
    SignatureHeader header;
    while (!text.empty()) {
        const std::string_view part = text.substr(0, text.find(','));
        text.remove_prefix(std::min(text.size(), part.size() + 1));
        if (part.starts_with("t="))
            header.time = part.substr(2);
        else if (part.starts_with("v1="))
            header.signatures.push_back(part.substr(3));
    }
    return header;
}

std::string signatureOf(std::string_view secret, std::string_view time, std::string_view body) {
    return toHex(hmacSha256(secret, std::string(time) + '.', body));
}

Authentic verify(const std::vector<std::string>& secrets, const WebhookRequest& request) {
    const SignatureHeader header = readHeader(request.header("Stripe-Signature"));
    std::uint32_t signedAt = 0;
    const auto [end, error] = std::from_chars(header.time.begin(), header.time.end(), signedAt);
    if (error != std::errc{} || end != header.time.end() || header.signatures.empty())
        throw NotAuthentic(Lang::tr("The Stripe-Signature header is missing, or lacks its time or its v1 signature."));
    for (std::size_t index = 0; index < secrets.size(); ++index) {
        const std::string expected = signatureOf(secrets[index], header.time, request.body);
        if (std::ranges::none_of(header.signatures,
                                 [&](std::string_view given) { return equalInConstantTime(given, expected); }))
            continue;
        const std::int64_t age = toSeconds(request.now) - signedAt;
        if (std::abs(age) > toleranceSeconds)
            throw NotAuthentic(
                age > 0 ? Lang::tr("The signature's time is {} s behind this machine's clock; the limit is {} s.", age,
                                   toleranceSeconds)
                        : Lang::tr("The signature's time is {} s ahead of this machine's clock; the limit is {} s.",
                                   -age, toleranceSeconds));
        return {Lang::tr("signed with secret {}", index + 1), std::nullopt};
    }
    throw NotAuthentic(Lang::tr("The signature matches none of the configured webhook secrets."));
}

} // namespace

Verifier makeVerifier(std::vector<std::string> secrets) {
    return [secrets = std::move(secrets)](const WebhookRequest& request) { return verify(secrets, request); };
}

std::string sign(std::string_view secret, std::string_view body, Instant at) {
    const std::string time = std::to_string(toSeconds(at));
    return fmt::format("t={},v1={}", time, signatureOf(secret, time, body));
}

} // namespace paydesk::stripe
