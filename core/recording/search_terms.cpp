#include "core/recording/search_terms.h"

#include <QString>
#include <QStringList>
#include <algorithm>
#include <array>
#include <utility>

namespace paydesk {
namespace {

constexpr std::size_t longestTerm = 60;
constexpr qsizetype mostRotations = 4;

/// Letters that Unicode does not take apart, as people type them without the key.
QString plainLetter(char32_t letter) {
    constexpr std::array<std::pair<char32_t, const char*>, 10> plain{{{U'ł', "l"},
                                                                      {U'ø', "o"},
                                                                      {U'đ', "d"},
                                                                      {U'ð', "d"},
                                                                      {U'ı', "i"},
                                                                      {U'ħ', "h"},
                                                                      {U'ß', "ss"},
                                                                      {U'æ', "ae"},
                                                                      {U'œ', "oe"},
                                                                      {U'þ', "th"}}};
    const auto* found = std::ranges::find(plain, letter, &std::pair<char32_t, const char*>::first);
    return found != plain.end() ? QString(found->second) : QString::fromUcs4(&letter, 1);
}

std::vector<std::string> lastFourOf(std::string_view method) {
    constexpr std::string_view mask = "•••• ";
    const std::size_t at = method.find(mask);
    return at == std::string_view::npos ? std::vector<std::string>{}
                                        : std::vector{foldForSearch(method.substr(at + mask.size()))};
}

} // namespace

std::string foldForSearch(std::string_view text) {
    std::string folded;
    if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80U; })) {
        for (const char letter : text) {
            if (QChar::isLetterOrNumber(static_cast<char32_t>(letter)) && folded.size() < longestTerm)
                folded += static_cast<char>(letter | 0x20);
        }
        return folded;
    }
    for (const char32_t letter :
         QString::fromUtf8(text).normalized(QString::NormalizationForm_KD).toCaseFolded().toUcs4()) {
        const std::string more = QChar::isLetterOrNumber(letter) ? plainLetter(letter).toStdString() : "";
        if (folded.size() + more.size() > longestTerm)
            break;
        folded += more;
    }
    return folded;
}

std::vector<std::string> rotationsOf(std::string_view name) {
    QStringList words = QString::fromUtf8(name).replace('-', ' ').simplified().split(' ');
    std::vector<std::string> rotations;
    // Backwards, so that a long name is found by its last word too.
    for (qsizetype turn = 0; turn < std::min(words.size(), mostRotations); ++turn) {
        rotations.push_back(foldForSearch(words.join(QString()).toStdString()));
        words.prepend(words.takeLast());
    }
    return rotations;
}

std::set<std::string> termsOf(const Record& record, const Aggregate& aggregate) {
    std::set<std::string> terms;
    if (!isOneOf(record.key.kind, Kind::Payment, Kind::Subscription, Kind::Customer))
        return terms;
    const auto add = [&](const std::vector<std::string>& some) { terms.insert(some.begin(), some.end()); };
    if (record.customerName)
        add(rotationsOf(*record.customerName));
    add({foldForSearch(record.customerEmail.value_or("")), foldForSearch(record.order.value_or(""))});
    if (const auto* payment = std::get_if<PaymentState>(&aggregate.state)) {
        add({foldForSearch(payment->particulars.invoiceNumber.value.value_or("")),
             foldForSearch(payment->particulars.receiptNumber.value.value_or(""))});
        for (const Step& step : payment->steps) {
            if (step.role == StepRole::Attempt && step.id != record.key.id)
                terms.insert(foldForSearch(step.id));
            add(lastFourOf(step.method.value.value_or("")));
        }
    }
    terms.erase("");
    return terms;
}

std::optional<std::vector<std::string>> termsBefore(const FieldChange& change) {
    if (!change.record.empty() || !isOneOf(change.field, "customer_name", "customer_email", "order", "method"))
        return std::nullopt;
    const auto* before = std::get_if<std::string>(&change.before);
    if (before == nullptr)
        return std::vector<std::string>{};
    if (change.field == "customer_name")
        return rotationsOf(*before);
    return change.field == "method" ? lastFourOf(*before) : std::vector{foldForSearch(*before)};
}

std::int64_t countUnshownTerms(const Aggregate& aggregate) {
    const auto* payment = std::get_if<PaymentState>(&aggregate.state);
    if (payment == nullptr)
        return 0;
    return std::ranges::count(payment->steps, StepRole::Attempt, &Step::role) +
           (payment->particulars.invoiceNumber.value ? 1 : 0) + (payment->particulars.receiptNumber.value ? 1 : 0);
}

} // namespace paydesk
