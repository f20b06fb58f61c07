#include "core/support/twice_words.h"

#include "core/model/lang.h"

#include <array>

namespace paydesk {

const TwiceWords& wordsFor(TwiceVerdict verdict) {
    static const std::array<TwiceWords, namesOf(TwiceVerdict{}).size()> all{{
        {Lang::tr("Charged twice"), Lang::tr("Money was taken twice for one order."),
         Lang::tr("You are right: you were charged twice for one order. We are sorry.")},
        {Lang::tr("Probably charged twice"),
         Lang::tr(
             "Two payments of one amount were taken within a day. Only amount and time match, so ask whether both were meant."),
         Lang::tr(
             "We see two separate payments of the same amount, close together. Please tell us if you meant to make only one.")},
        {Lang::tr("Subscribed in two stores"),
         Lang::tr("Subscriptions ran through two providers at once, and each charges. Only one needs to stay."),
         Lang::tr(
             "You have had two subscriptions at the same time, bought in different places, and each is charged separately. Please cancel the one that you do not want where you bought it.")},
        {Lang::tr("Subscribed twice"),
         Lang::tr("Two subscriptions to one product ran at once, and each charges. Ask whether both were meant."),
         Lang::tr(
             "You have had two subscriptions to the same plan at the same time, and each is charged separately. Please tell us if you meant to have only one.")},
        {Lang::tr("Two payments for one order"),
         Lang::tr("Their amounts differ, so they may be two parts of it. Compare their sum with the order."),
         Lang::tr(
             "We see two payments of different amounts for this order. Please tell us if you did not expect both.")},
        {Lang::tr("A renewal and a plan change"),
         Lang::tr("Both payments are of one subscription: one pays for the period, the other for a change of plan."),
         Lang::tr(
             "These two payments are not duplicates: one is your subscription's regular payment, and the other is for changing your plan.")},
        {Lang::tr("A hold and a capture"),
         Lang::tr("Money was put on hold and taken once. A bank may show the hold beside the payment for some days."),
         Lang::tr(
             "You were charged once. The other line is a temporary hold, which your bank will remove, usually within a week.")},
        {Lang::tr("A decline and a success"),
         Lang::tr("One attempt was declined and took no money. A bank may show it as pending for some days."),
         Lang::tr(
             "You were charged once. The other attempt was declined and took no money; if your bank shows it as pending, it will disappear.")},
        {Lang::tr("One capture, reported twice"),
         Lang::tr("The provider sent word of one capture more than once. It was recorded once, and money moved once."),
         Lang::tr("You were charged once. We were told of the payment twice, but the money was taken only one time.")},
        {Lang::tr("Charged once"),
         Lang::tr(
             "Nothing here looks like a second charge. Search for the other line on the statement by its card, amount and date."),
         Lang::tr(
             "We see no second charge for this payment. If your statement shows one, please send us its date, its amount and the card's last four digits.")},
        {Lang::tr("Not charged"), Lang::tr("No money has been taken."),
         Lang::tr("We have taken no money for this. Anything that your bank shows as pending will disappear.")},
    }};
    return all.at(static_cast<std::size_t>(verdict));
}

} // namespace paydesk
