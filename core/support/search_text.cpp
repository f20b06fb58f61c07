#include "core/support/search_text.h"

#include <QLocale>
#include <QRegularExpression>
#include <QTimeZone>
#include <QUrl>
#include <algorithm>

namespace paydesk {
namespace {

using Days = std::pair<Instant, Instant>;

/// Takes a date out of the text. One in digits may have its day or its month first.
std::vector<Days> takeDates(QString& text, const QTimeZone& zone) {
    static const QRegularExpression date(
        R"((?<!\S)(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?\.? [a-z]{3,9},? \d{4}|[a-z]{3,9} \d\d?,? \d{4})(?!\S))",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression separators("[-/., ]+");
    std::vector<Days> days;
    for (auto match = date.match(text); match.hasMatch(); match = date.match(text, match.capturedStart() + 1)) {
        for (const char* format :
             {"yyyy M d", "d M yyyy", "M d yyyy", "d MMM yyyy", "d MMMM yyyy", "MMM d yyyy", "MMMM d yyyy"}) {
            const QDate day = QLocale::c().toDate(match.captured().replace(separators, " "), format);
            // A statement's date is often a day off, by the bank's zone or its booking.
            if (day.isValid())
                days.emplace_back(fromSeconds(day.addDays(-1).startOfDay(zone).toSecsSinceEpoch()),
                                  fromSeconds(day.addDays(2).startOfDay(zone).toSecsSinceEpoch()));
        }
        if (!days.empty()) {
            text.remove(match.capturedStart(), match.capturedLength());
            break;
        }
    }
    return days;
}

std::vector<std::int64_t> amountsIn(const QString& number) {
    static const QRegularExpression groups(R"([.,'](?=\d{3}(?!\d)))");
    std::vector<std::int64_t> amounts;
    for (const QString& form : {number, QString(number).remove(groups)}) {
        if (const auto amount = FaceValue::parse(form.toStdString()))
            amounts.push_back(amount->thousandths);
    }
    return amounts;
}

std::vector<SearchReading> readNumbers(const QString& text) {
    static const QRegularExpression number(
        R"(^(?:[-−\p{Sc}•*·.#x]|usd|eur|gbp|pln|chf)*(\d[\d.,']*?)(?:\p{Sc}|[a-z]{3}|zł|kr)?[,;]?$)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression filler(
        R"(^(?:[\p{Sc}•*·.#x,-]+|visa|mastercard|amex|card|ending|ends|in|on|for|last|four|zł|kr|usd|eur|gbp|pln|jpy|cad|aud|chf|sek|nok|dkk)$)",
        QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression lastFour(R"(^\d{4}$)");
    QStringList numbers;
    QStringList words;
    for (const QString& word : text.split(' ', Qt::SkipEmptyParts)) {
        if (const auto match = number.match(word); match.hasMatch())
            numbers << match.captured(1);
        else if (!filler.match(word).hasMatch())
            words << word;
    }
    std::vector<SearchReading> readings;
    for (qsizetype index = 0; index < numbers.size() && numbers.size() <= 2; ++index) {
        const auto amounts = numbers.size() == 2 ? amountsIn(numbers[1 - index]) : std::vector<std::int64_t>{};
        if (lastFour.match(numbers[index]).hasMatch() && (numbers.size() == 1 ? words.isEmpty() : !amounts.empty()))
            readings.push_back({numbers[index].toStdString(), true, amounts});
    }
    if (numbers.size() == 1 && !amountsIn(numbers.front()).empty())
        readings.push_back({words.join(' ').toStdString(), false, amountsIn(numbers.front())});
    return readings;
}

} // namespace

std::vector<SearchReading> readingsOf(std::string_view text, const QTimeZone& zone) {
    static const QRegularExpression onlyAnAmount(R"(^\W*\d[\d ]*[.,]\d\d?\W*$)");
    const QString whole = QString::fromUtf8(text).normalized(QString::NormalizationForm_KC).simplified();
    std::vector<SearchReading> readings;
    if (!onlyAnAmount.match(whole).hasMatch())
        readings.push_back({whole.toStdString()});
    static const QRegularExpression label(R"(^(?:(?:mrs?|ms|miss|dr|order|invoice|receipt|number|no|ref)\b[.: ]*)+)",
                                          QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression spacedThousands(R"((?<![\d.,])(\d{1,3}) (?=\d{3}[.,]\d\d(?!\d)))");
    QString rest = QString(whole).remove(label).replace(spacedThousands, "\\1");
    if (rest != whole && !onlyAnAmount.match(rest).hasMatch())
        readings.push_back({rest.toStdString()});
    const std::vector<Days> dates = takeDates(rest, zone);
    std::vector<SearchReading> partial = readNumbers(rest);
    if (dates.empty())
        readings.insert(readings.end(), partial.begin(), partial.end());
    else if (partial.empty())
        partial.push_back({rest.trimmed().toStdString()});
    for (const Days& days : dates) {
        for (SearchReading reading : partial) {
            reading.days = days;
            readings.push_back(std::move(reading));
        }
    }
    return readings;
}

std::vector<std::string> idsWithin(std::string_view text) {
    static const QRegularExpression separators(R"([\s/?&=#<>"',;()\[\]]+|mailto:)",
                                               QRegularExpression::UseUnicodePropertiesOption);
    static const QRegularExpression idLike(R"([_@].{4}|^(?=.*\d).{6})");
    constexpr qsizetype mostTried = 6;
    QStringList parts = QUrl::fromPercentEncoding(QByteArrayView(text).toByteArray()).split(separators).filter(idLike);
    std::vector<std::string> ids;
    while (!parts.isEmpty() && std::ssize(ids) < mostTried)
        ids.push_back(parts.takeLast().toStdString());
    return ids;
}

std::string asId(std::string_view text) {
    static const QRegularExpression stray(R"([\s\p{Cf}\p{Cc}]|_secret_.*|^[\s\p{Pi}"'`<(#]+|[\s\p{Pf}"'`>).,;:!?]+$)",
                                          QRegularExpression::UseUnicodePropertiesOption);
    return QString::fromUtf8(text).remove(stray).toStdString();
}

} // namespace paydesk
