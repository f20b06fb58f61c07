#include "ui/widgets/words.h"

#include "core/base/clock.h"
#include "core/listing/text_output.h"

#include <QLocale>

namespace paydesk::ui {

QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QString orEmpty(const std::optional<std::string>& text) {
    return text ? toQt(*text) : QString();
}

QString joined(QStringList parts, const QString& between) {
    parts.removeAll(QString());
    return parts.join(between);
}

QString titleOf(std::string_view name) {
    return toQt(capitalised(inWords(name)));
}

QString titleOf(const Column& column) {
    return toQt(column.title);
}

QString titleOf(const RecordKey& key) {
    return Words::tr("%1 %2", "a provider, and a kind of record").arg(titleOf(key.provider), wordFor(key.kind));
}

QString headlineOf(const Record& record) {
    return record.amount && record.currency ? toQt(formatMoney({*record.amount, *record.currency}))
                                            : titleOf(record.key.kind);
}

QString briefly(const std::optional<std::string>& text) {
    constexpr int longest = 80;
    return orEmpty(text).simplified().left(longest);
}

Tone toneOf(std::string_view status) {
    if (isOneOf(status, "captured", "active", "succeeded", "won", "applied", "delivered", "done", "fulfilled", "paid"))
        return Tone::Good;
    if (isOneOf(status, "authorized", "trialing", "refunded", "under_review", "waiting", "ready", "previewing",
                "previewed", "running", "changed"))
        return Tone::Info;
    if (isOneOf(status, "requires_action", "disputed", "grace", "on_hold", "inquiry", "open", "stale", "retrying",
                "paused", "conflict"))
        return Tone::Warning;
    if (isOneOf(status, "failed", "charged_back", "lost", "rejected", "dead", "exhausted", "stuck"))
        return Tone::Bad;
    return Tone::Neutral;
}

QString shortTime(Instant instant, const QTimeZone& zone) {
    const QDateTime time = QDateTime::fromSecsSinceEpoch(toSeconds(instant), zone);
    const bool isNear = std::chrono::abs(systemNow() - instant) < std::chrono::days(90);
    return QLocale::c().toString(time, isNear ? Words::tr("MMM d, HH:mm:ss") : Words::tr("yyyy-MM-dd HH:mm"));
}

QString relativeTime(Instant instant, Instant now) {
    const auto span = std::chrono::abs(now - instant);
    if (span < 2s)
        return Words::tr("just now");
    const QString length = span < 1min  ? Words::tr("%1 s").arg(span / 1s)
                           : span < 1h  ? Words::tr("%1 min").arg(span / 1min)
                           : span < 48h ? Words::tr("%1 h").arg(span / 1h)
                                        : Words::tr("%1 days").arg(span / 24h);
    return (instant < now ? Words::tr("%1 ago") : Words::tr("in %1")).arg(length);
}

QString timeInFull(Instant instant, const QTimeZone& zone) {
    return QString("%1 %2\n%3\n%4")
        .arg(toQt(formatTime(instant, zone)), QString::fromUtf8(zone.id()), toQt(toRfc3339(instant)),
             relativeTime(instant, systemNow()));
}

QString textOf(const FieldValue& value, FieldType type, const QTimeZone& zone) {
    if (const auto* flag = std::get_if<bool>(&value))
        return *flag ? Words::tr("Yes") : Words::tr("No");
    const auto* name = std::get_if<std::string>(&value);
    if (name != nullptr && isOneOf(type, FieldType::Word, FieldType::Status))
        return titleOf(*name);
    return toQt(formatValue(value, type, zone));
}

QString plainTip(const QString& text) {
    constexpr int longest = 1000;
    if (text.isEmpty())
        return {};
    return QString("<p style='white-space:%1'>%2</p>")
        .arg(text.size() < 80 ? "pre" : "pre-wrap", text.left(longest).toHtmlEscaped());
}

QString plainCaption(QString text) {
    return text.replace('&', "&&");
}

} // namespace paydesk::ui
