#include "core/support/disputes.h"

#include "core/listing/optional_field.h"
#include "core/model/lang.h"
#include "core/recording/record_rows.h"
#include "core/support/customers.h"
#include "core/support/wording.h"

#include <algorithm>
#include <map>

namespace paydesk {
namespace {

constexpr std::size_t mostEarlier = 100;

std::string undecided(Queue queue) {
    return fmt::format("r.kind = 'dispute' AND r.status IN ({}) AND r.archived = 0",
                       queue == Queue::Inquiries ? "'inquiry'" : "'open', 'under_review'");
}

ListRow readQueued(const SqlRow& row, Instant now) {
    const Record dispute = readRecord(row);

    const auto deadline = dispute.status != Status::UnderReview ? dispute.dueAt : std::nullopt;
    return {.values = {deadline ? timeLeft(*deadline, now) : FieldValue(), fieldOf(deadline),
                       std::string(nameOf(dispute.status.value())), fieldOf(moneyOf(dispute)),
                       explainReason(dispute.reason),
                       fieldOf(either(dispute.customerName, either(dispute.customerEmail, dispute.customer))),
                       std::string(nameOf(dispute.key.provider)),
                       fieldOf(row.maybe<std::string>(static_cast<int>(recordColumns().size()))), dispute.key.id,
                       fieldOf(dispute.parent), fieldOf(dispute.live)},
            .record = dispute.key};
}

Listing makeQueue(Queue queue) {
    using enum FieldType;
    return {.name = queue == Queue::Inquiries ? "inquiries" : "chargebacks",
            .columns = {{"time_left", Lang::tr("Time left"), Text, true},
                        {"respond_by", Lang::tr("Respond by"), Time},
                        {"status", Lang::tr("Status"), FieldType::Status, true},
                        {"amount", Lang::tr("Amount"), Amount, true},
                        {"reason", Lang::tr("Reason"), Text, true},
                        {"customer", Lang::tr("Customer"), Text, true},
                        {"provider", Lang::tr("Provider"), Word, true},
                        {"taken_by", Lang::tr("Taken by"), Text, true},
                        {"id", Lang::tr("Id"), Id},
                        {"payment", Lang::tr("Payment"), Id},
                        {"live", Lang::tr("Live"), Flag}},
            .statuses = queue == Queue::Inquiries ? std::vector<std::string_view>{"inquiry"}
                                                  : std::vector<std::string_view>{"open", "under_review"},
            .sql = {.select = fmt::format("{}, ({})", shownRecordSelect(),
                                          holderSql("'dispute/' || r.provider || '/' || r.id")),
                    .from = std::string(shownRecordFrom),
                    .where = undecided(queue),
                    .number = "r.num",
                    .time = "r.sort_time",
                    .status = "r.status",
                    .provider = "r.provider",
                    .amount = "r.sort_amount",
                    .order = fmt::format("COALESCE(CASE WHEN r.status <> 'under_review' THEN r.due_at END, {})",
                                         toMicros(lastInstant))},
            .read = readQueued};
}

std::string explainCheck(const std::string& result) {
    static const std::map<std::string_view, std::string> words{
        {"pass", Lang::tr("Matched")},
        {"fail", Lang::tr("Did not match")},
        {"unavailable", Lang::tr("The bank does not check it")},
        {"unchecked", Lang::tr("Not checked")},
        {"authenticated", Lang::tr("The cardholder confirmed the payment with their bank")},
        {"attempt_acknowledged", Lang::tr("Attempted, but the bank did not ask the cardholder")},
        {"exempted", Lang::tr("Exempted")}};
    return words.contains(result) ? words.at(result) : capitalised(inWords(result));
}

std::vector<LabelledText> checksOf(std::span<const AttemptInfo> attempts) {
    const auto paid = std::ranges::find(attempts, Status::Captured, &AttemptInfo::status);
    std::vector<LabelledText> lines;
    if (paid == attempts.end() || !paid->checks)
        return lines;
    const CardChecks& checks = *paid->checks;
    const auto add = [&](std::string_view name, std::string label, const std::optional<std::string>& result) {
        if (result)
            lines.push_back({std::move(label), explainCheck(*result), name});
    };
    add("security_code", Lang::tr("Security code"), checks.securityCode);
    add("street_address", Lang::tr("Street address"), checks.street);
    add("postal_code", Lang::tr("Postal code"), checks.postalCode);
    add("3d_secure", Lang::tr("3-D Secure"), checks.threeDSecure);
    return lines;
}

std::vector<std::string> warningsFor(const DisputeCase& found) {
    std::vector<std::string> warnings;
    const Record& payment = found.payment.record;
    if (found.dispute && payment.amountRefunded > 0 && payment.currency &&
        !isOneOf(found.dispute->status, Status::Won, Status::Closed))
        warnings.push_back(Lang::tr("{} of this payment has been refunded as well. {}",
                                    formatMoney({payment.amountRefunded.value_or(0), *payment.currency}),
                                    found.dispute->status == Status::Lost
                                        ? Lang::tr("The customer may have been paid back twice.")
                                        : Lang::tr("Say so in the response, or the customer may be paid back twice.")));
    if (found.canceledAt && payment.createdAt > found.canceledAt)
        warnings.emplace_back(Lang::tr("This payment was made after the subscription's renewal was cancelled."));
    return warnings;
}

void addCustomer(Connection& database, DisputeCase& found) {
    const Record& payment = found.payment.record;
    found.customer = customerOf(database, payment.key);
    for (Record& other : found.customer ? recordsOfCustomer(database, *found.customer, true) : std::vector<Record>{}) {
        const bool isEarlier = other.key.kind == Kind::Dispute ||
                               (other.key.kind == Kind::Payment && other.createdAt <= payment.createdAt);
        if (isEarlier && ownerOf(other) != payment.key && other.live == payment.live &&
            found.earlier.size() < mostEarlier)
            found.earlier.push_back(std::move(other));
    }
}

DisputeCase makeCase(Connection& database, const RecordKey& key, RecordDetail payment) {
    DisputeCase found{.payment = std::move(payment), .checks = checksOf(found.payment.attempts)};
    std::vector<Record> involved{found.payment.record};
    for (const Record& linked : found.payment.linked) {
        involved.push_back(linked);
        if (linked.key.kind == Kind::Subscription)
            found.subscription = linked;
        else if (linked.key.kind == Kind::Dispute && (!found.dispute || linked.key == key))
            found.dispute = linked;
    }
    found.history = historyOf(database, involved);
    for (const AttemptInfo& attempt : found.payment.attempts) {
        if (attempt.status == Status::Failed && attempt.createdAt && found.payment.record.status != Status::Failed)
            found.history.insert(
                std::ranges::lower_bound(found.history, *attempt.createdAt, {}, &Moment::at),
                {*attempt.createdAt, found.payment.record.key,
                 Lang::tr("An attempt was declined: {}", attempt.failure.value_or(Lang::tr("no reason was given"))),
                 std::nullopt});
    }
    found.canceledAt = found.subscription ? canceledAt(database, *found.subscription) : std::nullopt;
    addCustomer(database, found);
    found.warnings = warningsFor(found);
    found.notes = notesOn(database, found.payment.record.key);
    if (found.dispute) {
        found.takenBy = holderOfCase(database, found.dispute->key);
        std::ranges::move(notesOn(database, found.dispute->key), std::back_inserter(found.notes));
        std::ranges::stable_sort(found.notes, {}, &Note::writtenAt);
    }
    return found;
}

} // namespace

const Listing& disputeQueue(Queue queue) {
    static const std::array queues{makeQueue(Queue::Chargebacks), makeQueue(Queue::Inquiries)};
    return queues.at(static_cast<std::size_t>(queue));
}

std::string timeLeft(Instant deadline, Instant now) {
    const Duration left = deadline - now;
    if (left <= 0s)
        return Lang::tr("overdue");
    if (left >= 24h)
        return Lang::tr("{} d {} h", left / 24h, left % 24h / 1h);
    return left >= 1h ? Lang::tr("{} h {} min", left / 1h, left % 1h / 1min) : Lang::tr("{} min", left / 1min);
}

std::vector<Stake> readStakes(Connection& database) {
    std::vector<Stake> stakes;
    for (const Queue queue : {Queue::Chargebacks, Queue::Inquiries}) {
        database.select(
            "SELECT COALESCE(r.live, 1), r.currency, CAST(COALESCE(SUM(r.amount), 0) AS {integer}), COUNT(*) FROM records r WHERE " +
                undecided(queue) + " AND r.currency IS NOT NULL GROUP BY 1, 2 ORDER BY 1 DESC, 4 DESC, 2",
            {}, [&](const SqlRow& row) {
                stakes.push_back({queue, row.get<bool>(0), {row.integer(2), row.get<Currency>(1)}, row.integer(3)});
            });
    }
    return stakes;
}

std::optional<DisputeCase> loadCase(Connection& database, const RecordKey& key) {
    std::optional<DisputeCase> found;
    database.snapshot([&] {
        const auto record = key.kind != Kind::Subscription ? findRecord(database, key) : std::nullopt;
        if (auto payment = record ? loadDetail(database, ownerOf(*record)) : std::nullopt)
            found = makeCase(database, key, std::move(*payment));
    });
    return found;
}

} // namespace paydesk
