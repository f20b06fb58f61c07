#pragma once

#include "core/demo/stand_in.h"
#include "tests/support/ledger.h"
#include "tests/support/private_server.h"
#include "tests/support/service.h"
#include "tests/support/test_consumer.h"

#include <deque>
#include <list>
#include <set>

namespace paydesk::test {

/// Two nodes on one database, and all that is around them: providers, consumers, fulfilment, buyers and an operator.
class World {
public:
    static constexpr int nodeCount = 2;
    static constexpr Duration leaseLength = 1s;

    struct Purchase {
        std::string key;
        std::string method;
        std::string end;                  ///< How its checkout must end.
        std::optional<MinorUnits> refund; ///< What an operator then refunds, by a request that is filed twice.
    };

    explicit World(std::uint64_t seed);
    ~World();

    /// Moves everything on by a few milliseconds. With `isOpen`, new customers keep coming.
    void turn(bool isOpen);
    /// Whether every story has been told and every request answered.
    bool isToldOut() const {
        return letters_.empty() && underWay_.empty() && googleStories_.empty() && refunds_.empty() &&
               operator_.state() == QProcess::NotRunning;
    }

    std::unique_ptr<PrivateServer> server;
    std::unique_ptr<ScratchDatabase> database;
    demo::StandIn providers;
    std::array<TestConsumer, 2> consumers;
    std::array<TestConsumer, nodeCount> fulfilment; ///< One address for each node, to know who calls.
    std::deque<Service> nodes;

    std::vector<demo::Ending> endings;
    std::vector<Purchase> purchases;
    std::set<std::string> acknowledged;
    std::vector<std::string> wrongAnswers;
    int dropped = 0;
    int runs = 0;

private:
    /// A request that is sent until it is answered, as providers and the merchant's server do.
    struct Letter {
        Provider provider{};
        json::value payload;
        std::string eventId;
        std::optional<Purchase> purchase;
    };
    struct GoogleStory {
        std::deque<demo::Happening> rest;
        std::string awaited;
        std::string order;
    };

    void tellStory();
    void buy();
    void operate();
    void post(const Letter& letter);
    void advanceGoogleStories();
    void refundFulfilled();
    OutgoingRequest requestFor(const Letter& letter, const Service& node) const;
    void take(Letter letter, const HttpReply& reply);
    bool isTimeFor(Instant& next, Duration about);

    QTemporaryDir folder_;
    demo::Shop shop_;
    demo::Dice dice_;
    HttpClient client_;
    QProcess operator_;
    std::multimap<Instant, Letter> letters_;
    std::map<std::int64_t, Letter> underWay_;
    std::list<GoogleStory> googleStories_;
    struct Refund {
        std::string checkout;
        MinorUnits amount = 0;
        std::optional<Record> shown;
    };
    std::list<Refund> refunds_;
    std::set<std::string> refunded_;
    std::int64_t sent_ = 0;
    Instant nextStory_;
    Instant nextPurchase_;
    Instant nextRun_;
    Instant nextLook_;
};

} // namespace paydesk::test
