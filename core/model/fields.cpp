#include "core/model/fields.h"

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

constexpr Field customer{{"customer", "Customer id", Id}, plain<&Record::customer>};
constexpr Field account{{"account", "Account", Id}, plain<&Record::account>};
constexpr Field customerName{{"customer_name", "Customer", Text, prominent}, plain<&Record::customerName>};
constexpr Field customerEmail{{"customer_email", "E-mail", Text}, plain<&Record::customerEmail>};
constexpr Field createdAt{{"created_at", "Created", Time, prominent}, plain<&Record::createdAt>};
constexpr Field payment{{"payment", "Payment", Id}, plain<&Record::parent>};
constexpr Field reason{{"reason", "Reason", Word, prominent}, plain<&Record::reason>};
constexpr Field items{{"items", "Items", ItemList}, plain<&Record::items>};
constexpr Field acknowledgeBy{{"acknowledge_by", "Acknowledge by", Time}, plain<&Record::acknowledgeBy>};
constexpr Field doubt{{"doubt", "Look-up wanted", Word}, plain<&Record::doubt>, false};

std::vector<Field> withCommonFields(std::initializer_list<Field> own) {
    std::vector<Field> fields{
        {{"id", "Id", Id, prominent}, ofKey<&RecordKey::id>, false},
        {{"provider", "Provider", Word, prominent}, ofKey<&RecordKey::provider>, false},
        {{"status", "Status", FieldType::Status, prominent}, plain<&Record::status>},
        {{"amount", "Amount", Amount, prominent}, money<&Record::amount>},
        {{"currency", "Currency", Text}, plain<&Record::currency>},
    };
    fields.insert(fields.end(), own);
    fields.insert(fields.end(), {
                                    {{"live", "Live", Flag}, plain<&Record::live>},
                                    {{"version", "Version", Count}, plain<&Record::version>, false},
                                    {{"last_event_at", "Last event", Time}, plain<&Record::lastEventAt>, false},
                                    {{"archived", "Archived", Flag}, plain<&Record::archived>},
                                });
    return fields;
}

} // namespace

std::span<const Field> fieldsOf(Kind kind) {
    static const std::array<std::vector<Field>, namesOf(Kind{}).size()> byKind{
        withCommonFields({
            {{"amount_captured", "Captured", Amount}, money<&Record::amountCaptured>},
            {{"amount_refunded", "Refunded", Amount}, money<&Record::amountRefunded>},
            {{"amount_disputed", "Disputed", Amount}, money<&Record::amountDisputed>},
            customerName,
            customerEmail,
            customer,
            account,
            {{"description", "Description", Text}, plain<&Record::name>},
            {{"method", "Paid with", Text}, plain<&Record::method>},
            {{"failure", "Failure", Text}, plain<&Record::reason>},
            {{"order", "Order", Id}, plain<&Record::order>},
            {{"subscription", "Subscription", Id}, plain<&Record::parent>},
            {{"invoice", "Invoice", Id}, plain<&Record::invoice>},
            items,
            createdAt,
            {{"settled_at", "Settled", Time}, plain<&Record::settledAt>, false},
            acknowledgeBy,
            doubt,
        }),
        withCommonFields({
            {{"name", "Name", Text, prominent}, plain<&Record::name>},
            customerName,
            customerEmail,
            customer,
            account,
            {{"renews", "Renews", Flag}, plain<&Record::renews>},
            {{"has_access", "Has access", Flag}, access, false},
            {{"active_from", "Started", Time, prominent}, plain<&Record::createdAt>},
            {{"trial_ends_at", "Trial ends", Time}, plain<&Record::trialEndsAt>},
            {{"ends_at", "Ends", Time, prominent}, plain<&Record::dueAt>},
            {{"access_until", "Access until", Time}, plain<&Record::accessUntil>},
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
                          {{"refunded_at", "Refunded", Time, prominent}, plain<&Record::createdAt>}}),
        withCommonFields({customerName,
                          customerEmail,
                          customer,
                          account,
                          payment,
                          reason,
                          {{"respond_by", "Respond by", Time, prominent}, plain<&Record::dueAt>},
                          createdAt}),
        std::vector{customerName, customerEmail, account},
        std::vector<Field>{{{"subscription", "Subscription", Id}, plain<&Record::parent>}, customer, items},
        std::vector<Field>{},
    };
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
