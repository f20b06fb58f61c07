#include "ui/detail/balance_card.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QGridLayout>

namespace paydesk::ui {

BalanceCard::BalanceCard() {
    setObjectName("balance");
    setToolTip(tr("The balance of the payment"));
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(padding(space::medium, space::small));
    grid->setVerticalSpacing(2);
    const std::array titles{tr("Captured"), tr("Refunded"), tr("Disputed"), tr("Net")};
    for (std::size_t place = 0; place < titles.size(); ++place) {
        QLabel* figure = makeLabel({}, TextLook::Strong);
        figure->setTextInteractionFlags(Qt::TextSelectableByMouse);
        figures_.at(place) = figure;
        grid->addWidget(makeLabel(titles.at(place), TextLook::Caption), 0, static_cast<int>(place), Qt::AlignRight);
        grid->addWidget(figure, 1, static_cast<int>(place), Qt::AlignRight);
    }
    figures_.back()->setObjectName("net");
}

void BalanceCard::present(const std::optional<Balance>& balance) {
    setVisible(balance.has_value());
    if (!balance)
        return;
    const std::array amounts{balance->captured, balance->refunded, balance->disputed, balance->net};
    for (std::size_t place = 0; place < amounts.size(); ++place) {
        const bool isNet = place + 1 == amounts.size();
        figures_.at(place)->setText(toQt(isNet ? formatMoney(amounts.at(place)) : formatNumber(amounts.at(place))));
    }
}

} // namespace paydesk::ui
