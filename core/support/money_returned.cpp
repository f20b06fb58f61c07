#include "core/support/money_returned.h"

#include "core/checkout/refunds.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/recording/detail.h"
#include "core/support/wording.h"

#include <fmt/format.h>
#include <set>

namespace paydesk {
namespace {

std::string describeRefund(const Record& refund, const QTimeZone& zone) {
    const auto money = moneyOf(refund);
    const std::string subject = money ? Lang::tr("A refund of {}", formatMoney(*money)) : Lang::tr("A refund");
    const std::string day = refund.createdAt ? formatTime(*refund.createdAt, zone).substr(0, 10) : "";
    return refund.status == Status::Pending ? Lang::tr("{} has been on its way since {}.", subject, day)
                                            : Lang::tr("{} was sent on {}.", subject, day);
}

std::string describeDispute(const Record& dispute) {
    const auto money = moneyOf(dispute);
    const std::string amount = money ? formatMoney(*money) : Lang::tr("the money");
    return dispute.status == Status::Lost ? Lang::tr("The bank has returned {} after a dispute.", amount)
                                          : Lang::tr("The bank has taken back {} while a dispute is open.", amount);
}

void describePayment(Connection& database, const Record& payment, const QTimeZone& zone,
                     std::vector<std::string>& sentences) {
    const RecordDetail detail = loadDetail(database, payment.key, 0).value();
    // The provider's running total may count refunds that have not arrived themselves.
    MinorUnits unlisted = payment.amountRefunded.value_or(0);
    for (const Record& refund : detail.linked) {
        if (refund.key.kind == Kind::Refund && isOneOf(refund.status, Status::Pending, Status::Succeeded)) {
            sentences.push_back(describeRefund(refund, zone));
            unlisted = refund.amount ? unlisted - *refund.amount : 0;
        }
    }
    if (unlisted > 0 && payment.currency)
        sentences.push_back(Lang::tr("{} has been refunded.", formatMoney({unlisted, *payment.currency})));
    if (const auto underWay = refundUnderWay(database, payment.key))
        sentences.push_back(Lang::tr("A refund of {} is being made.", formatMoney(underWay->amount)));
    for (const Record& dispute : detail.linked) {
        if (dispute.key.kind == Kind::Dispute &&
            isOneOf(dispute.status, Status::Open, Status::UnderReview, Status::Lost))
            sentences.push_back(describeDispute(dispute));
    }
}

} // namespace

MoneyReturned describeMoneyReturned(Connection& database, std::span<const Record> payments, const QTimeZone& zone) {
    std::vector<std::string> sentences;
    for (const Record& payment : payments)
        describePayment(database, payment, zone, sentences);
    MoneyReturned returned{fmt::format("{}", fmt::join(sentences, " "))};
    returned.forStaff = sentences.empty() ? Lang::tr("No refund is on its way.") : returned.forCustomer;
    std::set<Provider> providers;
    for (const Record& payment : payments) {
        if (providers.insert(payment.key.provider).second)
            returned.forStaff.append(" ").append(whoRefunds(payment.key.provider));
    }
    return returned;
}

} // namespace paydesk
