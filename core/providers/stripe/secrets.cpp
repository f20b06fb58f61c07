#include "core/providers/stripe/secrets.h"

#include "core/model/names.h"

#include <QRegularExpression>

namespace paydesk::stripe {
namespace {

constexpr std::string_view removed = "[removed]";

bool holdsSecret(std::string_view name) {
    return name.ends_with("secret") || isOneOf(name, "next_action", "hosted_invoice_url", "invoice_pdf", "receipt_url",
                                               "pdf", "redirect", "recovery");
}

/// Merchants copy secrets and links into metadata, descriptions and return addresses.
void removeFromFreeText(json::string& text) {
    const std::string_view view = text;
    if (view.find("_secret_") == std::string_view::npos && view.find(".stripe.com/") == std::string_view::npos)
        return;
    static const QRegularExpression secret(
        R"((?:pi|seti|src|cs|accs|fcsess|vs)_\w{0,200}?_secret_[\w%-]++|https://(?:invoice|pay|checkout|billing|hooks|payments)\.stripe\.com/\S++)");
    text = QString::fromUtf8(view).replace(secret, QString::fromUtf8(removed)).toStdString();
}

void scrub(json::value& value, bool isSecret) {
    if (json::string* text = value.if_string()) {
        if (isSecret)
            *text = removed;
        else
            removeFromFreeText(*text);
    } else if (json::array* array = value.if_array()) {
        for (json::value& element : *array)
            scrub(element, isSecret);
    } else if (json::object* object = value.if_object()) {
        for (auto& [name, member] : *object) {
            // A list's address is a path. Any other leads to a page of the customer's, perhaps on a custom domain.
            const bool isLink = name == "url" && member.is_string() && !member.get_string().starts_with("/");
            scrub(member, isSecret ? name != "type" : isLink || holdsSecret(name));
        }
    }
}

} // namespace

void removeSecrets(json::value& payload) {
    scrub(payload, false);
}

} // namespace paydesk::stripe
