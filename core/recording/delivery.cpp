#include "core/recording/delivery.h"

#include "core/base/crypto.h"
#include "core/model/lang.h"

#include <QFile>
#include <zstd.h>

namespace paydesk {
namespace {

/// The first byte of a stored payload names its dictionary, which therefore never changes.
constexpr char firstDictionary = 1;

const QByteArray& dictionary() {
    static const QByteArray bytes = [] {
        QFile file(":/journal/dictionary_1.txt");
        if (!file.open(QIODevice::ReadOnly))
            throw std::logic_error("the journal's dictionary is not built in");
        return file.readAll();
    }();
    return bytes;
}

template <class Type> using Owned = std::unique_ptr<Type, std::size_t (*)(Type*)>;

std::size_t checked(std::size_t result) {
    if (ZSTD_isError(result) != 0)
        throw std::runtime_error(Lang::tr("a stored payload is damaged: {}", ZSTD_getErrorName(result)));
    return result;
}

Parsed unreadable(std::string_view text, std::string_view why) {
    return {.eventId = "sha256:" + toHex(sha256(text).substr(0, 16)),
            .note = Lang::tr("Not understood: {}.", why),
            .hasFailed = true};
}

} // namespace

std::string packPayload(std::string_view text) {
    static const Owned<ZSTD_CDict> prepared(
        ZSTD_createCDict(dictionary().data(), static_cast<std::size_t>(dictionary().size()), 1), ZSTD_freeCDict);
    thread_local const Owned<ZSTD_CCtx> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    std::string buffer(1 + ZSTD_compressBound(text.size()), firstDictionary);
    return buffer.substr(0, 1 + checked(ZSTD_compress_usingCDict(context.get(), &buffer[1], buffer.size() - 1,
                                                                 text.data(), text.size(), prepared.get())));
}

std::string unpackPayload(std::string_view packed) {
    static const Owned<ZSTD_DDict> prepared(
        ZSTD_createDDict(dictionary().data(), static_cast<std::size_t>(dictionary().size())), ZSTD_freeDDict);
    thread_local const Owned<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!packed.starts_with(firstDictionary))
        throw std::runtime_error(Lang::tr("a stored payload has an unknown format"));
    packed.remove_prefix(1);
    std::string text(checked(ZSTD_getFrameContentSize(packed.data(), packed.size())), '\0');
    checked(ZSTD_decompress_usingDDict(context.get(), text.data(), text.size(), packed.data(), packed.size(),
                                       prepared.get()));
    return text;
}

Parsed parseStored(Provider provider, std::string_view packed) {
    const std::string text = unpackPayload(packed);
    try {
        return parsePayload(provider, parseJson(text));
    } catch (const InputError& error) {
        return unreadable(text, error.what());
    }
}

Delivery prepareDelivery(Provider provider, Source source, json::value payload, std::string verification,
                         Instant receivedAt) {
    removeSecrets(provider, payload);
    return {provider,
            source,
            receivedAt,
            std::move(verification),
            packPayload(json::serialize(payload)),
            parsePayload(provider, payload)};
}

Delivery prepareUnreadable(Provider provider, std::string_view body, std::string_view why, std::string verification,
                           Instant receivedAt) {
    const std::string text = withoutSecrets(body);
    return {provider, Source::Webhook, receivedAt, std::move(verification), packPayload(text), unreadable(text, why)};
}

Delivery prepareRejection(Provider provider, std::string why, Instant receivedAt) {
    return {.provider = provider,
            .source = Source::Webhook,
            .receivedAt = receivedAt,
            .verification = "failed",
            .rejection = std::move(why)};
}

std::vector<Delivery> reloadDeliveries(Connection& database, std::vector<std::int64_t> ids) {
    return database.collect("SELECT id, provider, source, received_at, verification, payload FROM deliveries "
                            "WHERE id IN (?*) AND payload IS NOT NULL ORDER BY received_at, id",
                            {std::move(ids)}, [](const SqlRow& row) {
                                const auto provider = row.get<Provider>(1);
                                return Delivery{.provider = provider,
                                                .source = row.get<Source>(2),
                                                .receivedAt = row.instant(3),
                                                .verification = row.text(4),
                                                .parsed = parseStored(provider, row.bytes(5)),
                                                .storedAs = row.integer(0)};
                            });
}

} // namespace paydesk
