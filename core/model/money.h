#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace paydesk {

/// An amount in ISO 4217 minor units of the currency that stands beside it.
using MinorUnits = std::int64_t;

/// The largest amount that is accepted. Sums of such amounts stay far from overflowing.
inline constexpr MinorUnits largestAmount = 999'999'999'999'999;

class Currency {
public:
    /// Three letters in either case.
    static std::optional<Currency> parse(std::string_view code);

    std::string_view code() const { return {code_.data(), code_.size()}; }
    int decimals() const;
    MinorUnits minorPerMajor() const;

    auto operator<=>(const Currency&) const = default;

private:
    std::array<char, 3> code_{'X', 'X', 'X'};
};

struct Money {
    MinorUnits minor = 0;
    Currency currency;

    auto operator<=>(const Money&) const = default;
};

/// Thousandths of a major unit, in which "12.50" means the same in every currency. For sorting and filters only.
struct FaceValue {
    std::int64_t thousandths = 0;

    static FaceValue of(Money money);
    /// Reads "12", "12.50" or "12,50". "1,234" could be read two ways and gives nothing.
    static std::optional<FaceValue> parse(std::string_view text);

    auto operator<=>(const FaceValue&) const = default;
};

/// "1,234.50"
std::string formatNumber(Money money);
/// "1,234.50 USD"
std::string formatMoney(Money money);

} // namespace paydesk
