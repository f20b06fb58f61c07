#include "core/support/evidence.h"

#include "core/listing/text_output.h"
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

struct Section {
    std::string_view name;
    std::string_view title;
    std::vector<std::string_view> columns; ///< None where each row is a label and a value.
    std::vector<Row> rows;

    void add(Row row) {
        for (std::string& cell : row) {
            if (const QString text = QString::fromStdString(cell); text.size() > longestText)
                cell = text.left(longestText).toStdString() + "…";
        }
        if (!columns.empty() || !row.back().empty())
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
    Section section{"payment", "Payment"};
    section.add({"Reference", payment.key.id});
    section.add({"Processed by", capitalised(std::string(titleOf(payment.key.provider))) +
                                     (payment.live == false ? " (a test payment)" : "")});
    section.add({"Made", timeOf(payment.createdAt)});
    section.add({"For", payment.items.empty() ? payment.name.value_or("")
                                              : formatValue(payment.items, FieldType::ItemList, QTimeZone::utc())});
    section.add({"Order", payment.order.value_or("")});
    section.add({"Paid with", payment.method.value_or("")});
    section.add({"Customer", payment.customerName.value_or("")});
    section.add({"E-mail", payment.customerEmail.value_or("")});
    if (const auto& balance = detail.balance) {
        section.add({"Captured", formatMoney(balance->captured)});
        section.add({"Refunded", formatMoney(balance->refunded)});
        section.add({"Disputed", formatMoney(balance->disputed)});
    }
    return section;
}

std::vector<Section> sectionsOf(const DisputeCase& found, WithNotes withNotes) {
    Section dispute{"dispute", "Dispute"};
    if (const auto& record = found.dispute) {
        dispute.add({"Reference", record->key.id});
        dispute.add({"Amount", amountOf(moneyOf(*record))});
        dispute.add({"Reason", explainReason(record->reason)});
        dispute.add({"Opened", timeOf(record->createdAt)});
        dispute.add({"Respond by", timeOf(record->dueAt)});
        dispute.add({"Status", statusInWords(*record)});
    }
    Section checks{"card_checks", "Card checks"};
    for (const LabelledText& check : found.checks)
        checks.add({check.label, check.text});
    Section subscription{"subscription", "Subscription"};
    if (const auto& record = found.subscription) {
        subscription.add({"Plan", record->name.value_or("")});
        subscription.add({"Started", timeOf(record->createdAt)});
        subscription.add({"Status", statusInWords(*record)});
        subscription.add({"Cancelled", record->renews == true ? "No, it still renews" : timeOf(found.canceledAt)});
    }
    Section history{"history", "What happened", {"When", "What", "Amount"}};
    for (const Moment& moment : found.history)
        history.add({timeOf(moment.at), moment.text, amountOf(moment.amount)});
    Section earlier{
        "earlier", "The same customer's earlier payments, and other disputes", {"When", "What", "Status", "Amount"}};
    for (auto record = found.earlier.rbegin(); record != found.earlier.rend(); ++record) {
        const bool isDispute = record->key.kind == Kind::Dispute;
        if (isDispute || record->amountCaptured > 0)
            earlier.add({timeOf(record->createdAt),
                         isDispute ? "Dispute: " + explainReason(record->reason)
                                   : fmt::format("{}{}{}", record->name.value_or("Payment"), record->method ? ", " : "",
                                                 record->method.value_or("")),
                         statusInWords(*record), amountOf(moneyOf(*record))});
    }
    Section notes{"notes", "Notes", {"When", "By", "Note"}};
    for (const Note& note : withNotes == WithNotes::Yes ? found.notes : std::vector<Note>{})
        notes.rows.push_back({timeOf(note.writtenAt), note.author, note.text});

    std::vector all{dispute, describePayment(found.payment), checks, subscription, history, earlier, notes};
    std::erase_if(all, [](const Section& section) { return section.rows.empty(); });
    for (Section& section : all) {
        const std::size_t most = section.name == "notes" ? mostRows / 5 : mostRows;
        if (const std::size_t count = section.rows.size(); count > most) {
            section.rows.resize(most + 1);
            section.rows.back() = Row(section.columns.size());
            section.rows.back().at(section.name == "notes" ? 2 : 1) =
                fmt::format("{} later entries are left out.", count - most);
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
        return !section.columns.empty() && section.columns[column] == "Amount" ? R"( align="right" class="amount")"
                                                                               : R"( align="left")";
    };
    for (std::size_t column = 0; column < section.columns.size(); ++column)
        html += fmt::format("{}<th{}>{}</th>", column == 0 ? "<thead><tr>" : "", attributesOf(column),
                            section.columns[column]);
    html += section.columns.empty() ? "\n" : "</tr></thead>\n";
    for (const Row& row : section.rows) {
        html += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column)
            html += fmt::format("<td{}>{}</td>", attributesOf(column), escaped(row[column]));
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

std::string keyOf(std::string_view label) {
    return QString::fromUtf8(label).toLower().remove('-').replace(' ', '_').toStdString();
}

} // namespace

std::string evidenceHtml(const DisputeCase& found, WithNotes notes, Instant now) {
    std::string html =
        fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>Evidence for payment {0}</title><style>
body {{ font-family: Inter, sans-serif; font-size: 10pt; color: #111; background: #fff; max-width: 50em; margin-inline: auto; }}
h1 {{ font-size: 16pt; }} h2 {{ font-size: 12pt; margin-top: 18px; margin-bottom: 4px; }}
table {{ border-collapse: collapse; }} td, th {{ border-bottom: 1px solid #ddd; vertical-align: top; }}
.label, p {{ color: #555; }} .amount {{ white-space: nowrap; }}
</style></head><body>
<h1>Evidence for payment {0}</h1>
<p>From the merchant's record of what {1} reported, as of {2}.</p>
)",
                    escaped(found.payment.record.key.id), titleOf(found.payment.record.key.provider), timeOf(now));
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
        json::array rows;
        for (const Row& row : section.rows) {
            json::object cells;
            for (std::size_t column = 0; column < section.columns.size(); ++column)
                cells[keyOf(section.columns[column])] = row[column];
            if (section.columns.empty())
                labelled[keyOf(row.front())] = row.back();
            else
                rows.push_back(std::move(cells));
        }
        evidence[section.name] =
            section.columns.empty() ? json::value(std::move(labelled)) : json::value(std::move(rows));
    }
    return evidence;
}

} // namespace paydesk
