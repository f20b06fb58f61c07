#pragma once

#include "core/model/names.h"

#include <fmt/format.h>
#include <string>

namespace paydesk {

/// Text for people, in the language that the program was started in. Nothing may be decided by such a text.
class Lang {
#ifdef SEEN_BY_LUPDATE_ONLY
    Q_DECLARE_TR_FUNCTIONS(Lang)
#endif

public:
    /// `fmt::format` of the translation. `english` must be a literal and no value one, or lupdate misreads the call.
    template <class... Values> static std::string tr(fmt::format_string<Values...> english, Values&&... values) {
        return format(english, fmt::make_format_args(values...));
    }

private:
    static std::string format(fmt::string_view english, fmt::format_args values);
};

/// "charged back" for "charged_back".
std::string inWords(std::string_view name);
template <Named Enum> std::string inWords(Enum value) {
    return inWords(nameOf(value));
}

std::string capitalised(std::string_view text);
/// The start of somebody else's text, to quote in an error. It never ends within a letter, which a database would
/// refuse.
std::string excerptOf(std::string_view text);

} // namespace paydesk
