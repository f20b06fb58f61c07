#pragma once

#include "ui/widgets/page.h"

#include <optional>
#include <string>

namespace paydesk::ui {

/// What paydesk://PROVIDER/ID[?kind=KIND] or paydesk://customer/ID names.
struct RecordLink {
    Provider provider{};
    std::string id;
    std::optional<Kind> kind;

    static std::optional<RecordLink> parse(const QString& text);
    /// For a lane. Empty if the database has no such record.
    Subject resolve(Connection& database) const;
};

QString linkToCustomer(const std::string& id);

} // namespace paydesk::ui
