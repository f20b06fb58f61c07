#include "core/model/instant.h"

#include <QDateTime>
#include <fmt/format.h>

namespace paydesk {

std::string toRfc3339(Instant instant) {
    const auto day = std::chrono::floor<std::chrono::days>(instant);
    const std::chrono::year_month_day date{day};
    const std::chrono::hh_mm_ss time{instant - day};
    std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                                   time.hours().count(), time.minutes().count(), time.seconds().count());
    if (const auto micros = time.subseconds().count(); micros != 0)
        text += micros % 1000 == 0 ? fmt::format(".{:03}", micros / 1000) : fmt::format(".{:06}", micros);
    return text + 'Z';
}

std::optional<Instant> fromRfc3339(std::string_view text) {
    const auto parsed = QDateTime::fromString(QString::fromUtf8(text), Qt::ISODateWithMs);
    if (!parsed.isValid() || parsed.timeSpec() == Qt::LocalTime)
        return std::nullopt;
    return Instant{std::chrono::milliseconds{parsed.toMSecsSinceEpoch()}};
}

std::string timeMark(Instant instant) {
    return fmt::format("{{@{}}}", toMicros(instant));
}

} // namespace paydesk
