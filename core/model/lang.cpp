#include "core/model/lang.h"

#include <QCoreApplication>

namespace paydesk {

std::string Lang::format(fmt::string_view english, fmt::format_args values) {
    const QString translated = QCoreApplication::translate("Lang", english.data());
    try {
        return fmt::vformat(translated.toStdString(), values);
    } catch (const fmt::format_error&) {
        // A translator's slip must not fail a payment.
        return fmt::vformat(english, values);
    }
}

std::string inWords(std::string_view name) {
    // The providers spell it one way, and our sentences the other.
    const std::string english(name == "canceled" ? QT_TRANSLATE_NOOP("Names", "cancelled") : name);
    return QCoreApplication::translate("Names", english.c_str()).replace('_', ' ').toStdString();
}

std::string capitalised(std::string_view text) {
    const QString letters = QString::fromUtf8(text);
    return (letters.left(1).toUpper() + letters.mid(1)).toStdString();
}

std::string excerptOf(std::string_view text) {
    constexpr int longest = 60;
    return QString::fromUtf8(text).left(longest).toStdString();
}

} // namespace paydesk
