#include "core/providers/personal_data.h"

#include "core/providers/payload.h"

#include <QRegularExpression>
#include <algorithm>

namespace paydesk {
namespace {

bool isPersonal(std::string_view name, JsonView owner) {
    static const QRegularExpression personal(
        "email|phone|address(?!.*_check$)|^(?:billing_details|customer_details|shipping|shipping_details|customer_shipping|"
        "collected_information|custom_fields|evidence|owner|description|comment|footer|tax_ids?|customer_tax_ids|subscribeWithGoogleInfo)$|"
        "(?<!bank)_name$",
        QRegularExpression::CaseInsensitiveOption);
    if (name == "name")
        return !owner["object"].is("product");
    return personal.match(QString::fromUtf8(name)).hasMatch();
}

} // namespace

bool holdsEmailAddress(std::string_view text) {
    static const QRegularExpression address(R"([^\s@](?:@|%40)[^\s@.]{1,63}\.\w)");
    return text.find_first_of("@%") != std::string_view::npos && address.match(QString::fromUtf8(text)).hasMatch();
}

void removePersonalData(json::value& payload, std::string_view accountKey) {
    if (payload.is_string() && holdsEmailAddress(payload.get_string())) {
        payload = nullptr;
    } else if (json::array* array = payload.if_array()) {
        for (json::value& element : *array)
            removePersonalData(element, accountKey);
    } else if (json::object* object = payload.if_object()) {
        for (auto& [name, member] : *object) {
            if (json::object* metadata = name == "metadata" ? member.if_object() : nullptr) {
                for (auto& [key, value] : *metadata) {
                    if (key != accountKey && std::ranges::find(orderKeys, std::string_view(key)) == orderKeys.end())
                        value = nullptr;
                }
            }
            if (!member.is_number() && !member.is_bool() && isPersonal(name, JsonView(payload)))
                member = nullptr;
            removePersonalData(member, accountKey);
        }
    }
}

} // namespace paydesk
