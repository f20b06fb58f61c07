#pragma once

#include "core/base/clock.h"
#include "core/control/requests.h"
#include "core/recovery/run_worker.h"
#include "tests/support/ledger.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <fmt/format.h>

namespace paydesk::test {

/// A ledger beside the providers, with a run worker that the test steps.
struct Bench : Ledger {
    Bench() { standIn.limitRate(100'000); }

    void teach(const json::value& payload, Provider provider = Provider::Stripe) {
        standIn.learn({{}, provider, payload, payload});
    }

    RequestOutcome submit(const Request& request) {
        const auto id = fileRequest(*database, request);
        carryOutRequests(*database);
        return outcomeOf(*database, id).value();
    }

    Run work(std::int64_t id) {
        RunWorker worker(*database, standIn.settings(), &leases, {providersWithCredentials(standIn.settings())}, id);
        for (int step = 0; step < 5000 && loadRun(*database, id).value().needsWorker(); ++step)
            worker.step({});
        return loadRun(*database, id).value();
    }

    Run preview(const RunSpec& spec) { return work(submit(previewRequest(spec)).run); }
    Run steer(Action action, const Run& run, std::int64_t trial = 0) {
        if (const auto outcome = submit(runRequest(action, run.id, "after the outage", trial)); !outcome.done)
            throw std::runtime_error(outcome.text);
        return work(run.id);
    }
    Run apply(const Run& run) { return steer(Action::ApplyRun, run); }
    json::array items(const Run& run) { return rowsOf(*database, runItemListing(run.id)); }

    demo::StandIn standIn;
    LeaseKeeper leases{database.address(), 30s};
};

inline std::string countsOf(const Run& run) {
    const RunCounts& counts = run.counts();
    return fmt::format("{}: {} = {} changed + {} unchanged + {} skipped + {} failed + {} remaining {}",
                       nameOf(run.status), counts.matched, counts.changed, counts.unchanged, counts.skipped,
                       counts.failed, counts.remaining, run.note);
}

inline std::string said(std::string_view status, int changed, int unchanged = 0, int skipped = 0, int failed = 0) {
    return fmt::format("{}: {} = {} changed + {} unchanged + {} skipped + {} failed + 0 remaining ", status,
                       changed + unchanged + skipped + failed, changed, unchanged, skipped, failed);
}

inline RunSpec backfillOf(Provider provider, Duration ago = 7h) {
    return {.kind = RunKind::Backfill, .filter = {.provider = provider, .since = systemNow() - ago}};
}

inline RunSpec ofIds(RunKind kind, std::vector<std::string> ids, Provider provider = Provider::Stripe) {
    return {.kind = kind, .ids = std::move(ids), .filter = {.provider = provider}};
}

/// Stories of the last six hours, in which a day lasts a minute.
inline std::vector<demo::Story> recentStories(std::uint64_t seed, int count) {
    demo::Shop shop(seed, 30);
    std::vector<demo::Story> stories;
    while (std::ssize(stories) < count)
        stories.push_back(shop.tell(systemNow() - 6h + 3h * std::ssize(stories) / count, lastInstant, 1min, 3));
    return stories;
}

/// Records `wrong` but journals `right`, as a faulty parser would have.
inline void misread(Ledger& ledger, const json::object& right, const json::object& wrong) {
    Delivery delivery = webhookOf(right);
    delivery.parsed.facts = parsePayload(Provider::Stripe, wrong).facts;
    ledger.recorder.record(std::array{delivery});
}

/// Stores a sound event as a parser that did not understand it would have.
inline void failToRead(Ledger& ledger, const json::object& payload) {
    Delivery delivery = webhookOf(payload);
    delivery.parsed = {.eventId = delivery.parsed.eventId, .note = "Not understood.", .hasFailed = true};
    ledger.recorder.record(std::array{delivery});
}

} // namespace paydesk::test
