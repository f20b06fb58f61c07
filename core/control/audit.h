#pragma once

#include "core/listing/listing.h"

namespace paydesk {

struct AuditEntry {
    std::string actor;
    std::string action;
    std::string target;
    std::string reason;
    std::string outcome;
};

void appendAudit(Connection& database, const AuditEntry& entry);

const Listing& auditListing();

} // namespace paydesk
