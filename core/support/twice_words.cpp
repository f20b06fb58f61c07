#include "core/support/twice_words.h"

#include <array>

namespace paydesk {

const TwiceWords& wordsFor(TwiceVerdict verdict) {
    static constexpr std::array<TwiceWords, namesOf(TwiceVerdict{}).size()> all{{
        {"Charged twice", "Money was taken twice for one order.",
         "You are right: you were charged twice for one order. We are sorry."},
        {"Probably charged twice",
         "Two payments of one amount were taken within a day. Only amount and time match, so ask whether both were meant.",
         "We see two separate payments of the same amount, close together. Please tell us if you meant to make only one."},
        {"Subscribed in two stores",
         "Subscriptions ran through two providers at once, and each charges. Only one needs to stay.",
         "You have had two subscriptions at the same time, bought in different places, and each is charged separately. Please cancel the one that you do not want where you bought it."},
        {"Subscribed twice",
         "Two subscriptions to one product ran at once, and each charges. Ask whether both were meant.",
         "You have had two subscriptions to the same plan at the same time, and each is charged separately. Please tell us if you meant to have only one."},
        {"A renewal and a plan change",
         "Both payments are of one subscription: one pays for the period, the other for a change of plan.",
         "These two payments are not duplicates: one is your subscription's regular payment, and the other is for changing your plan."},
        {"A hold and a capture",
         "Money was put on hold and taken once. A bank may show the hold beside the payment for some days.",
         "You were charged once. The other line is a temporary hold, which your bank will remove, usually within a week."},
        {"A decline and a success",
         "One attempt was declined and took no money. A bank may show it as pending for some days.",
         "You were charged once. The other attempt was declined and took no money; if your bank shows it as pending, it will disappear."},
        {"One capture, reported twice",
         "The provider sent word of one capture more than once. It was recorded once, and money moved once.",
         "You were charged once. We were told of the payment twice, but the money was taken only one time."},
        {"Charged once",
         "Nothing here looks like a second charge. Search for the other line on the statement by its card, amount and date.",
         "We see only one payment. If your statement shows a second, please send us its date, its amount and the card's last four digits."},
        {"Not charged", "No money has been taken.",
         "We have taken no money for this. Anything that your bank shows as pending will disappear."},
    }};
    return all.at(static_cast<std::size_t>(verdict));
}

} // namespace paydesk
