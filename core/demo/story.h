#pragma once

#include "core/base/json.h"
#include "core/model/record.h"

#include <random>

namespace paydesk::demo {

/// Seeded chance that gives the same sequence with any standard library.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    std::int64_t between(std::int64_t least, std::int64_t most) {
        return least + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(most - least + 1));
    }
    bool percent(int chance) { return between(1, 100) <= chance; }
    template <class Choices> const auto& pick(const Choices& choices) { return choices[engine_() % choices.size()]; }
    std::string letters(int count);
    std::string uuid();

private:
    std::mt19937_64 engine_;
};

/// The key of the metadata under which the shop tells Stripe a buyer's account.
inline constexpr std::string_view accountKey = "account_id";

struct Buyer {
    std::string id;      ///< Empty for a guest.
    std::string account; ///< What the shop's app tells the stores.
    std::string name;
    std::string email;
    std::string cardBrand;
    std::string cardLastFour;
    Currency currency;
};

Buyer buyerOf(std::uint64_t seed);

struct Product {
    std::string_view id;
    std::string_view name;
    MinorUnits cents = 0;

    MinorUnits priceIn(Currency currency) const;
};

struct Happening {
    Instant at;
    Provider provider{};
    json::value payload;
    std::optional<json::value> answer; ///< Where the payload is only a signal: what the API says just afterwards.
};

/// How a record must end once all of its story is known, told without `decide`.
struct Ending {
    RecordKey key;
    Status status{};
    std::optional<MinorUnits> amountRefunded;
    std::optional<std::string> parent;
};

struct Story {
    std::vector<Happening> happenings; ///< In the order in which they happened.
    std::vector<Ending> endings;
};

/// What a story may use.
struct Stage {
    Dice& dice;
    Buyer buyer;
    Instant now;     ///< Moves on as the story is told.
    Instant horizon; ///< No payment begins after this.
    Duration day;    ///< Short in live traffic, so that refunds and disputes come while someone watches.
    std::int64_t mostPayments = 1;
    Story story;

    void waitSeconds(std::int64_t least, std::int64_t most) { now += std::chrono::seconds(dice.between(least, most)); }
    void waitDays(std::int64_t least, std::int64_t most) {
        now += 1s + Duration(dice.between(least * day.count(), most * day.count()));
    }
};

const Product& pickGoods(Dice& dice);
const Product& pickPlan(Dice& dice);

/// A shop that sells coffee and brewing gear, and a coffee club by subscription.
class Shop {
public:
    Shop(std::uint64_t seed, std::int64_t buyers)
        : dice_(seed), seed_(seed), buyers_(std::max<std::int64_t>(buyers, 1)) {}

    Story tell(Instant start, Instant horizon = lastInstant, Duration day = 24h, std::int64_t mostPayments = 4);

    Dice& dice() { return dice_; }

private:
    Dice dice_;
    std::uint64_t seed_;
    std::int64_t buyers_;
};

} // namespace paydesk::demo
