#pragma once

#include "core/support/charged_twice.h"

namespace paydesk {

struct TwiceWords {
    std::string_view headline;
    std::string_view explanation;
    std::string_view toCustomer;
};

const TwiceWords& wordsFor(TwiceVerdict verdict);

} // namespace paydesk
