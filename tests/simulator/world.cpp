#include "tests/simulator/world.h"

#include "core/checkout/saga.h"
#include "core/database/schema.h"
#include "core/recording/detail.h"
#include "tests/support/store_events.h"

#include <algorithm>

namespace paydesk::test {

World::World(std::uint64_t seed) : shop_(seed, 200), dice_(seed + 1) {
    const Engine engine = testEngine();
    if (engine != Engine::Sqlite)
        server = std::make_unique<PrivateServer>(engine == Engine::Postgresql ? "postgresql" : "mariadb");
    database = std::make_unique<ScratchDatabase>(ScratchDatabase::Schema::Current, engine, server ? server->port() : 0);
    providers.limitRate(10'000);
    for (const TestConsumer& own : fulfilment) {
        nodes
            .emplace_back(database->address(),
                          storeConfig(providers, folder_) + consumers[0].config("first") + "attempts = 1000\n" +
                              consumers[1].config("second") +
                              fmt::format("attempts = 1000\n[checkout]\nfulfil_url = '{}'\nsecret = '{}'\n", own.url(),
                                          TestConsumer::secret),
                          leaseLength / 1s)
            .start();
    }
}

World::~World() {
    operator_.kill();
    operator_.waitForFinished();
}

bool World::isTimeFor(Instant& next, Duration about) {
    const bool isTime = systemNow() >= next;
    if (isTime)
        next = systemNow() + about;
    return isTime;
}

void World::turn(bool isOpen) {
    if (isOpen && isTimeFor(nextStory_, 80ms))
        tellStory();
    if (isOpen && isTimeFor(nextPurchase_, 400ms))
        buy();
    if (isOpen && operator_.state() == QProcess::NotRunning && isTimeFor(nextRun_, 2s))
        operate();
    if (isTimeFor(nextLook_, 200ms)) {
        try {
            advanceGoogleStories();
            refundFulfilled();
        } catch (const DatabaseError& error) {
            if (!isOneOf(error.trouble(), Trouble::Unavailable, Trouble::Contention))
                throw;
        }
    }
    for (const json::value& event : providers.takeStripeEvents())
        post({Provider::Stripe, event, JsonView(event)["id"].requiredText()});
    while (!letters_.empty() && letters_.begin()->first <= systemNow() && underWay_.size() < 64) {
        const Letter& letter = underWay_[++sent_] = std::move(letters_.extract(letters_.begin()).mapped());
        client_.start(sent_, requestFor(letter, nodes[sent_ % nodeCount]));
    }
    for (const auto& [tag, reply] : client_.wait(5ms))
        take(std::move(underWay_.extract(tag).mapped()), reply);
    QTest::qWait(1);
}

/// A story's events go out together or scattered, so that they race on two nodes or overtake each other.
void World::post(const Letter& letter) {
    const Instant round = std::chrono::ceil<std::chrono::seconds>(systemNow());
    do
        letters_.emplace(round + std::chrono::milliseconds(dice_.percent(50) ? 0 : dice_.between(0, 900)), letter);
    while (dice_.percent(20));
}

void World::tellStory() {
    demo::Story story = shop_.tell(systemNow() - 3h, systemNow(), 10s);
    std::ranges::move(story.endings, std::back_inserter(endings));
    if (story.happenings.front().provider == Provider::Google) {
        googleStories_.push_back({{story.happenings.begin(), story.happenings.end()}});
        return;
    }
    for (const demo::Happening& happening : story.happenings)
        providers.learn(happening);
    for (const demo::Happening& happening : story.happenings) {
        if (dice_.percent(4))
            ++dropped;
        else
            post({happening.provider, happening.payload,
                  JsonView(happening.payload)[happening.provider == Provider::Apple ? "notificationUUID" : "id"]
                      .requiredText()});
    }
}

/// Google shows only the present, so a story moves on once its last push is settled: no outage outlasts a period.
void World::advanceGoogleStories() {
    const auto waiting = (*database)->column<std::string>("SELECT event_id FROM deliveries WHERE verdict = 'waiting'");
    for (GoogleStory& story : googleStories_) {
        if (!story.awaited.empty() &&
            (!acknowledged.contains(story.awaited) || std::ranges::find(waiting, story.awaited) != waiting.end()))
            continue;
        const demo::Happening happening = story.rest.front();
        story.rest.pop_front();
        providers.learn(happening);
        const std::string order = JsonView(*happening.answer)["objects"]
                                      .elements()
                                      .front()["orders"]
                                      .elements()
                                      .front()["orderId"]
                                      .requiredText();
        // Google lists no purchases, so the push that tells of a new order cannot be made up for.
        if (std::exchange(story.order, order) == order && story.rest.empty() && dice_.percent(20)) {
            ++dropped;
            continue;
        }
        const json::object push = googlePush(happening.payload.at("message").at("data").as_object());
        story.awaited = JsonView(push.at("message"))["messageId"].requiredText();
        post({Provider::Google, push, story.awaited});
    }
    std::erase_if(googleStories_, [](const GoogleStory& story) { return story.rest.empty(); });
}

void World::buy() {
    const std::array<Purchase, 5> kinds{{{"ORD", "pm_card_visa", "fulfilled"},
                                         {"ORD", "pm_card_visa", "fulfilled", 300},
                                         {"SOLD-OUT", "pm_card_visa", "refunded"},
                                         {"ORD", "pm_card_chargeDeclined", "canceled"},
                                         {"ORD", "pm_card_threeDSecure2Required", "fulfilled"}}};
    Purchase& purchase = purchases.emplace_back(dice_.pick(kinds));
    purchase.key += fmt::format("-{}", purchases.size());
    do
        letters_.emplace(systemNow(), Letter{.purchase = purchase});
    while (dice_.percent(30));
}

/// The same request is filed again once the first has been carried out, as from a dialog that was left open.
void World::refundFulfilled() {
    for (auto refund = refunds_.begin(); refund != refunds_.end();) {
        const Saga saga = loadSaga(**database, refund->checkout).value();
        const auto sagas = sagasOfPayment(**database, saga.payment.value());
        const bool isMade =
            std::ranges::any_of(sagas, [](const Saga& one) { return one.kind == SagaKind::Refund && one.hasEnded(); });
        const bool isFiled = (*database)->scalar("SELECT MAX(id) FROM requests WHERE done IS NULL").has_value();
        if (isMade || (saga.hasEnded() && !isFiled && sagasOfPayment(**database, *saga.payment).size() == 1)) {
            if (!isMade)
                refund->shown = findRecord(**database, saga.paymentKey());
            fileRequest(**database, refundRequest(refund->shown.value(), refund->amount, "dented"));
        }
        refund = isMade ? refunds_.erase(refund) : std::next(refund);
    }
}

void World::operate() {
    const QString repair = dice_.pick(std::array{"replay", "rebuild", "resync"});
    const demo::Ending& ending = dice_.pick(endings);
    const QStringList scope = repair != "resync" ? QStringList{"--all"}
                                                 : QStringList{"--provider", nameOf(ending.key.provider).data(), "--id",
                                                               ending.key.id.c_str()};
    operator_.setStandardOutputFile(QProcess::nullDevice());
    operator_.setStandardErrorFile(QProcess::nullDevice());
    operator_.start(Service::program(),
                    QStringList{"--config", nodes.front().configFile(), repair, "--apply", "--reason", "simulated"} +
                        scope);
    ++runs;
}

OutgoingRequest World::requestFor(const Letter& letter, const Service& node) const {
    OutgoingRequest request = letter.purchase                       ? node.request("/v1/checkouts")
                              : letter.provider == Provider::Stripe ? node.webhook(json::serialize(letter.payload))
                              : letter.provider == Provider::Apple  ? appleWebhook(node, providers, letter.payload)
                                                                    : googleWebhook(node, providers, letter.payload);
    if (const auto& purchase = letter.purchase) {
        request.headers.emplace_back("Idempotency-Key", purchase->key);
        request.body = json::serialize(json::object{{"amount", 1250},
                                                    {"currency", "EUR"},
                                                    {"payment_method", purchase->method},
                                                    {"order", purchase->key},
                                                    {"return_url", "https://shop.example.com/"}});
    }
    request.timeout = 3s;
    return request;
}

void World::take(Letter letter, const HttpReply& reply) {
    if (reply.status != 200) {
        if (isOneOf(reply.status, 0, 202, 503))
            letters_.emplace(systemNow() + 300ms, std::move(letter));
        else
            wrongAnswers.push_back(fmt::format("{} {}", reply.status, reply.body));
        return;
    }
    if (!letter.purchase) {
        acknowledged.insert(letter.eventId);
        return;
    }
    const json::value body = parseJson(reply.body);
    const JsonView answer(body);
    const std::string status = answer["status"].requiredText();
    if (answer["client_secret"] && !isOneOf(status, "pending", "requires_action"))
        wrongAnswers.push_back("a secret for a payment that is " + status);
    if (letter.purchase->method == "pm_card_threeDSecure2Required")
        providers.askStripe(fmt::format("/v1/payment_intents/{}/confirm", answer["payment"].requiredText()), "");
    if (letter.purchase->refund && refunded_.insert(letter.purchase->key).second)
        refunds_.push_back({answer["id"].requiredText(), *letter.purchase->refund});
}

} // namespace paydesk::test
