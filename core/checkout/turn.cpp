#include "core/checkout/turn.h"

#include "core/base/backoff.h"
#include "core/base/clock.h"
#include "core/base/errors.h"
#include "core/checkout/saga_store.h"
#include "core/model/lang.h"
#include "core/recording/detail.h"

#include <algorithm>
#include <spdlog/spdlog.h>

namespace paydesk::checkout {

Delivery prepareAnswer(const stripe::Object& answer, Instant askedAt) {
    return prepareDelivery(Provider::Stripe, Source::Checkout, wrapAnswer(askedAt, json::array{answer.json}),
                           Lang::tr("answered by the API"), systemNow());
}

std::unique_ptr<Turn> Turn::take(SagaTools& tools, const std::string& id, std::string_view worker) {
    auto lease = tools.leases.acquire(tools.database, std::string(sagaResourcePrefix) + id, worker);
    // Read only now: the last holder may just have moved it on.
    auto saga = lease ? loadSaga(tools.database, id) : std::nullopt;
    return saga ? std::make_unique<Turn>(tools, std::move(lease), std::move(*saga)) : nullptr;
}

Turn::Turn(SagaTools& given, LeaseKeeper::Held lease, Saga taken)
    : tools(given), saga(std::move(taken)), lease_(std::move(lease)) {}

bool Turn::isDue() {
    return saga.status == SagaStatus::Running &&
           (saga.dueAt <= tools.database.now() || (saga.seenVersion && saga.seenVersion != payment().version));
}

void Turn::step() {
    constexpr std::array steps{charge, awaitCapture, fulfil, cancel, refund};
    now = tools.database.now();
    tools.stripe.stopWith(tools.stop);
    try {
        steps.at(static_cast<std::size_t>(saga.step))(*this);
    } catch (const ApiError& error) {
        fail(error.what());
    } catch (const InputError& error) {
        fail(Lang::tr("An answer was not understood: {}", error.what()));
    }
    save();
}

void Turn::fail(const std::string& cause) {
    // A client that repeats its request early must not use up the step's tries.
    if (saga.dueAt <= now && ++saga.failures >= tools.settings.attempts) {
        stick(Lang::tr("{}. It failed {} times, and waits for an operator.", cause, saga.failures));
        return;
    }
    const std::string note =
        fmt::format("{}. {}", cause,
                    saga.firstSentAt ? Lang::tr("The outcome is unknown, and it will be asked again.")
                                     : Lang::tr("It will be tried again."));
    if (saga.note != note && saga.failures <= 1)
        log(note);
    saga.note = note;
    saga.seenVersion.reset();
    saga.dueAt =
        tools.database.now() + backoff(std::max<std::int64_t>(saga.failures, 1), tools.settings.firstRetry, 15min);
}

void Turn::log(std::string text) {
    spdlog::info("{} {} payment={:?}: {:?}", saga.id, nameOf(saga.step), saga.payment.value_or(""), text);
    saga.log.push_back({tools.database.now(), saga.step, std::move(text)});
}

void Turn::moveTo(SagaStep next, std::string text) {
    log(text);
    wait({}, std::move(text));
    saga.step = next;
    saga.firstSentAt = saga.lastSentAt = std::nullopt;
}

void Turn::end(SagaStatus status, std::string text) {
    stick(std::move(text));
    saga.status = status;
    saga.form.clear();
}

void Turn::stick(std::string text) {
    log(text);
    saga.note = std::move(text);
    saga.status = SagaStatus::Stuck;
    saga.dueAt.reset();
    saga.seenVersion.reset();
}

void Turn::wait(Duration longest, std::string note, std::optional<std::int64_t> seenVersion) {
    saga.note = std::move(note);
    saga.dueAt = now + longest;
    saga.seenVersion = seenVersion;
    saga.failures = 0;
}

bool Turn::markSent() {
    const bool wasSent = saga.firstSentAt.has_value();
    saga.firstSentAt = saga.firstSentAt.value_or(systemNow());
    saga.lastSentAt = systemNow();
    save();
    return wasSent;
}

void Turn::save() {
    Saga saved = saga;
    saved.entriesInTimeline = saga.payment ? saga.log.size() : 0;
    tools.database.transaction([&] {
        fence(tools.database, *lease_);
        for (std::size_t index = saga.entriesInTimeline; saga.payment && index < saga.log.size(); ++index)
            tools.recorder.addRemark(saga.paymentKey(), Verdict::Informational,
                                     fmt::format("{} {}", nameOf(saga.kind), saga.id), saga.log[index].text);
        saveSaga(tools.database, saved);
    });
    saga.entriesInTimeline = saved.entriesInTimeline;
}

void Turn::record(const stripe::Object& answer, Instant askedAt, const SeenVersion& seen) {
    const std::array delivery{prepareAnswer(answer, askedAt)};
    const Receipt receipt = tools.recorder.recordTogether(delivery, {.lease = *lease_, .seen = seen}).front();
    if (delivery.front().parsed.facts.empty())
        throw InputError(receipt.reason);
}

stripe::Object Turn::refresh() {
    const SeenVersion seen{saga.paymentKey(), payment().version};
    const Instant askedAt = systemNow();
    stripe::Object intent = tools.stripe.getIntent(seen.record.id);
    record(intent, askedAt, seen);
    return intent;
}

Record Turn::payment() {
    return findRecord(tools.database, saga.paymentKey()).value();
}

} // namespace paydesk::checkout
