#include "core/support/evidence.h"

#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/support/wording.h"

#include <QString>
#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>

namespace paydesk {
namespace {

// These keep the file far below `largestEvidenceBytes`, whatever the records hold.
constexpr qsizetype longestText = 600;
constexpr std::size_t mostRows = 100;

using Row = std::vector<std::string>;

std::string shortened(std::string cell) {
    const QString text = QString::fromStdString(cell);
    return text.size() > longestText ? text.left(longestText).toStdString() + "…" : std::move(cell);
}

/// Either facts or a table.
struct Section {
    std::string_view name;
    std::string title;
    std::vector<Column> columns;
    std::vector<Row> rows;
    std::vector<LabelledText> facts;

    void state(std::string_view key, std::string label, std::string text) {
        if (!text.empty())
            facts.push_back({std::move(label), shortened(std::move(text)), key});
    }

    void add(Row row) {
        std::ranges::transform(row, row.begin(), shortened);
        rows.push_back(std::move(row));
    }
};

std::string timeOf(const std::optional<Instant>& time) {
    return time ? formatTime(*time, QTimeZone::utc()) + " UTC" : "";
}
std::string amountOf(const std::optional<Money>& money) {
    return money ? formatMoney(*money) : "";
}

Section describePayment(const RecordDetail& detail) {
    const Record& payment = detail.record;
    Section section{"payment", Lang::tr("Payment")};
    section.state("reference", Lang::tr("Reference"), payment.key.id);
    const std::string provider = capitalised(titleOf(payment.key.provider));
    section.state("processed_by", Lang::tr("Processed by"),
                  payment.live == false ? Lang::tr("{} (a test payment)", provider) : provider);
    section.state("made", Lang::tr("Made"), timeOf(payment.createdAt));
    section.state("for", Lang::tr("For"),
                  payment.items.empty() ? payment.name.value_or("")
                                        : formatValue(payment.items, FieldType::ItemList, QTimeZone::utc()));
    section.state("order", Lang::tr("Order"), payment.order.value_or(""));
    section.state("paid_with", Lang::tr("Paid with"), payment.method.value_or(""));
    section.state("customer", Lang::tr("Customer"), payment.customerName.value_or(""));
    section.state("email", Lang::tr("E-mail"), payment.customerEmail.value_or(""));
    if (const auto& balance = detail.balance) {
        section.state("captured", Lang::tr("Captured"), formatMoney(balance->captured));
        section.state("refunded", Lang::tr("Refunded"), formatMoney(balance->refunded));
        section.state("disputed", Lang::tr("Disputed"), formatMoney(balance->disputed));
    }
    return section;
}

std::vector<Section> sectionsOf(const DisputeCase& found, WithNotes withNotes) {
    Section dispute{"dispute", Lang::tr("Dispute")};
    if (const auto& record = found.dispute) {
        dispute.state("reference", Lang::tr("Reference"), record->key.id);
        dispute.state("amount", Lang::tr("Amount"), amountOf(moneyOf(*record)));
        dispute.state("reason", Lang::tr("Reason"), explainReason(record->reason));
        dispute.state("opened", Lang::tr("Opened"), timeOf(record->createdAt));
        dispute.state("respond_by", Lang::tr("Respond by"), timeOf(record->dueAt));
        dispute.state("status", Lang::tr("Status"), statusInWords(*record));
    }
    Section checks{"card_checks", Lang::tr("Card checks")};
    for (const LabelledText& check : found.checks)
        checks.state(check.name, check.label, check.text);
    Section subscription{"subscription", Lang::tr("Subscription")};
    if (const auto& record = found.subscription) {
        subscription.state("plan", Lang::tr("Plan"), record->name.value_or(""));
        subscription.state("started", Lang::tr("Started"), timeOf(record->createdAt));
        subscription.state("status", Lang::tr("Status"), statusInWords(*record));
        subscription.state("cancelled", Lang::tr("Cancelled"),
                           record->renews == true ? Lang::tr("No, it still renews") : timeOf(found.canceledAt));
    }
    Section history{"history",
                    Lang::tr("What happened"),
                    {{"when", Lang::tr("When")}, {"what", Lang::tr("What")}, {"amount", Lang::tr("Amount")}}};
    for (const Moment& moment : found.history)
        history.add({timeOf(moment.at), moment.text, amountOf(moment.amount)});
    Section earlier{"earlier",
                    Lang::tr("The same customer's earlier payments, and other disputes"),
                    {{"when", Lang::tr("When")},
                     {"what", Lang::tr("What")},
                     {"status", Lang::tr("Status")},
                     {"amount", Lang::tr("Amount")}}};
    for (auto record = found.earlier.rbegin(); record != found.earlier.rend(); ++record) {
        const bool isDispute = record->key.kind == Kind::Dispute;
        if (isDispute || record->amountCaptured > 0)
            earlier.add({timeOf(record->createdAt),
                         isDispute ? Lang::tr("Dispute: {}", explainReason(record->reason))
                                   : fmt::format("{}{}{}", record->name.value_or(Lang::tr("Payment")),
                                                 record->method ? ", " : "", record->method.value_or("")),
                         statusInWords(*record), amountOf(moneyOf(*record))});
    }
    Section notes{
        "notes", Lang::tr("Notes"), {{"when", Lang::tr("When")}, {"by", Lang::tr("By")}, {"note", Lang::tr("Note")}}};
    for (const Note& note : withNotes == WithNotes::Yes ? found.notes : std::vector<Note>{})
        notes.rows.push_back({timeOf(note.writtenAt), note.author, note.text});

    std::vector all{dispute, describePayment(found.payment), checks, subscription, history, earlier, notes};
    std::erase_if(all, [](const Section& section) { return section.rows.empty() && section.facts.empty(); });
    for (Section& section : all) {
        const std::size_t most = section.name == "notes" ? mostRows / 5 : mostRows;
        if (const std::size_t count = section.rows.size(); count > most) {
            section.rows.resize(most + 1);
            section.rows.back() = Row(section.columns.size());
            section.rows.back().at(section.name == "notes" ? 2 : 1) =
                Lang::tr("{} later entries are left out.", count - most);
        }
    }
    return all;
}

std::string escaped(std::string_view text) {
    return QString::fromUtf8(text).toHtmlEscaped().replace('\n', "<br>").toStdString();
}

std::string tableOf(const Section& section) {
    std::string html = R"(<table width="100%" cellspacing="0" cellpadding="4">)";
    const auto attributesOf = [&](std::size_t column) -> std::string_view {
        if (column == 0)
            return R"( align="left" width="30%" class="label")";
        return !section.columns.empty() && section.columns[column].name == "amount" ? R"( align="right" class="amount")"
                                                                                    : R"( align="left")";
    };
    for (std::size_t column = 0; column < section.columns.size(); ++column)
        html += fmt::format("{}<th{}>{}</th>", column == 0 ? "<thead><tr>" : "", attributesOf(column),
                            escaped(section.columns[column].title));
    html += section.columns.empty() ? "\n" : "</tr></thead>\n";
    std::vector<Row> rows = section.rows;
    for (const LabelledText& fact : section.facts)
        rows.push_back({fact.label, fact.text});
    for (const Row& row : rows) {
        html += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column)
            html += fmt::format("<td{}>{}</td>", attributesOf(column), escaped(row[column]));
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

} // namespace

std::string evidenceHtml(const DisputeCase& found, WithNotes notes, Instant now) {
    const RecordKey& payment = found.payment.record.key;
    std::string html = fmt::format(R"(<!DOCTYPE html>
<html lang="{2}"><head><meta charset="utf-8"><title>{0}</title><style>
body {{ font-family: Inter, sans-serif; font-size: 10pt; color: #111; background: #fff; max-width: 50em; margin-inline: auto; }}
h1 {{ font-size: 16pt; }} h2 {{ font-size: 12pt; margin-top: 18px; margin-bottom: 4px; }}
table {{ border-collapse: collapse; }} td, th {{ border-bottom: 1px solid #ddd; vertical-align: top; }}
.label, p {{ color: #555; }} .amount {{ white-space: nowrap; }}
</style></head><body>
<h1>{0}</h1>
<p>{1}</p>
)",
                                   escaped(Lang::tr("Evidence for payment {}", payment.id)),
                                   escaped(Lang::tr("From the merchant's record of what {} reported, as of {}.",
                                                    titleOf(payment.provider), timeOf(now))),
                                   //: The code of this language, for the evidence's HTML.
                                   escaped(Lang::tr("en")));
    for (const Section& section : sectionsOf(found, notes))
        html += fmt::format("<h2>{}</h2>\n{}", escaped(section.title), tableOf(section));
    return html + "</body></html>\n";
}

json::object evidenceJson(const DisputeCase& found, WithNotes notes, Instant now) {
    const Record& payment = found.payment.record;
    const Record& contested = found.dispute ? *found.dispute : payment;
    json::object evidence{{"provider", nameOf(payment.key.provider)},
                          {"id", contested.key.id},
                          {"amount", contested.amount ? json::value(*contested.amount) : json::value()},
                          {"currency", contested.currency ? json::value(contested.currency->code()) : json::value()},
                          {"made_at", toRfc3339(now)}};
    for (const Section& section : sectionsOf(found, notes)) {
        json::object labelled;
        for (const LabelledText& fact : section.facts)
            labelled[fact.name] = fact.text;
        json::array rows;
        for (const Row& row : section.rows) {
            json::object cells;
            for (std::size_t column = 0; column < section.columns.size(); ++column)
                cells[section.columns[column].name] = row[column];
            rows.push_back(std::move(cells));
        }
        evidence[section.name] =
            section.columns.empty() ? json::value(std::move(labelled)) : json::value(std::move(rows));
    }
    return evidence;
}

} // namespace paydesk
