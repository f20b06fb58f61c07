#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"

#include <span>

class QTimeZone;

namespace paydesk {

/// What has gone back to the customer of some payments, or is on its way, by refund or through their bank.
struct MoneyReturned {
    std::string forCustomer; ///< Empty if nothing has.
    std::string forStaff;    ///< With who can refund.
};

MoneyReturned describeMoneyReturned(Connection& database, std::span<const Record> payments, const QTimeZone& zone);

} // namespace paydesk
