#pragma once

#include "core/support/charged_twice.h"

namespace paydesk {

struct TwiceWords {
    std::string headline;
    std::string explanation;
    std::string toCustomer;
};

const TwiceWords& wordsFor(TwiceVerdict verdict);

} // namespace paydesk
