#include "core/model/record.h"

#include "core/model/lang.h"

#include <algorithm>
#include <fmt/format.h>

namespace paydesk {

std::vector<Status> statusesOf(Kind kind) {
    using enum Status;
    switch (kind) {
    case Kind::Payment:
        return {Pending, RequiresAction, Authorized, Failed, Canceled, Captured, Disputed, ChargedBack, Refunded};
    case Kind::Subscription: return {Pending, Trialing, Active, Grace, OnHold, Paused, Ended, Refunded};
    case Kind::Refund: return {Pending, Succeeded, Failed, Canceled, Reversed};
    case Kind::Dispute: return {Inquiry, Open, UnderReview, Won, Lost, Closed};
    default: return {};
    }
}

std::string explain(Doubt doubt) {
    switch (doubt) {
    case Doubt::Tie: return Lang::tr("Two events of the same second could have happened in either order.");
    case Doubt::Undated: return Lang::tr("An imported object without a date contradicts a dated event.");
    case Doubt::TruncatedItems: return Lang::tr("The provider sent only a part of the item list.");
    case Doubt::MissingRefunds: return Lang::tr("The provider's refund total is higher than the refunds known here.");
    case Doubt::MissingInvoice: return Lang::tr("The payment names an invoice that has not arrived.");
    case Doubt::MissingOrder: return Lang::tr("It was paid, but the order that says how much has not arrived.");
    case Doubt::MissingPayment: return Lang::tr("The invoice is paid, but its payment is not known yet.");
    }
    return {};
}

std::string toString(const RecordKey& key) {
    return fmt::format("{}/{}/{}", nameOf(key.kind), nameOf(key.provider), key.id);
}

std::optional<RecordKey> keyFromString(std::string_view text) {
    const std::size_t first = text.find('/');
    const std::size_t second = text.find('/', first + 1);
    if (second == std::string_view::npos)
        return std::nullopt;
    const auto kind = fromName<Kind>(text.substr(0, first));
    const auto provider = fromName<Provider>(text.substr(first + 1, second - first - 1));
    if (!kind || !provider)
        return std::nullopt;
    return RecordKey{std::string(text.substr(second + 1)), *provider, *kind};
}

std::string idForLogs(const RecordKey& key) {
    const bool isToken =
        key.provider == Provider::Google && !isOneOf(key.kind, Kind::Payment, Kind::Refund, Kind::Dispute);
    return isToken ? key.id.substr(0, 6) + "..." : key.id;
}

std::string canonicalAccount(std::string id) {
    const bool isUuid = id.size() == 36 && id[8] == '-' && std::ranges::count(id, '-') == 4 &&
                        id.find_first_not_of("0123456789abcdefABCDEF-") == std::string::npos;
    if (isUuid)
        std::ranges::transform(id, id.begin(), [](char letter) { return static_cast<char>(letter | 0x20); });
    return id;
}

bool hasAccess(const Record& subscription, Instant now) {
    return isOneOf(subscription.status, Status::Trialing, Status::Active, Status::Grace) &&
           (!subscription.accessUntil || now < *subscription.accessUntil);
}

RecordKey ownerOf(const Record& record) {
    if (record.parent && isOneOf(record.key.kind, Kind::Refund, Kind::Dispute))
        return {*record.parent, record.key.provider, Kind::Payment};
    return record.key;
}

std::optional<Balance> balanceOf(const Record& payment) {
    if (payment.key.kind != Kind::Payment || !payment.currency)
        return std::nullopt;
    const auto money = [currency = *payment.currency](MinorUnits minor) { return Money{minor, currency}; };
    const MinorUnits captured = payment.amountCaptured.value_or(0);
    const MinorUnits refunded = payment.amountRefunded.value_or(0);
    const MinorUnits disputed = payment.amountDisputed.value_or(0);
    return Balance{money(captured), money(refunded), money(disputed), money(captured - refunded - disputed)};
}

} // namespace paydesk
