#pragma once

#include "core/model/lang.h"
#include "core/model/record.h"

namespace paydesk {

// Records in words for support staff, customers and banks.

/// "Stripe", "the App Store" or "Google Play".
std::string titleOf(Provider provider);
/// "Charged back", of a listed record.
std::string statusInWords(const Record& record);
/// A dispute's reason as a sentence.
std::string explainReason(const std::optional<std::string>& reason);
/// Where the provider's own site shows the record, or else the nearest page.
std::string providerUrl(const Record& record);
/// "paydesk://stripe/pi_1", with "?kind=" where the provider gives several records one id.
std::string linkTo(const RecordKey& key);

std::optional<Money> moneyOf(const Record& record);

} // namespace paydesk
