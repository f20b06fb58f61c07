#include "core/demo/complaints.h"

#include "core/base/clock.h"
#include "core/demo/store_stories.h"
#include "core/demo/stripe_stories.h"

#include <algorithm>

namespace paydesk::demo {
namespace {

/// What becomes of the word that a payment succeeded.
enum class Mail : std::uint8_t { Arrives, ArrivesTwice, IsLost, IsRefused, IsGarbled, IsImported };

class Complaints {
public:
    Complaints(Connection& database, StandIn& providers, std::uint64_t seed)
        : recorder_(database, {}), providers_(providers), dice_(seed) {}

    void sale(std::string_view mailbox, Duration ago, Sale sale, Mail mail = Mail::Arrives) {
        Stage stage = stageFor(mailbox, ago);
        tellStripeSale(stage, sale);
        deliver(stage.story, mail);
    }

    void twoStores() {
        Stage stage = stageFor("two-stores", 72h);
        tellStripeSubscription(stage);
        stage.now += 24h;
        tellAppleSubscribing(stage);
        deliver(stage.story, Mail::Arrives);
    }

    void noOwner() {
        Stage stage = stageFor("", 10min);
        stage.buyer.account.clear();
        tellAppleSubscribing(stage);
        deliver(stage.story, Mail::Arrives);
    }

private:
    Stage stageFor(std::string_view mailbox, Duration ago) {
        Buyer buyer = buyerOf(static_cast<std::uint64_t>(dice_.between(1LL << 40, 1LL << 50)));
        buyer.email = std::string(mailbox) + "@example.com";
        return {dice_, buyer, systemNow() - ago, systemNow(), 24h};
    }

    void deliver(const Story& story, Mail mail) {
        std::vector<Delivery> deliveries;
        for (const Happening& happening : story.happenings) {
            providers_.learn(happening);
            json::value payload = happening.payload;
            const Mail fate =
                JsonView(payload)["type"].text().value_or("").ends_with(".succeeded") ? mail : Mail::Arrives;
            if (fate == Mail::IsGarbled)
                payload.at("data").at("object").at("status") = "settled";
            const Delivery delivery =
                prepareDelivery(happening.provider, mail == Mail::IsImported ? Source::Import : Source::Webhook,
                                payload, "made up by the demo", happening.at + 1s);
            if (fate == Mail::IsRefused)
                deliveries.push_back(prepareRejection(happening.provider, "The signature matches none of the secrets.",
                                                      happening.at + 1s));
            else if (fate != Mail::IsLost)
                deliveries.push_back(delivery);
            if (fate == Mail::ArrivesTwice)
                deliveries.emplace_back(delivery).receivedAt += 20s;
        }
        // The address is otherwise only on the charge, whose event is among those that go astray.
        if (const JsonView charge =
                JsonView(story.happenings.at(story.happenings.size() > 1 ? 1 : 0).payload)["data"]["object"];
            isOneOf(mail, Mail::IsLost, Mail::IsRefused, Mail::IsGarbled))
            deliveries.push_back(prepareDelivery(
                Provider::Stripe, Source::Import,
                json::object{
                    {"object", "customer"},
                    {"id", charge["customer"].raw()},
                    {"name", charge["billing_details"]["name"].raw()},
                    {"email", charge["billing_details"]["email"].raw()},
                    {"metadata", JsonView(story.happenings.front().payload)["data"]["object"]["metadata"].raw()}},
                "made up by the demo", systemNow()));
        recorder_.record(deliveries, mail != Mail::IsImported);
    }

    Recorder recorder_;
    StandIn& providers_;
    Dice dice_;
};

} // namespace

void recordComplaints(Connection& database, StandIn& providers, std::span<const ConsumerSettings> consumers,
                      std::uint64_t seed) {
    Complaints complaints(database, providers, seed);
    complaints.sale("twice", 5h, Sale::TwiceForOneOrder);
    complaints.sale("maybe-twice", 7h, Sale::Twice);
    complaints.sale("hold", 9h, Sale::AfterHold);
    complaints.sale("decline", 11h, Sale::AfterDecline);
    complaints.sale("reported-twice", 13h, Sale::Plain, Mail::ArrivesTwice);
    complaints.sale("plan-change", 15h, Sale::PlanChange);
    complaints.twoStores();

    complaints.sale("disputed", 240h, Sale::DisputedAndRefunded);

    complaints.sale("not-received", 3min, Sale::Plain, Mail::IsLost);
    complaints.sale("not-verified", 6min, Sale::Plain, Mail::IsRefused);
    complaints.sale("not-recorded", 4min, Sale::Plain, Mail::IsGarbled);
    complaints.sale("refunded", 2h, Sale::Refunded);
    complaints.noOwner();
    complaints.sale("imported", 3h, Sale::Plain, Mail::IsImported);
    registerConsumers(database, consumers);
    complaints.sale("once", 41s, Sale::Plain);
    complaints.sale(chokingCustomer.substr(0, chokingCustomer.find('@')), 41s, Sale::Plain);
}

} // namespace paydesk::demo
