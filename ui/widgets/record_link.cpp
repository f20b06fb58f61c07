#include "ui/widgets/record_link.h"

#include "core/support/customers.h"
#include "ui/widgets/words.h"

#include <QRegularExpression>
#include <QUrl>

namespace paydesk::ui {

std::optional<RecordLink> RecordLink::parse(const QString& text) {
    const auto parts =
        QRegularExpression(R"(^paydesk://([a-z]+)/([^/?]+)/?(?:\?kind=([a-z]+))?$)").match(text.trimmed());
    const std::string id = QUrl::fromPercentEncoding(parts.captured(2).toUtf8()).toStdString();
    if (parts.captured(1) == "customer")
        return RecordLink{Provider::Stripe, id, Kind::Customer};
    const auto provider = fromName<Provider>(parts.captured(1).toStdString());
    const auto kind = fromName<Kind>(parts.captured(3).toStdString());
    if (!provider || (parts.hasCaptured(3) && !kind))
        return std::nullopt;
    return RecordLink{*provider, id, kind};
}

Subject RecordLink::resolve(Connection& database) const {
    if (kind == Kind::Customer)
        return CustomerId{id};
    for (const RecordKey& key : findKeys(database, provider, id)) {
        if (!kind || key.kind == kind)
            return subjectFor(key);
    }
    // Stripe's customers are records, but not listed ones.
    if (!kind && findRecord(database, {id, provider, Kind::Customer}))
        return CustomerId{id};
    return {};
}

QString linkToCustomer(const std::string& id) {
    return "paydesk://customer/" + QString::fromLatin1(QUrl::toPercentEncoding(toQt(id)));
}

} // namespace paydesk::ui
