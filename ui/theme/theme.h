#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>

#include <cstdint>

namespace paydesk::ui {

enum class Theme : std::uint8_t { Light, Dark };

/// What a colour means. It always stands beside a word.
enum class Tone : std::uint8_t { Neutral, Good, Info, Warning, Bad };

struct Colors {
    QColor surface, backdrop, hover, selection;
    QColor line, outline;
    QColor text, muted, disabled;
    QColor accent, primary;
    QColor good, info, warning, bad;

    QColor ink(Tone tone) const;
    /// A translucent background for `ink`.
    QColor wash(Tone tone) const;
};

namespace space {
inline constexpr int tiny = 4;
inline constexpr int small = 8;
inline constexpr int medium = 12;
inline constexpr int large = 16;
inline constexpr int huge = 24;
} // namespace space

void applyTheme(Theme theme);
Theme currentTheme();
/// The user's last choice, else what the desktop looks like. Ask before the first `applyTheme`.
Theme preferredTheme();
void switchAndRememberTheme();

const Colors& colors();
QFont smallFont(QFont::Weight weight = QFont::Normal);
QFont monoFont();

/// One of the Bootstrap icons named in ui/CMakeLists.txt. It follows the theme.
QIcon icon(const QString& name, QColor Colors::* color = &Colors::muted);
QIcon swatch(const QColor& color);

} // namespace paydesk::ui
