#include "core/model/codec.h"
#include "core/model/merging.h"

#include <algorithm>

namespace paydesk {
namespace {

/// Keeps the work for one event bounded, however many share an instant.
constexpr std::size_t mostAccounts = 12;
constexpr std::int32_t creationRank = 0;

/// Between `pending` and `ended` every state can follow every other, so they share a rank.
std::int32_t rankOf(const SubscriptionFact& fact) {
    if (fact.terms.status == Status::Ended)
        return 3;
    if (fact.isCreation)
        return creationRank;
    return fact.terms.status == Status::Pending ? 1 : 2;
}

void noteAccount(SubscriptionState& state, Account account, const Stamp& stamp) {
    const Stamp& newest = state.status.stamp;
    if (!state.newest.empty() && !stamp.sameMoment(newest)) {
        if (stamp < newest) {
            state.prior.offer(account.fingerprint, stamp);
            return;
        }
        for (const Account& older : state.newest)
            state.prior.offer(older.fingerprint, Stamp{newest.period, newest.at, newest.undated, older.rank});
        state.newest.clear();
    }
    const auto place = std::ranges::lower_bound(state.newest, account);
    if (place == state.newest.end() || *place != account)
        state.newest.insert(place, std::move(account));
    if (state.newest.size() > mostAccounts)
        state.newest.erase(state.newest.begin());
}

struct Settled {
    const Account* last = nullptr;
    bool inDoubt = false;
};

/// Each change leads from one state to another, so the last state is the one entered more often than left.
Settled settle(const SubscriptionState& state) {
    const auto scoreOf = [&](const Account& candidate) {
        int surplus = 0;
        for (const Account& account : state.newest) {
            if (account.before || account.rank == creationRank)
                surplus += static_cast<int>(account.fingerprint == candidate.fingerprint) -
                           static_cast<int>(account.before == candidate.fingerprint);
        }
        // Changes that come full circle end where they began.
        const bool closesCircle = state.prior.value == candidate.fingerprint &&
                                  std::ranges::any_of(state.newest, [&](const Account& account) {
                                      return account.before == candidate.fingerprint;
                                  });
        return std::tuple(candidate.rank, surplus, closesCircle, state.prior.value != candidate.fingerprint);
    };
    Settled settled;
    for (const Account& candidate : state.newest) {
        if (settled.last == nullptr || scoreOf(candidate) > scoreOf(*settled.last))
            settled = {&candidate, false};
        else if (scoreOf(candidate) == scoreOf(*settled.last) && candidate.fingerprint != settled.last->fingerprint)
            settled = {&candidate, true};
    }
    return settled;
}

void offerTerms(SubscriptionState& state, const Terms& terms, const Stamp& stamp) {
    offer(state.particulars, terms.particulars, stamp);
    state.items.offer(terms.items, stamp);
    state.status.offer(terms.status, stamp);
    state.amount.offer(terms.amount, stamp);
    state.renews.offer(terms.renews, stamp);
    state.activeFrom.offer(terms.activeFrom, stamp);
    state.trialEndsAt.offer(terms.trialEndsAt, stamp);
    state.periodStart.offer(terms.periodStart, stamp);
    state.periodEnd.offer(terms.periodEnd, stamp);
    state.graceEndsAt.offer(terms.graceEndsAt, stamp);
    state.endedAt.offer(terms.endedAt, stamp);
    state.createdAt.offer(terms.createdAt, stamp);
}

bool undatedMayNotSay(const SubscriptionState& state, const SubscriptionFact& fact) {
    const bool reopens = (state.finalAt || state.status.value == Status::Ended) && fact.terms.status != Status::Ended &&
                         fact.period <= state.status.stamp.period;
    const bool returns = fact.terms.periodStart && fact.terms.periodStart < state.periodStart.value;
    return reopens || returns;
}

} // namespace

void merge(SubscriptionState& state, const SubscriptionFact& fact, const When& when, Stamp shared, Findings& findings) {
    Stamp stamp = shared;
    stamp.period = fact.period.value_or(Instant{});
    stamp.rank = rankOf(fact);
    const bool undated = when.dating == Dating::Undated;
    const Account account{stamp.rank, codec::fingerprint(fact.terms),
                          fact.before ? std::optional(codec::fingerprint(*fact.before)) : std::nullopt, fact.terms};
    if (undated && state.status.value) {
        const bool refused = undatedMayNotSay(state, fact);
        if (refused || (stamp.at != Instant{} && settle(state).last->fingerprint != account.fingerprint))
            findings.contradiction = true;
        if (refused)
            stamp = {.rank = -1};
    }

    noteAccount(state, account, stamp);
    offerTerms(state, fact.terms, stamp);
    keepGreatest(state.canceledAt, fact.canceledAt);
    if (fact.isFinal)
        keepLeast(state.finalAt, std::optional(stamp.at));
    if (fact.refunded && (*fact.refunded || !undated))
        state.refunded.offer(fact.refunded, Stamp{stamp.period, stamp.at, stamp.undated, *fact.refunded ? 0 : 1});

    if (state.finalAt && !fact.isFinal)
        findings.lostTo = Winner{Kind::Subscription, Status::Ended, {.at = *state.finalAt}};
    else if (const Account* last = settle(state).last;
             !stamp.sameMoment(state.status.stamp) || last->fingerprint != account.fingerprint)
        findings.lostTo = Winner{Kind::Subscription, last->terms.status, state.status.stamp};
    else
        findings.anyCurrent = true;
}

void derive(const SubscriptionState& stored, View& view) {
    const Settled settled = settle(stored);
    SubscriptionState state = stored;
    if (stored.newest.size() > 1) {
        Stamp onTop = stored.status.stamp;
        ++onTop.rank;
        offerTerms(state, settled.last->terms, onTop);
    }

    Record& record = view.root;
    copyParticulars(state.particulars, record);
    record.items = state.items.items();
    if (!record.name)
        record.name = record.items.empty() ? record.key.id : record.items.front().product.value_or(record.key.id);
    const bool refunded = state.refunded.value == true && state.refunded.stamp.period == state.status.stamp.period;
    const bool ended = state.finalAt || state.status.value == Status::Ended;
    record.status = refunded ? Status::Refunded : ended ? Status::Ended : state.status.value;
    record.amount = state.amount.value;
    record.renews = ended || refunded ? false : state.renews.value;
    record.createdAt = state.activeFrom.value;
    record.trialEndsAt = state.trialEndsAt.value;
    const bool endIsOfThisPeriod = state.finalAt || state.endedAt.stamp.period == state.status.stamp.period;
    record.dueAt = (ended || refunded) && endIsOfThisPeriod ? either(state.endedAt.value, state.periodEnd.value)
                                                            : state.periodEnd.value;
    if (isOneOf(record.status, Status::Trialing, Status::Active))
        record.accessUntil = record.dueAt;
    else if (record.status == Status::Grace)
        record.accessUntil = either(state.graceEndsAt.value, record.dueAt);
    if (ended || refunded)
        record.acknowledgeBy.reset();
    if (settled.inDoubt)
        record.doubt = Doubt::Tie;
    else if (state.items.isTruncated())
        record.doubt = Doubt::TruncatedItems;
}

} // namespace paydesk
