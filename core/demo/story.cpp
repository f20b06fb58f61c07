#include "core/demo/story.h"

#include "core/demo/store_stories.h"
#include "core/demo/stripe_stories.h"

#include <QString>
#include <fmt/format.h>

namespace paydesk::demo {
namespace {

constexpr auto firstNames =
    names("Ada", "Bruno", "Chloé", "Dmitri", "Elena", "Farid", "Grace", "Hana", "Ivo", "Jonas", "Kofi", "Léa", "Marta",
          "Noah", "Olivia", "Priya", "Rafael", "Sofía", "Tomas", "Uma", "Viktor", "Wen", "Yuki", "Zoë");
constexpr auto lastNames =
    names("Almeida", "Becker", "Chen", "Dubois", "Eriksen", "Fischer", "García", "Haddad", "Ito", "Jansen", "Kowalska",
          "Lindqvist", "Müller", "Novák", "Okafor", "Patel", "Quinn", "Rossi", "Sato", "Taylor", "Varga", "Walsh");

} // namespace

Buyer buyerOf(std::uint64_t seed) {
    Dice dice(seed);
    const std::string name = fmt::format("{} {}", dice.pick(firstNames), dice.pick(lastNames));
    QString mailbox = QString::fromStdString(name).normalized(QString::NormalizationForm_D).toLower().replace(' ', '.');
    mailbox.removeIf([](QChar letter) { return letter.isMark(); });
    Buyer buyer{.id = "cus_" + dice.letters(14), .account = dice.uuid(), .name = name};
    buyer.email = fmt::format("{}{}@example.com", mailbox.toStdString(), dice.between(1, 999));
    buyer.cardBrand = dice.pick(names("visa", "visa", "mastercard", "mastercard", "amex"));
    buyer.cardLastFour = std::to_string(dice.between(1000, 9999));
    buyer.currency =
        Currency::parse(dice.pick(names("usd", "usd", "usd", "usd", "eur", "eur", "eur", "gbp", "pln", "jpy"))).value();
    return buyer;
}

std::string Dice::letters(int count) {
    constexpr std::string_view alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    std::string text;
    while (std::ssize(text) < count)
        text += pick(alphabet);
    return text;
}

std::string Dice::uuid() {
    const std::uint64_t high = engine_();
    const std::uint64_t low = engine_();
    return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:012x}", high >> 32U, (high >> 16U) & 0xFFFFU, high & 0xFFFU,
                       low >> 52U, low & 0xFFFF'FFFF'FFFFU);
}

MinorUnits Product::priceIn(Currency currency) const {
    if (currency.code() == "JPY")
        return cents * 3 / 2 / 10 * 10;
    return currency.code() == "PLN" ? cents * 4 : cents;
}

const Product& pickGoods(Dice& dice) {
    static constexpr std::array goods{
        Product{"prod_espresso", "Espresso blend, 1 kg", 3200}, Product{"prod_guji", "Ethiopia Guji, 250 g", 1450},
        Product{"prod_huila", "Colombia Huila, 500 g", 2190},   Product{"prod_grinder", "Hand grinder", 12900},
        Product{"prod_kettle", "Pour-over kettle", 7400},       Product{"prod_filters", "Paper filters", 690},
        Product{"prod_scale", "Brewing scale", 4950},           Product{"prod_course", "Barista course", 24000}};
    return dice.pick(goods);
}

const Product& pickPlan(Dice& dice) {
    static constexpr std::array plans{Product{"prod_club_solo", "Coffee club, solo", 1500},
                                      Product{"prod_club_duo", "Coffee club, duo", 2700},
                                      Product{"prod_club_office", "Coffee club, office", 8900}};
    return dice.pick(plans);
}

const Product& pickAppPurchase(Dice& dice) {
    static constexpr std::array purchases{Product{"recipes.espresso", "Espresso recipes", 499},
                                          Product{"timer.lifetime", "Brew timer for life", 1990}};
    return dice.pick(purchases);
}

const Product& pickAppPlan(Dice& dice) {
    static constexpr std::array plans{Product{"coach.monthly", "Brew coach", 599},
                                      Product{"coach.pro.monthly", "Brew coach pro", 1200}};
    return dice.pick(plans);
}

Story Shop::tell(Instant start, Instant horizon, Duration day, std::int64_t mostPayments) {
    Stage stage{dice_, buyerOf(seed_ * 1'000'003 + static_cast<std::uint64_t>(dice_.between(1, buyers_))),
                start, horizon,
                day,   mostPayments,
                {}};
    if (dice_.percent(12))
        tellAppleStory(stage);
    else if (dice_.percent(10))
        tellGoogleStory(stage);
    else if (dice_.percent(10))
        tellStripeSubscription(stage);
    else
        tellStripeSale(stage, dice_.percent(3) ? Sale::AsGuest : Sale::ByChance);
    return std::move(stage.story);
}

} // namespace paydesk::demo
