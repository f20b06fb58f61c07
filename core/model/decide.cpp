#include "core/model/decide.h"

#include "core/model/announce.h"
#include "core/model/codec.h"
#include "core/model/lang.h"
#include "core/model/merging.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>

namespace paydesk {
namespace {

template <class State> State& stateIn(Aggregate& aggregate) {
    if (std::holds_alternative<std::monostate>(aggregate.state))
        aggregate.state.emplace<State>();
    return std::get<State>(aggregate.state);
}

struct Merger {
    Aggregate& aggregate;
    const When& when;
    Stamp stamp;
    Findings& findings;

    void operator()(const PaymentFact& fact) { merge(stateIn<PaymentState>(aggregate), fact, when, stamp, findings); }
    void operator()(const SubscriptionFact& fact) {
        merge(stateIn<SubscriptionState>(aggregate), fact, when, stamp, findings);
    }
    void operator()(const CustomerFact& fact) {
        offer(stateIn<CustomerState>(aggregate).particulars, fact.particulars, stamp);
    }
    void operator()(const InvoiceFact& fact) {
        auto& invoice = stateIn<InvoiceState>(aggregate);
        stamp.rank = fact.isPaid ? 1 : 0;
        offer(invoice.share.particulars, fact.particulars, stamp);
        invoice.share.items.offer(fact.items, stamp);
        invoice.isKnown = invoice.isKnown || fact.isInvoice;
        invoice.isPaid = invoice.isPaid || fact.isPaid;
        if (fact.payment && !std::ranges::binary_search(invoice.payments, *fact.payment))
            invoice.payments.insert(std::ranges::lower_bound(invoice.payments, *fact.payment), *fact.payment);
    }
    void operator()(const InvoiceShare& share) {
        auto& payment = stateIn<PaymentState>(aggregate);
        offer(payment.particulars, share.particulars);
        payment.items.offer(share.items);
        payment.hasInvoice = true;
    }
};

std::pair<Findings, When> mergeAll(Aggregate& aggregate, std::span<const Fact* const> facts,
                                   std::string_view accountKey) {
    Findings findings;
    When when;
    for (const Fact* fact : facts) {
        Stamp stamp;
        if (!std::holds_alternative<InvoiceShare>(fact->body)) {
            when = fact->when;
            stamp = takeStamp(when, aggregate.newest, 0);
            if (when.dating == Dating::Event)
                keepGreatest(aggregate.lastEventAt, std::optional(when.at));
        }
        for (const auto& [name, value] : fact->metadata) {
            if (name == accountKey)
                aggregate.account.offer(value, stamp);
        }
        std::visit(Merger{aggregate, when, stamp, findings}, fact->body);
    }
    if (findings.contradiction)
        aggregate.contradictedAt = aggregate.newest.at;

    return {findings, when};
}

/// Derives the new view, lists what differs from `before`, and raises the version of each record that changed.
void compare(const View& before, Decision& decision) {
    Memory& memory = decision.aggregate.memory;
    decision.view = viewOf(before.root.key, decision.aggregate);
    decision.changes = changesBetween(before.root, decision.view.root);
    for (Record& claim : decision.view.claims) {
        const auto known = std::ranges::lower_bound(before.claims, claim.key, {}, &Record::key);
        const bool isKnown = known != before.claims.end() && known->key == claim.key;
        if (isKnown && *known == claim)
            continue;
        decision.claimsToWrite.push_back(claim.key);
        const bool wasListed = isKnown && known->status;
        if (!wasListed && !claim.status)
            continue;
        auto changes = changesBetween(wasListed ? *known : Record{}, claim);
        if (!changes.empty())
            claim.version = ++memoryOf(memory, claim.key).version;
        for (FieldChange& change : changes) {
            change.record = claim.key.id;
            decision.changes.push_back(std::move(change));
        }
    }
    if (!decision.changes.empty()) {
        decision.view.root.version = ++memory.version;
        decision.verdict = Verdict::Applied;
    }
}

std::string whatWon(const Winner& winner) {
    if (winner.kind == Kind::Payment) {
        switch (winner.status) {
        case Status::Captured: return Lang::tr("the capture");
        case Status::Canceled: return Lang::tr("the cancellation");
        case Status::Authorized: return Lang::tr("the authorisation");
        case Status::Failed: return Lang::tr("the decline");
        default: break;
        }
    }
    return Lang::tr("the {}'s state \"{}\"", inWords(winner.kind), inWords(winner.status));
}

std::string whyItLost(const Winner& winner, const When& when) {
    const std::string other = winner.stamp.at == Instant{}
                                  ? whatWon(winner)
                                  : Lang::tr("{} at {}", whatWon(winner), timeMark(winner.stamp.at));
    if (when.dating == Dating::Undated)
        return Lang::tr("an object without a date cannot undo {}", other);
    if (when.at < winner.stamp.at)
        return Lang::tr("older than {}", other);
    if (when.at == winner.stamp.at)
        return Lang::tr("from the same instant as {}, and comes before it", other);
    if (winner.stamp.period != Instant{})
        return Lang::tr("about an earlier period than {}", other);
    return Lang::tr("it cannot undo {}", other);
}

} // namespace

Decision decide(const RecordKey& key, Aggregate aggregate, std::span<const Fact* const> facts,
                const Circumstances& circumstances) {
    const View before = viewOf(key, aggregate);
    const auto [findings, when] = mergeAll(aggregate, facts, circumstances.accountKey);
    Decision decision{.aggregate = std::move(aggregate)};
    compare(before, decision);
    const bool lost = findings.lostTo && !findings.anyCurrent;
    announce(before, decision, circumstances, lost);
    if (findings.lostTo && decision.changes.empty()) {
        decision.verdict = Verdict::Stale;
        decision.reason = Lang::tr("Ignored: {}.", whyItLost(*findings.lostTo, when));
    } else if (findings.lostTo && lost) {
        decision.reason = Lang::tr("Only filled in what was missing: {}.", whyItLost(*findings.lostTo, when));
    }
    const auto& doubt = decision.view.root.doubt;
    decision.settlesDoubt = before.root.doubt && !doubt;
    if (doubt && doubt != before.root.doubt)
        decision.reason.append(decision.reason.empty() ? "" : " ").append(explain(*doubt));
    return decision;
}

void absorb(Aggregate& aggregate, std::span<const Fact* const> facts, std::string_view accountKey) {
    mergeAll(aggregate, facts, accountKey);
}

Decision decideArchiving(const RecordKey& key, Aggregate aggregate, bool archived) {
    const View before = viewOf(key, aggregate);
    aggregate.memory.archived = archived;
    Decision decision{.aggregate = std::move(aggregate)};
    compare(before, decision);
    return decision;
}

Decision decideAssignment(const RecordKey& key, Aggregate aggregate, const std::string& account) {
    const View before = viewOf(key, aggregate);
    aggregate.memory.assignedAccount = account;
    Decision decision{.aggregate = std::move(aggregate)};
    compare(before, decision);
    const Memory& memory = decision.aggregate.memory;
    if (decision.verdict == Verdict::Applied && memory.announcedAnything && !memory.archived)
        decision.messages.push_back({fmt::format("{}.changed", nameOf(key.kind)), decision.view.root});
    return decision;
}

std::vector<Fact> factsForPayments(const RecordKey& key, const Aggregate& aggregate) {
    std::vector<Fact> facts;
    if (const auto* invoice = std::get_if<InvoiceState>(&aggregate.state); invoice != nullptr && invoice->isKnown) {
        for (const std::string& payment : invoice->payments)
            facts.push_back({{payment, key.provider, Kind::Payment}, {}, invoice->share});
    }
    return facts;
}

Decision decideCorrection(const View& stored, Aggregate rebuilt, bool announces) {
    Memory& memory = rebuilt.memory;
    memory.version = stored.root.version;
    for (const Record& claim : stored.claims)
        memoryOf(memory, claim.key).version = claim.version;
    Decision decision{.aggregate = std::move(rebuilt)};
    compare(stored, decision);
    // What comes to light is not news, now or with the next event.
    announce(stored, decision, {.announce = false}, true);
    for (const Record& claim : stored.claims) {
        if (!claim.status ||
            std::ranges::find(decision.view.claims, claim.key, &Record::key) != decision.view.claims.end())
            continue;
        decision.claimsToWrite.push_back(claim.key);
        decision.changes.push_back({claim.key.kind, claim.key.id, "status", std::string(nameOf(*claim.status)), {}});
        decision.view.claims.push_back({.key = claim.key,
                                        .version = ++memoryOf(decision.aggregate.memory, claim.key).version,
                                        .parent = claim.parent});
    }
    decision.view.root.version = decision.aggregate.memory.version = stored.root.version + 1;
    decision.verdict = Verdict::Applied;
    if (announces && !decision.changes.empty() && !decision.view.root.archived &&
        (stored.root.status || decision.view.root.status))
        decision.messages.push_back({"record.corrected", decision.view.root});
    return decision;
}

void decideEach(std::span<const Fact> facts, const Circumstances& circumstances,
                const std::function<Aggregate(const RecordKey&)>& stateOf,
                const std::function<void(const RecordKey&, Decision)>& onDecision) {
    std::map<RecordKey, std::vector<const Fact*>> byRecord;
    for (const Fact& fact : facts)
        byRecord[fact.record].push_back(&fact);
    // Invoices go first, since they have something to pass on.
    std::list<Fact> shares;
    for (const bool invoices : {true, false}) {
        for (const auto& [key, own] : byRecord) {
            if ((key.kind == Kind::Invoice) != invoices)
                continue;
            Decision decision = decide(key, stateOf(key), own, circumstances);
            for (Fact& share : factsForPayments(key, decision.aggregate)) {
                const Fact& kept = shares.emplace_back(std::move(share));
                byRecord[kept.record].push_back(&kept);
            }
            onDecision(key, std::move(decision));
        }
    }
}

SeenVersion seenOf(const RecordKey& key, const Aggregate& aggregate) {
    return {key, aggregate.memory.version, codec::fingerprint(changesBetween({}, viewOf(key, aggregate).root))};
}

} // namespace paydesk
