#include "core/model/fields.h"

#include "core/model/lang.h"

namespace paydesk {
namespace {

using enum FieldType;
constexpr bool prominent = true;

template <class Value> FieldValue toField(const Value& value) {
    if constexpr (Named<Value>)
        return std::string(nameOf(value));
    else if constexpr (std::is_same_v<Value, Currency>)
        return std::string(value.code());
    else
        return value;
}

template <class Value> FieldValue toField(const std::optional<Value>& value) {
    return value ? toField(*value) : FieldValue{};
}

template <auto member> FieldValue plain(const Record& record, Instant /*now*/) {
    return toField(record.*member);
}

template <auto member> FieldValue ofKey(const Record& record, Instant /*now*/) {
    return toField(record.key.*member);
}

template <auto member> FieldValue money(const Record& record, Instant /*now*/) {
    const auto& minor = record.*member;
    return minor ? FieldValue{Money{*minor, record.currency.value_or(Currency{})}} : FieldValue{};
}

FieldValue access(const Record& record, Instant now) {
    return hasAccess(record, now);
}

std::vector<Field> withCommonFields(std::initializer_list<Field> own) {
    std::vector<Field> fields{
        {{"id", Lang::tr("Id"), Id, prominent}, ofKey<&RecordKey::id>, false},
        {{"provider", Lang::tr("Provider"), Word, prominent}, ofKey<&RecordKey::provider>, false},
        {{"status", Lang::tr("Status"), FieldType::Status, prominent}, plain<&Record::status>},
        {{"amount", Lang::tr("Amount"), Amount, prominent}, money<&Record::amount>},
        {{"currency", Lang::tr("Currency"), Text}, plain<&Record::currency>},
    };
    fields.insert(fields.end(), own);
    fields.insert(fields.end(),
                  {
                      {{"live", Lang::tr("Live"), Flag}, plain<&Record::live>},
                      {{"version", Lang::tr("Version"), Count}, plain<&Record::version>, false},
                      {{"last_event_at", Lang::tr("Last event"), Time}, plain<&Record::lastEventAt>, false},
                      {{"archived", Lang::tr("Archived"), Flag}, plain<&Record::archived>},
                  });
    return fields;
}

std::array<std::vector<Field>, namesOf(Kind{}).size()> describeKinds() {
    const Field customer{{"customer", Lang::tr("Customer id"), Id}, plain<&Record::customer>};
    const Field account{{"account", Lang::tr("Account"), Id}, plain<&Record::account>};
    const Field customerName{{"customer_name", Lang::tr("Customer"), Text, prominent}, plain<&Record::customerName>};
    const Field customerEmail{{"customer_email", Lang::tr("E-mail"), Text}, plain<&Record::customerEmail>};
    const Field createdAt{{"created_at", Lang::tr("Created"), Time, prominent}, plain<&Record::createdAt>};
    const Field payment{{"payment", Lang::tr("Payment"), Id}, plain<&Record::parent>};
    const Field reason{{"reason", Lang::tr("Reason"), Word, prominent}, plain<&Record::reason>};
    const Field items{{"items", Lang::tr("Items"), ItemList}, plain<&Record::items>};
    const Field acknowledgeBy{{"acknowledge_by", Lang::tr("Acknowledge by"), Time}, plain<&Record::acknowledgeBy>};
    const Field doubt{{"doubt", Lang::tr("Look-up wanted"), Word}, plain<&Record::doubt>, false};

    return {
        withCommonFields({
            {{"amount_captured", Lang::tr("Captured"), Amount}, money<&Record::amountCaptured>},
            {{"amount_refunded", Lang::tr("Refunded"), Amount}, money<&Record::amountRefunded>},
            {{"amount_disputed", Lang::tr("Disputed"), Amount}, money<&Record::amountDisputed>},
            customerName,
            customerEmail,
            customer,
            account,
            {{"description", Lang::tr("Description"), Text}, plain<&Record::name>},
            {{"method", Lang::tr("Paid with"), Text}, plain<&Record::method>},
            {{"failure", Lang::tr("Failure"), Text}, plain<&Record::reason>},
            {{"order", Lang::tr("Order"), Id}, plain<&Record::order>},
            {{"subscription", Lang::tr("Subscription"), Id}, plain<&Record::parent>},
            {{"invoice", Lang::tr("Invoice"), Id}, plain<&Record::invoice>},
            items,
            createdAt,
            {{"settled_at", Lang::tr("Settled"), Time}, plain<&Record::settledAt>, false},
            acknowledgeBy,
            doubt,
        }),
        withCommonFields({
            {{"name", Lang::tr("Name"), Text, prominent}, plain<&Record::name>},
            customerName,
            customerEmail,
            customer,
            account,
            {{"renews", Lang::tr("Renews"), Flag}, plain<&Record::renews>},
            {{"has_access", Lang::tr("Has access"), Flag}, access, false},
            {{"active_from", Lang::tr("Started"), Time, prominent}, plain<&Record::createdAt>},
            {{"trial_ends_at", Lang::tr("Trial ends"), Time}, plain<&Record::trialEndsAt>},
            {{"ends_at", Lang::tr("Ends"), Time, prominent}, plain<&Record::dueAt>},
            {{"access_until", Lang::tr("Access until"), Time}, plain<&Record::accessUntil>},
            items,
            acknowledgeBy,
            doubt,
        }),
        withCommonFields({customerName,
                          customerEmail,
                          customer,
                          account,
                          payment,
                          reason,
                          {{"refunded_at", Lang::tr("Refunded"), Time, prominent}, plain<&Record::createdAt>}}),
        withCommonFields({customerName,
                          customerEmail,
                          customer,
                          account,
                          payment,
                          reason,
                          {{"respond_by", Lang::tr("Respond by"), Time, prominent}, plain<&Record::dueAt>},
                          createdAt}),
        std::vector{customerName, customerEmail, account},
        std::vector<Field>{{{"subscription", Lang::tr("Subscription"), Id}, plain<&Record::parent>}, customer, items},
        std::vector<Field>{},
    };
}

} // namespace

std::span<const Field> fieldsOf(Kind kind) {
    static const auto byKind = describeKinds();
    return byKind.at(static_cast<std::size_t>(kind));
}

std::vector<FieldChange> changesBetween(const Record& before, const Record& after) {
    std::vector<FieldChange> changes;
    for (const Field& field : fieldsOf(after.key.kind)) {
        if (!field.tracked)
            continue;
        FieldValue was = field.read(before, {});
        FieldValue is = field.read(after, {});
        if (was != is)
            changes.push_back({after.key.kind, {}, std::string(field.column.name), std::move(was), std::move(is)});
    }
    return changes;
}

} // namespace paydesk
