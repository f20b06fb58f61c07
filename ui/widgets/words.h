#pragma once

#include "core/model/fields.h"
#include "core/model/lang.h"
#include "ui/theme/theme.h"

#include <QCoreApplication>
#include <QTimeZone>

namespace paydesk::ui {

/// The translation context of text outside classes.
struct Words {
    Q_DECLARE_TR_FUNCTIONS(Words)
};

QString toQt(std::string_view text);
QString orEmpty(const std::optional<std::string>& text);
/// Leaves out the empty parts.
QString joined(QStringList parts, const QString& between = " · ");

/// "requires_action" as "Requires action".
QString titleOf(std::string_view name);
QString titleOf(const Column& column);
template <Named Enum> QString titleOf(Enum value) {
    return titleOf(nameOf(value));
}

/// As within a sentence.
template <Named Enum> QString wordFor(Enum value) {
    return toQt(inWords(value));
}

/// "Stripe payment"
QString titleOf(const RecordKey& key);
/// Its amount, or else its kind.
QString headlineOf(const Record& record);
/// A name or an address from a customer, on one line and short enough for a heading.
QString briefly(const std::optional<std::string>& text);

/// For the name of a status or a verdict.
Tone toneOf(std::string_view status);

/// "Jan 2, 14:02:11", or with the year and without seconds if it is months away.
QString shortTime(Instant instant, const QTimeZone& zone);
/// "3 min ago", "in 2 days"
QString relativeTime(Instant instant, Instant now);
/// Three lines: in `zone`, in UTC and from now.
QString timeInFull(Instant instant, const QTimeZone& zone);

/// Unknown is empty.
QString textOf(const FieldValue& value, FieldType type, const QTimeZone& zone);

/// Qt takes a tooltip for HTML if it looks like HTML, so every one that holds data goes through this.
QString plainTip(const QString& text);
/// Keeps an ampersand from becoming a mnemonic in a button or menu.
QString plainCaption(QString text);

} // namespace paydesk::ui
