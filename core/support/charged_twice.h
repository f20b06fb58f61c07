#pragma once

#include "core/support/disputes.h"

class QTimeZone;

namespace paydesk {

/// Those that cost the customer money come first.
enum class TwiceVerdict : std::uint8_t {
    TwoCaptures,
    SuspectedTwoCaptures,
    TwoStores,
    TwoSubscriptions,
    TwoForOneOrder,
    RenewalAndProration,
    HoldAndCapture,
    DeclineAndSuccess,
    DeliveredTwice,
    OneCharge,
    NoCharge,
};
constexpr auto namesOf(TwiceVerdict /*tag*/) {
    return names("two_captures", "suspected_two_captures", "two_stores", "two_subscriptions", "two_for_one_order",
                 "renewal_and_proration", "hold_and_capture", "decline_and_success", "delivered_twice", "one_charge",
                 "no_charge");
}

/// One side of the comparison. Both sides have the same labels.
struct Exhibit {
    RecordKey record;
    std::string heading;
    std::vector<LabelledText> facts;
};

struct TwiceFinding {
    TwiceVerdict verdict{};
    std::string headline;
    std::string explanation;
    std::vector<Exhibit> exhibits;
    std::string refund;                  ///< Whether one is on its way, and who can issue one.
    std::optional<RecordKey> refundable; ///< The Stripe payment that an operator would refund.
    std::string summary;                 ///< Safe to send to the customer.
};

/// Everything that may look like a second charge beside this record, the gravest first. There is always one. Throws
/// `InputError` for an unknown record.
std::vector<TwiceFinding> explainChargedTwice(Connection& database, const RecordKey& key, const QTimeZone& zone);
/// The same among a customer's 20 newest payments and all their subscriptions.
std::vector<TwiceFinding> explainChargedTwice(Connection& database, const std::string& customer, const QTimeZone& zone);

} // namespace paydesk
