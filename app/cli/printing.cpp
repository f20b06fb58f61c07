#include "app/cli/printing.h"

#include "app/cli/terminal.h"
#include "core/listing/json_output.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"

#include <utility>

namespace paydesk::cli {
namespace {

std::optional<FaceValue> amountOption(const Invocation& call, const char* name) {
    const auto text = call.option(name);
    const auto amount = text ? FaceValue::parse(*text) : std::nullopt;
    if (text && !amount)
        throw UsageError(Lang::tr("--{} takes an amount such as 12.50, without separators for thousands", name));
    return amount;
}

} // namespace

std::array<Option, 3> deliveryOptions() {
    return {Option{"type", "TYPE", Lang::tr("Only deliveries of this type")},
            Option{"api-version", "VERSION", Lang::tr("Only deliveries in this API version")},
            Option{"parser-version", "N", Lang::tr("Only deliveries that this parser version read")}};
}

ListQuery filterOf(Invocation& call) {
    const std::string sort = call.option("sort").value_or("time");
    if (!isOneOf(sort, "time", "amount"))
        throw UsageError(Lang::tr("--sort takes time or amount"));
    const auto provider = call.option("provider");
    std::vector<Match> matching;
    for (const Option& option : deliveryOptions()) {
        if (const auto value = call.option(option.name))
            matching.push_back({QByteArray(option.name).replace('-', '_').toStdString(), *value});
    }
    return {.status = call.option("status"),
            .provider = provider ? std::optional(providerNamed(*provider)) : std::nullopt,
            .since = call.time("since"),
            .until = call.time("until"),
            .minAmount = amountOption(call, "min-amount"),
            .maxAmount = amountOption(call, "max-amount"),
            .withArchived = call.flag("archived"),
            .sortBy = sort == "time" ? SortBy::Time : SortBy::Amount,
            .descending = !call.flag("ascending"),
            .matching = matching};
}

void printList(Invocation& call, const Listing& listing, const ListQuery& query, std::optional<std::int64_t> limit) {
    if (call.flag("json") && call.flag("csv"))
        throw UsageError(Lang::tr("choose one of --json and --csv"));
    std::int64_t left = limit.value_or(std::numeric_limits<std::int64_t>::max());
    const auto stream = [&](const auto& onRow) {
        forEachRow(call.database(), listing, query, [&](const ListRow& row) {
            if (left > 0)
                onRow(row);
            return --left > 0;
        });
    };
    if (call.flag("json")) {
        stream([&](const ListRow& row) { printJson(toJson(listing.columns, row.values)); });
    } else if (call.flag("csv")) {
        std::string header = csvHeader(listing.columns);
        stream([&](const ListRow& row) { print(std::exchange(header, {}) + csvLine(listing.columns, row.values)); });
        print(header);
    } else {
        std::vector<TablePrinter::Heading> headings;
        for (const Column& column : listing.columns) {
            if (column.prominent)
                headings.push_back({column.title, isOneOf(column.type, FieldType::Amount, FieldType::Count)});
        }
        TablePrinter table(headings);
        stream([&](const ListRow& row) {
            std::vector<std::string> cells;
            for (std::size_t index = 0; index < row.values.size(); ++index) {
                if (listing.columns[index].prominent)
                    cells.push_back(formatValue(row.values[index], listing.columns[index].type, call.zone()));
            }
            table.add(cells);
        });
        table.finish();
    }
}

} // namespace paydesk::cli
