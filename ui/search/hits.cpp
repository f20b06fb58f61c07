#include "ui/search/hits.h"

#include "core/support/search.h"
#include "ui/widgets/words.h"

#include <QRegularExpression>

namespace paydesk::ui {
namespace {

Finding tell(const Record& record, const QTimeZone& zone) {
    const QString id = toQt(idForLogs(record.key));
    const QString name = briefly(record.customerName);
    const QString email = briefly(record.customerEmail);
    const PageLink link{.subject = subjectFor(record.key)};
    if (record.key.kind == Kind::Customer)
        return {Tone::Info, Words::tr("Customer"), name.isEmpty() ? id : name, joined({email, id}), link};
    const std::string_view status = nameOf(record.status.value_or(Status::Pending));
    return {toneOf(status), titleOf(status),
            joined({headlineOf(record), name.isEmpty() ? email : name,
                    record.archived ? Words::tr("archived") : QString()}),
            joined({titleOf(record.key), record.createdAt ? shortTime(*record.createdAt, zone) : QString(), id,
                    briefly(record.order), briefly(record.method)}),
            link};
}

Finding tell(const DeliveryInfo& delivery, const QTimeZone& zone) {
    return {toneOf(nameOf(delivery.verdict)),
            titleOf(delivery.verdict),
            delivery.type ? briefly(delivery.type) : Words::tr("Delivery"),
            joined({Words::tr("%1 event").arg(titleOf(delivery.provider)), shortTime(delivery.receivedAt, zone),
                    briefly(delivery.eventId)}),
            {.subject = DeliveryId{delivery.id}}};
}

} // namespace

std::vector<Finding> findHits(Connection& database, const std::string& text, const QTimeZone& zone) {
    std::vector<Finding> hits;
    for (const SearchHit& hit : search(database, text, zone)) {
        if (hit.record)
            hits.push_back(tell(*hit.record, zone));
        else if (hit.delivery)
            hits.push_back(tell(*hit.delivery, zone));
    }
    return hits;
}

std::optional<RecordKey> keyByShape(const QString& text) {
    const auto has = [&](const char* shape) { return QRegularExpression(shape).match(text).hasMatch(); };
    const std::string id = text.toStdString();
    if (id.size() > longestId)
        return std::nullopt;
    if (has(R"(^(pi|ch|py)_\w+$)"))
        return RecordKey{id, Provider::Stripe, Kind::Payment};
    if (has(R"(^sub_\w+$)"))
        return RecordKey{id, Provider::Stripe, Kind::Subscription};
    if (has(R"(^\d{12,}$)"))
        return RecordKey{id, Provider::Apple, Kind::Payment};
    if (has(R"(^GPA\.[\d.-]+$)"))
        return RecordKey{id, Provider::Google, Kind::Payment};
    if (has(R"(^[a-z]{20,}\.[\w-]{20,}$)"))
        return RecordKey{id, Provider::Google, Kind::Subscription};
    return std::nullopt;
}

} // namespace paydesk::ui
