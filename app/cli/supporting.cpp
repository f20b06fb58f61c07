#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/base/clock.h"
#include "core/base/errors.h"
#include "core/listing/json_output.h"
#include "core/listing/optional_field.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/support/charged_twice.h"
#include "core/support/customers.h"
#include "core/support/erasing.h"
#include "core/support/evidence.h"
#include "core/support/no_access.h"
#include "core/support/search.h"
#include "core/support/wording.h"

#include <QSaveFile>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk::cli {
namespace {

Exit find(Invocation& call) {
    constexpr std::size_t width = 8;
    const std::array<Column, width> columns{{{"kind", Lang::tr("Kind")},
                                             {"provider", Lang::tr("Provider")},
                                             {"id", Lang::tr("Id")},
                                             {"status", Lang::tr("Status")},
                                             {"amount", Lang::tr("Amount"), FieldType::Amount},
                                             {"created_at", Lang::tr("Created")},
                                             {"customer_name", Lang::tr("Customer")},
                                             {"customer_email", Lang::tr("E-mail")}}};
    const auto most = static_cast<int>(std::clamp<std::int64_t>(call.count("limit").value_or(30), 1, 1000));
    const auto hits = search(call.database(), fmt::format("{}", fmt::join(call.arguments(), " ")), call.zone(), most);
    std::vector<TablePrinter::Heading> headings;
    for (const Column& column : columns)
        headings.push_back({column.title, column.type == FieldType::Amount});
    TablePrinter table(headings);

    for (const auto& [record, delivery] : hits) {
        const std::array<FieldValue, width> values =
            record ? std::array<FieldValue, width>{std::string(nameOf(record->key.kind)),
                                                   std::string(nameOf(record->key.provider)),
                                                   record->key.id,
                                                   record->status ? std::string(nameOf(*record->status)) : FieldValue(),
                                                   fieldOf(moneyOf(*record)),
                                                   fieldOf(record->createdAt),
                                                   fieldOf(record->customerName),
                                                   fieldOf(record->customerEmail)}
                   : std::array<FieldValue, width>{std::string("delivery"),
                                                   std::string(nameOf(delivery.value().provider)),
                                                   fieldOf(delivery.value().eventId),
                                                   std::string(nameOf(delivery.value().verdict)),
                                                   {},
                                                   delivery.value().receivedAt};
        if (call.flag("json")) {
            json::object row = toJson(columns, values);
            row["currency"] = record && record->currency ? json::value(record->currency->code()) : json::value();
            printJson(row);
            continue;
        }
        std::vector<std::string> cells;
        for (const FieldValue& value : values)
            cells.push_back(formatValue(value, FieldType::Text, call.zone()));
        table.add(cells);
    }
    if (hits.empty())
        complain(Lang::tr("nothing matches; if the provider knows the id, \"paydesk resync\" fetches it"));
    else if (!call.flag("json"))
        table.finish();
    return Exit::Done;
}

Exit customer(Invocation& call) {
    const auto found = loadCustomer(call.database(), call.arguments().front());
    if (!found)
        throw InputError(Lang::tr("no customer has that id; \"paydesk search\" finds one by name or e-mail address"));
    json::object summary{{"id", found->id},
                         {"name", found->name.value_or("")},
                         {"email", found->email.value_or("")},
                         {"has_access", found->hasAccess}};
    if (call.flag("json")) {
        json::array& records = summary["records"].emplace_array();
        for (const Record& record : found->records)
            records.emplace_back(toJson(record, systemNow())).as_object()["kind"] = nameOf(record.key.kind);
    }
    printSummary(summary, call.flag("json"));
    if (call.flag("json"))
        return Exit::Done;
    print("\n");
    TablePrinter table({{Lang::tr("When")}, {Lang::tr("Amount"), true}, {Lang::tr("Id")}, {Lang::tr("What")}});
    for (const Moment& moment : found->timeline)
        table.add({formatTime(moment.at, call.zone()), moment.amount ? formatMoney(*moment.amount) : "",
                   moment.record.id, moment.text});
    table.finish();
    return Exit::Done;
}

Exit evidence(Invocation& call) {
    const QString path = QString::fromStdString(call.option("out").value_or(""));
    const bool asJson = path.endsWith(".json", Qt::CaseInsensitive);
    if (!asJson && !path.endsWith(".html", Qt::CaseInsensitive))
        throw UsageError(Lang::tr("--out takes a file whose name ends in .html or .json; the console also writes PDF"));
    const auto found = loadCase(call.database(), call.record());
    if (!found)
        throw InputError(Lang::tr("evidence is about a dispute or a payment, and that is a subscription"));
    const WithNotes notes = call.flag("with-notes") ? WithNotes::Yes : WithNotes::No;
    const std::string text = asJson ? json::serialize(evidenceJson(*found, notes, systemNow())) + '\n'
                                    : evidenceHtml(*found, notes, systemNow());
    QSaveFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(text.data(), std::ssize(text)) < 0 || !file.commit())
        throw std::runtime_error(Lang::tr("cannot write {}: {}", path.toStdString(), file.errorString().toStdString()));
    printSummary({{"file", path.toStdString()}, {"bytes", text.size()}}, call.flag("json"));
    return Exit::Done;
}

Exit chargedTwice(Invocation& call) {
    for (const TwiceFinding& finding : explainChargedTwice(call.database(), call.record(), call.zone())) {
        json::array records;
        for (const Exhibit& exhibit : finding.exhibits)
            records.emplace_back(exhibit.record.id);
        if (call.flag("json")) {
            printJson(json::object{{"verdict", nameOf(finding.verdict)},
                                   {"explanation", finding.explanation},
                                   {"records", records},
                                   {"refund", finding.refund},
                                   {"summary", finding.summary}});
            continue;
        }
        printLine(fmt::format("{}. {}", finding.headline, finding.explanation));
        for (const Exhibit& exhibit : finding.exhibits) {
            std::string line = "  " + exhibit.heading + ':';
            for (const LabelledText& fact : exhibit.facts)
                line += fact.text.empty() ? "" : "  " + fact.text;
            printLine(line);
        }
        printLine("  " + finding.refund);
    }
    return Exit::Done;
}

Exit noAccess(Invocation& call) {
    const auto given = call.arguments();
    const RecordKey unknown{given.at(1), providerNamed(given.at(0)), Kind::Payment};
    const bool isKnown = !findKeys(call.database(), unknown.provider, unknown.id).empty();
    const AccessChain chain = explainNoAccess(call.database(), isKnown ? call.record() : unknown, call.zone());
    printSummary({{"broken", chain.broken ? json::value(nameOf(*chain.broken)) : json::value()},
                  {"cause", chain.sentence},
                  {"repair", chain.repair ? json::value(chain.repair->label) : json::value()},
                  {"summary", chain.summary}},
                 call.flag("json"));
    return Exit::Done;
}

Exit assign(Invocation& call) {
    return submitAndPrint(call, assignRequest(call.record(), call.arguments().at(2), {}));
}

Exit erase(Invocation& call) {
    const auto [erasure, known, others] =
        planErasure(call.database(), QString::fromStdString(call.arguments().front()).trimmed().toStdString());
    for (const std::string& other : others)
        complain(Lang::tr(
            "{} has used the address too, and is not erased; if that is the same person, erase that id as well",
            other));
    if (!call.flag("apply")) {
        const auto count = [&records = erasure.records](Kind kind) {
            return std::ranges::count(records, kind, &RecordKey::kind);
        };
        printSummary({{"person", fmt::format("{}", fmt::join(known, ", "))},
                      {"payments", count(Kind::Payment)},
                      {"subscriptions", count(Kind::Subscription)},
                      {"stripe_customers", count(Kind::Customer)},
                      {"other_deliveries", erasure.deliveries.size()}},
                     call.flag("json"));
        complain(Lang::tr("nothing was erased; add --apply --reason TEXT, which cannot be undone"));
        return Exit::Done;
    }
    const Exit exit = submitAndPrint(call, eraseRequest(erasure, {}));
    // Until then the old pages stay in the file, and older ones in its log.
    if (!call.database().address().isShared())
        call.database().execute("PRAGMA wal_checkpoint(TRUNCATE)");
    return exit;
}

} // namespace

std::vector<Command> supportCommands() {
    return {
        {"search",
         "TEXT...",
         Lang::tr(
             "Find records by what a customer can tell you\n\nAny id or its beginning, a dashboard address, a name, an e-mail address, an order,\nor a card's last four digits with an amount or a date."),
         {{"limit", "N", Lang::tr("At most this many rows (default: 30, at most 1000)")}},
         find},
        {"customer", "ID", Lang::tr("Show a customer's history with all providers"), {}, customer},
        {"evidence",
         "PROVIDER ID",
         Lang::tr("Write the evidence for a dispute or a payment"),
         {{"out", "FILE", Lang::tr("Ending in .html or .json (required)")},
          {"with-notes", "", Lang::tr("Include the staff's notes")},
          kindOption()},
         evidence},
        {"charged-twice",
         "PROVIDER ID",
         Lang::tr("Say whether a customer was charged twice"),
         {kindOption()},
         chargedTwice},
        {"no-access", "PROVIDER ID", Lang::tr("Say why a purchase has given no access"), {kindOption()}, noAccess},
        {"assign",
         "PROVIDER ID CUSTOMER",
         Lang::tr("Give a payment or subscription to a customer"),
         {reasonOption(), kindOption()},
         assign},
        {"erase-customer",
         "CUSTOMER",
         Lang::tr(
             "Remove a person's name, e-mail and address for good\n\nCUSTOMER is your id of them, Stripe's, or an e-mail address. Without --apply it only says what would go."),
         {{"apply", "", Lang::tr("Erase")}, reasonOption()},
         erase},
    };
}

} // namespace paydesk::cli
