#pragma once

#include "core/base/json.h"
#include "core/model/facts.h"
#include "core/model/lang.h"

// The seam between the providers and everything else: payloads go in, facts come out.
namespace paydesk {

/// Raised whenever a parser would read some stored payload differently.
inline constexpr int parserVersion = 1;

/// The keys of metadata under which merchants keep their reference to an order.
inline constexpr auto orderKeys = names("order_id", "order", "orderId", "order_number", "order_reference");

struct Parsed {
    std::string eventId; ///< The content's hash, where the provider gave no id.
    std::optional<std::string> type;
    std::optional<Instant> occurredAt;
    std::optional<std::string> apiVersion;
    std::vector<Fact> facts;
    std::vector<RecordKey> mentions; ///< Records that show it in their timeline, though it says nothing of them.
    std::optional<RecordKey> lookup; ///< It only says that this has changed, and waits for the provider's answer.
    std::string note;
    bool isIncomplete = false;       ///< The note is a warning: something that should have made a record could not.
    bool hasFailed = false;          ///< The note is the error.
    std::vector<std::string> people; ///< Customer ids and e-mail addresses in an object that gave no facts.

    /// The record that it is mainly about.
    std::optional<RecordKey> subject() const;
};

/// Never throws for what the payload holds: what it cannot understand has failed.
Parsed parsePayload(Provider provider, const json::value& payload);

/// Blanks client secrets and links that grant access.
void removeSecrets(Provider provider, json::value& payload);
/// The same for text that is no JSON, erring towards removing too much.
std::string withoutSecrets(std::string_view text);

/// Says whose JSON an imported entry is, and decodes what it holds in signed or base64 form. Throws `InputError`.
Provider openImported(json::value& entry);

/// What a provider's API answered, as one payload for the journal.
json::value wrapAnswer(Instant askedAt, json::array objects);

/// For parsers: when the answer was asked for, if the payload is one. Its objects are `payload["objects"]`.
std::optional<Instant> askedAtOf(JsonView payload);
/// For parsers: an id of a length that can be stored.
std::optional<std::string> idIn(JsonView place);

std::optional<Currency> currencyIn(JsonView place);
std::optional<Instant> millisecondsIn(JsonView place);

/// For parsers: what a provider's word for a state stands for.
template <class Value, std::size_t count>
Value lookUp(JsonView place, const std::array<std::pair<std::string_view, Value>, count>& table) {
    for (const auto& [name, value] : table) {
        if (place.is(name))
            return value;
    }
    throw InputError(Lang::tr("unknown status \"{}\"", excerptOf(place.requiredText())));
}

} // namespace paydesk
