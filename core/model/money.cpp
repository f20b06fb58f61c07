#include "core/model/money.h"

#include "core/model/names.h"

#include <QRegularExpression>
#include <fmt/format.h>

namespace paydesk {

std::optional<Currency> Currency::parse(std::string_view code) {
    Currency currency;
    if (code.size() != currency.code_.size())
        return std::nullopt;
    for (std::size_t index = 0; index < code.size(); ++index) {
        const auto letter = static_cast<char>(code[index] & ~0x20);
        if (letter < 'A' || letter > 'Z')
            return std::nullopt;
        currency.code_[index] = letter;
    }
    return currency;
}

int Currency::decimals() const {
    if (isOneOf(code(), "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "VND", "VUV",
                "XAF", "XOF", "XPF", "XXX"))
        return 0;
    return isOneOf(code(), "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND") ? 3 : 2;
}

MinorUnits Currency::minorPerMajor() const {
    constexpr std::array<MinorUnits, 4> powers{1, 10, 100, 1000};
    return powers.at(static_cast<std::size_t>(decimals()));
}

FaceValue FaceValue::of(Money money) {
    return {money.minor * (1000 / money.currency.minorPerMajor())};
}

std::optional<FaceValue> FaceValue::parse(std::string_view text) {
    static const QRegularExpression number(R"(^\s*(\d{1,13})(?:\.(\d{0,3})|,(\d{1,2}))?\s*$)");
    const auto match = number.match(QString::fromUtf8(text));
    if (!match.hasMatch())
        return std::nullopt;
    const QString fraction = (match.captured(2) + match.captured(3)).leftJustified(3, '0');
    return FaceValue{match.captured(1).toLongLong() * 1000 + fraction.toLongLong()};
}

std::string formatNumber(Money money) {
    const MinorUnits size = std::abs(money.minor);
    const MinorUnits unit = money.currency.minorPerMajor();
    std::string text = fmt::format("{}{}", money.minor < 0 ? "-" : "", fmt::group_digits(size / unit));
    if (unit > 1)
        text += fmt::format(".{:0{}}", size % unit, money.currency.decimals());
    return text;
}

std::string formatMoney(Money money) {
    return fmt::format("{} {}", formatNumber(money), money.currency.code());
}

} // namespace paydesk
