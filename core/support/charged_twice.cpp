#include "core/support/charged_twice.h"

#include "core/base/errors.h"
#include "core/listing/text_output.h"
#include "core/model/lang.h"
#include "core/recording/delivery.h"
#include "core/recording/search_terms.h"
#include "core/support/customers.h"
#include "core/support/money_returned.h"
#include "core/support/twice_words.h"
#include "core/support/wording.h"

#include <QTimeZone>
#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace paydesk {
namespace {

using enum TwiceVerdict;

/// Two like payments further apart than this are taken for two purchases, unless they are of one order.
constexpr Duration suspicious = 24h;
/// For about so long a hold, or a plan change's charge, stands near another on a statement.
constexpr Duration onOneStatement = std::chrono::days(8);

bool isPaid(const Record& payment) {
    return payment.amountCaptured > 0;
}

/// What a statement shows: what was taken, or else what was asked for.
std::optional<Money> chargeOf(const Record& record) {
    return isPaid(record) && record.currency ? Money{record.amountCaptured.value_or(0), *record.currency}
                                             : moneyOf(record);
}

Duration gapBetween(const Record& one, const Record& other) {
    return one.createdAt && other.createdAt ? std::chrono::abs(*one.createdAt - *other.createdAt) : Duration::max();
}

class Investigation {
public:
    Investigation(Connection& database, const QTimeZone& zone, std::vector<Record> records)
        : database_(database), zone_(zone), records_(std::move(records)) {}

    void examine(const Record& subject) {
        if (subject.key.kind == Kind::Payment)
            examineAlone(subject);
        const auto subscription =
            subject.key.kind == Kind::Subscription ? std::optional(subject)
            : subject.parent ? findRecord(database_, {*subject.parent, subject.key.provider, Kind::Subscription})
                             : std::nullopt;
        for (const Record& other : records_) {
            if (other.key == subject.key || other.live != subject.live)
                continue;
            if (other.key.kind == Kind::Subscription && subscription)
                compareSubscriptions(*subscription, other);
            else if (other.key.kind == Kind::Payment && subject.key.kind == Kind::Payment)
                std::tie(other.createdAt, other.key) < std::tie(subject.createdAt, subject.key)
                    ? comparePayments(other, subject)
                    : comparePayments(subject, other);
        }
    }

    std::vector<TwiceFinding> conclude(std::span<const Record> subjects) {
        const auto paid = std::ranges::find_if(subjects, isPaid);
        if (findings_.empty() && paid != subjects.end())
            report(OneCharge, {exhibit(*paid, Lang::tr("The payment"))}, {*paid});
        else if (findings_.empty())
            report(NoCharge,
                   subjects.empty() ? std::vector<Exhibit>{}
                                    : std::vector{exhibit(subjects.front(), Lang::tr("The newest record"))},
                   {});
        std::ranges::stable_sort(findings_, {}, &TwiceFinding::verdict);
        return std::move(findings_);
    }

private:
    void examineAlone(const Record& payment) {
        const RecordDetail detail = loadDetail(database_, payment.key).value();
        const AttemptInfo* paid = nullptr;
        for (const AttemptInfo& attempt : detail.attempts) {
            if (attempt.status == Status::Captured && paid != nullptr)
                report(TwoCaptures,
                       {exhibit(payment, *paid, Lang::tr("First capture")),
                        exhibit(payment, attempt, Lang::tr("Second capture"))},
                       {payment});
            else if (attempt.status == Status::Captured)
                paid = &attempt;
        }
        if (!isPaid(payment))
            return;
        const Exhibit capture = paid != nullptr ? exhibit(payment, *paid, Lang::tr("The capture"))
                                                : exhibit(payment, Lang::tr("The capture"));
        for (AttemptInfo attempt : detail.attempts) {
            if (attempt.status == Status::Failed) {
                report(DeclineAndSuccess, {exhibit(payment, attempt, Lang::tr("The decline")), capture}, {payment});
            } else if (attempt.wasHeld) {
                attempt.status = Status::Authorized;
                report(HoldAndCapture,
                       {exhibit(payment, attempt, Lang::tr("The hold")), exhibit(payment, Lang::tr("The capture"))},
                       {payment});
            }
        }
        examineDeliveries(detail);
    }

    void examineDeliveries(const RecordDetail& detail) {
        std::map<std::optional<std::string>, const DeliveryInfo*> captures;
        const auto shown = [&](const DeliveryInfo& delivery, const std::string& heading) {
            return Exhibit{detail.record.key,
                           heading,
                           {{Lang::tr("Arrived"), timeOf(delivery.receivedAt)},
                            {Lang::tr("Event"), delivery.eventId.value_or("")},
                            {Lang::tr("Type"), delivery.type.value_or("")},
                            {Lang::tr("Outcome"), capitalised(inWords(delivery.verdict))}}};
        };
        for (const TimelineEntry& entry : detail.timeline) {
            if (!entry.delivery)
                continue;
            if (entry.verdict != Verdict::Duplicate && tellsOfCapture(*entry.delivery))
                captures.emplace(entry.delivery->eventId, &*entry.delivery);
            else if (const auto first = captures.find(entry.delivery->eventId); first != captures.end())
                report(DeliveredTwice,
                       {shown(*first->second, Lang::tr("First report")),
                        shown(*entry.delivery, Lang::tr("The same again"))},
                       {detail.record});
        }
    }

    bool tellsOfCapture(const DeliveryInfo& delivery) {
        const auto stored = reloadDeliveries(database_, {delivery.id});
        return !stored.empty() && std::ranges::any_of(stored.front().parsed.facts, [](const Fact& fact) {
            const auto* payment = std::get_if<PaymentFact>(&fact.body);
            const auto* step = payment != nullptr ? std::get_if<StepFact>(&payment->object) : nullptr;
            return step != nullptr && step->capturedAt;
        });
    }

    bool isProration(const Record& payment) {
        const Aggregate aggregate = loadState(database_, payment.key);
        return std::get<PaymentState>(aggregate.state).particulars.isProration.value == true;
    }

    void comparePayments(const Record& first, const Record& second) {
        const Duration gap = gapBetween(first, second);
        const bool sameOrder = first.order && first.order == second.order && first.order != first.account &&
                               gap <= onOneStatement && !first.parent && !second.parent;
        const bool sameAmount = chargeOf(first) && chargeOf(first) == chargeOf(second);
        if (isPaid(first) && isPaid(second)) {
            const std::vector both{exhibit(first, Lang::tr("First payment")),
                                   exhibit(second, Lang::tr("Second payment"))};
            // The stores have no word for a plan change, but name the other product.
            const bool changesPlan = first.parent && first.parent == second.parent && gap <= onOneStatement &&
                                     (first.key.provider == Provider::Stripe ? isProration(first) || isProration(second)
                                                                             : first.name != second.name);
            if (changesPlan)
                report(RenewalAndProration, both, {first, second});
            else if (sameAmount && (sameOrder || gap <= suspicious))
                report(sameOrder ? TwoCaptures : SuspectedTwoCaptures, both, {first, second});
            else if (sameOrder)
                report(TwoForOneOrder, both, {first, second});
        } else if (isPaid(first) != isPaid(second) &&
                   (sameOrder || sameAmount || (first.amount && moneyOf(first) == moneyOf(second)))) {
            const Record& paid = isPaid(first) ? first : second;
            const Record& unpaid = isPaid(first) ? second : first;
            const auto attempts = attemptsOf(loadState(database_, unpaid.key));
            if ((unpaid.status == Status::Authorized || std::ranges::any_of(attempts, &AttemptInfo::wasHeld)) &&
                gap <= onOneStatement)
                report(HoldAndCapture, {exhibit(unpaid, Lang::tr("The hold")), exhibit(paid, Lang::tr("The capture"))},
                       {paid});
            else if ((unpaid.status == Status::Failed ||
                      std::ranges::find(attempts, Status::Failed, &AttemptInfo::status) != attempts.end()) &&
                     gap <= suspicious)
                report(DeclineAndSuccess,
                       {exhibit(unpaid, Lang::tr("The decline")), exhibit(paid, Lang::tr("The capture"))}, {paid});
        }
    }

    void compareSubscriptions(const Record& one, const Record& other) {
        const auto endOf = [](const Record& subscription) { return subscription.dueAt.value_or(lastInstant); };
        const bool isOneStore = one.key.provider == other.key.provider;
        if (one.key == other.key ||
            (isOneStore && !std::ranges::equal(one.items, other.items, {}, &Item::product, &Item::product)) ||
            !one.createdAt || !other.createdAt || isOneOf(Status::Pending, one.status, other.status) ||
            std::max(*one.createdAt, *other.createdAt) >= std::min(endOf(one), endOf(other)))
            return;
        const auto& [older, newer] = std::tie(one.createdAt, one.key) < std::tie(other.createdAt, other.key)
                                         ? std::tie(one, other)
                                         : std::tie(other, one);
        std::vector<Record> payments;
        for (const Record* subscription : {&older, &newer}) {
            const auto newest = std::ranges::find_if(records_, [&](const Record& record) {
                return record.parent == subscription->key.id && isPaid(record);
            });
            if (newest != records_.end())
                payments.push_back(*newest);
        }
        report(isOneStore ? TwoSubscriptions : TwoStores,
               {exhibit(older, Lang::tr("First subscription")), exhibit(newer, Lang::tr("Second subscription"))},
               payments);
    }

    std::string timeOf(const std::optional<Instant>& time) const { return time ? formatTime(*time, zone_) : ""; }

    Exhibit exhibit(const Record& record, const std::string& heading) const {
        const auto money = chargeOf(record);
        return {record.key,
                heading,
                {{Lang::tr("When"), timeOf(either(record.settledAt, record.createdAt))},
                 {Lang::tr("Amount"), money ? formatMoney(*money) : ""},
                 {Lang::tr("Status"), statusInWords(record)},
                 {Lang::tr("Paid with"), record.method.value_or(capitalised(titleOf(record.key.provider)))},
                 {Lang::tr("For"), record.name.value_or("")},
                 {Lang::tr("Order"), record.order.value_or("")},
                 {Lang::tr("Reference"), record.key.id}}};
    }

    Exhibit exhibit(Record payment, const AttemptInfo& attempt, const std::string& heading) const {
        payment.amountCaptured.reset();
        payment.amount = either(attempt.amount, payment.amount);
        payment.settledAt = attempt.createdAt;
        payment.status = attempt.status;
        payment.method = attempt.method;
        Exhibit shown = exhibit(payment, heading);
        shown.facts.back().text = attempt.id;
        return shown;
    }

    void report(TwiceVerdict verdict, std::vector<Exhibit> exhibits, const std::vector<Record>& payments) {
        const auto isSame = [&](const TwiceFinding& known) {
            return known.verdict == verdict &&
                   std::ranges::equal(known.exhibits, exhibits, {}, &Exhibit::record, &Exhibit::record);
        };
        if (std::ranges::any_of(findings_, isSame) ||
            std::ranges::count(findings_, verdict, &TwiceFinding::verdict) == 5)
            return;
        const TwiceWords& words = wordsFor(verdict);
        const auto [forCustomer, forStaff] = describeMoneyReturned(database_, payments, zone_);
        TwiceFinding finding{verdict, words.headline, words.explanation, std::move(exhibits), forStaff};
        // Once any money is going back, a second refund is for a person to weigh, on the payment itself.
        for (const Record& payment : payments) {
            if (verdict <= TwoSubscriptions && forCustomer.empty() && payment.key.provider == Provider::Stripe)
                finding.refundable = payment.key;
        }
        finding.summary = words.toCustomer + '\n';
        for (const Exhibit& shown : verdict == DeliveredTwice
                                        ? std::vector{exhibit(payments.front(), Lang::tr("The payment"))}
                                        : finding.exhibits)
            finding.summary += fmt::format("\n- {}: {}, {}, {}", shown.heading, shown.facts[0].text.substr(0, 10),
                                           shown.facts[1].text, shown.facts[3].text);
        finding.summary += forCustomer.empty() ? "" : "\n\n" + forCustomer;
        findings_.push_back(std::move(finding));
    }

    Connection& database_;
    const QTimeZone& zone_;
    std::vector<Record> records_;
    std::vector<TwiceFinding> findings_;
};

/// A guest has no id, so their other payments are found by e-mail address, order or card.
void addLookalikes(Connection& database, const Record& payment, std::vector<Record>& records) {
    const std::string card = payment.method.value_or("");
    const std::vector terms{foldForSearch(payment.customerEmail.value_or("")),
                            foldForSearch(payment.order.value_or("")),
                            foldForSearch(card.substr(std::min(card.rfind(' '), card.size())))};
    const auto numbers = database.column(
        "SELECT t.owner FROM terms t JOIN records r ON r.num = t.owner WHERE t.term IN (?*) AND r.sort_time BETWEEN ? AND ? LIMIT 200",
        {terms, payment.createdAt.value_or(Instant{}) - onOneStatement,
         payment.createdAt.value_or(Instant{}) + onOneStatement});
    for (Record& other : selectRecords(database, "r.num IN (?*)", {numbers})) {
        const auto agrees = [&](auto member) {
            return payment.*member &&
                   QString::fromStdString(*(payment.*member))
                           .compare(QString::fromStdString((other.*member).value_or("")), Qt::CaseInsensitive) == 0;
        };
        // What is found goes into a summary for the customer, so a shared order or card alone is not enough.
        const bool isTheirs = agrees(&Record::customerEmail) ||
                              (agrees(&Record::method) && (agrees(&Record::order) || agrees(&Record::customerName)));
        if (isTheirs && other.key.kind == Kind::Payment && other.status &&
            std::ranges::find(records, other.key, &Record::key) == records.end())
            records.push_back(std::move(other));
    }
}

std::vector<TwiceFinding> investigate(Connection& database, const QTimeZone& zone, std::vector<Record> records,
                                      std::vector<Record> subjects) {
    constexpr int mostPayments = 20;
    int payments = 0;
    std::erase_if(subjects, [&](const Record& subject) {
        return subject.key.kind == Kind::Payment && ++payments > mostPayments;
    });
    for (const Record& subject : subjects) {
        if (subject.key.kind == Kind::Payment)
            addLookalikes(database, subject, records);
    }
    Investigation investigation(database, zone, std::move(records));
    for (const Record& subject : subjects)
        investigation.examine(subject);
    return investigation.conclude(subjects);
}

} // namespace

std::vector<TwiceFinding> explainChargedTwice(Connection& database, const RecordKey& key, const QTimeZone& zone) {
    std::vector<TwiceFinding> findings;
    database.snapshot([&] {
        const auto named = findRecord(database, key);
        const auto detail = named ? loadDetail(database, ownerOf(*named), 0) : std::nullopt;
        if (!detail)
            throw InputError(Lang::tr("there is no {} {}", inWords(key.kind), key.id));
        const auto customer = customerOf(database, key);
        std::vector<Record> subjects{detail->record};
        if (key.kind == Kind::Subscription)
            subjects.insert(subjects.end(), detail->linked.begin(), detail->linked.end());
        findings =
            investigate(database, zone, customer ? recordsOfCustomer(database, *customer, false) : subjects, subjects);
    });
    return findings;
}

std::vector<TwiceFinding> explainChargedTwice(Connection& database, const std::string& customer,
                                              const QTimeZone& zone) {
    std::vector<TwiceFinding> findings;
    database.snapshot([&] {
        const auto records = recordsOfCustomer(database, customer, false);
        findings = investigate(database, zone, records, records);
    });
    return findings;
}

} // namespace paydesk
