#pragma once

#include "core/model/record.h"

#include <QFrame>
#include <QLabel>

#include <array>
#include <optional>

namespace paydesk::ui {

/// What a payment brought in, and what is left of it.
class BalanceCard : public QFrame {
    Q_OBJECT
public:
    BalanceCard();

    /// Without a balance it hides.
    void present(const std::optional<Balance>& balance);

private:
    std::array<QLabel*, 4> figures_{};
};

} // namespace paydesk::ui
