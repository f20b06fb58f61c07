#pragma once

#include "core/checkout/checkout_settings.h"
#include "core/checkout/saga.h"
#include "core/database/leases.h"
#include "core/providers/stripe/checkout_api.h"
#include "core/recording/recorder.h"

namespace paydesk::checkout {

/// What the sagas of one process share.
struct SagaContext {
    StripeSettings stripe;
    CheckoutSettings checkout;
    LeaseKeeper* leases = nullptr;
    RecorderOptions recording;
};

/// What one thread needs to move sagas on.
struct SagaTools {
    SagaTools(Connection& connection, const SagaContext& context)
        : database(connection), settings(context.checkout), leases(*context.leases),
          recorder(connection, context.recording), stripe(context.stripe) {}

    Connection& database;
    CheckoutSettings settings;
    LeaseKeeper& leases;
    Recorder recorder;
    stripe::CheckoutApi stripe;
    HttpClient http;
    std::stop_token stop;
};

Delivery prepareAnswer(const stripe::Object& answer, Instant askedAt);

/// One holder's work on a saga, under its lease. A step may be cut short anywhere and is then taken again, so it
/// stores what it is about to do before it calls anyone, and every call can be repeated.
class Turn {
public:
    /// Null if there is no such saga, or while someone else has its turn.
    static std::unique_ptr<Turn> take(SagaTools& tools, const std::string& id, std::string_view worker);
    Turn(SagaTools& given, LeaseKeeper::Held lease, Saga taken);

    /// Runs the saga's step, and stores where that leads. A step that throws is tried again later, then sticks.
    void step();
    bool isDue();
    void save();

    // For the steps.

    void moveTo(SagaStep next, std::string text);
    void end(SagaStatus status, std::string text);
    void stick(std::string text);
    /// Or until the payment's version is another than `seenVersion`.
    void wait(Duration longest, std::string note, std::optional<std::int64_t> seenVersion = {});
    void log(std::string text);
    /// Stores that a request is about to leave. Returns whether one has left before.
    bool markSent();
    /// Through the same recorder as a webhook, against the version seen before Stripe was asked.
    void record(const stripe::Object& answer, Instant askedAt, const SeenVersion& seen);
    /// Reads the intent from Stripe, and records it.
    stripe::Object refresh();
    Record payment();

    SagaTools& tools;
    Saga saga;
    Instant now;                         ///< By the database's clock, when the step began.
    std::optional<stripe::Object> fresh; ///< The intent, if this turn's first request made it.

private:
    void fail(const std::string& cause);

    LeaseKeeper::Held lease_;
};

// The steps, which throw `ApiError` or `InputError` to be tried again.
void charge(Turn& turn);
void awaitCapture(Turn& turn);
void fulfil(Turn& turn);
void cancel(Turn& turn);
void refund(Turn& turn);

} // namespace paydesk::checkout
