#include "ui/theme/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSettings>
#include <QSvgRenderer>

namespace paydesk::ui {
namespace {

constexpr Colors light{
    .surface = QColor(0xff, 0xff, 0xff),
    .backdrop = QColor(0xf7, 0xf8, 0xfa),
    .hover = QColor(0xf0, 0xf2, 0xf6),
    .selection = QColor(0xeb, 0xec, 0xfe),
    .line = QColor(0xe6, 0xe8, 0xed),
    .outline = QColor(0xd3, 0xd7, 0xdf),
    .text = QColor(0x1a, 0x1f, 0x2b),
    .muted = QColor(0x5c, 0x65, 0x75),
    .disabled = QColor(0xa0, 0xa7, 0xb4),
    .accent = QColor(0x50, 0x48, 0xe5),
    .primary = QColor(0x50, 0x48, 0xe5),
    .good = QColor(0x0b, 0x73, 0x3f),
    .info = QColor(0x14, 0x5d, 0xc2),
    .warning = QColor(0x99, 0x55, 0x00),
    .bad = QColor(0xc0, 0x20, 0x38),
};

constexpr Colors dark{
    .surface = QColor(0x17, 0x1a, 0x21),
    .backdrop = QColor(0x11, 0x13, 0x19),
    .hover = QColor(0x21, 0x25, 0x2f),
    .selection = QColor(0x28, 0x2a, 0x4a),
    .line = QColor(0x27, 0x2b, 0x36),
    .outline = QColor(0x39, 0x3f, 0x4d),
    .text = QColor(0xe6, 0xe9, 0xef),
    .muted = QColor(0x9b, 0xa4, 0xb4),
    .disabled = QColor(0x5d, 0x65, 0x75),
    .accent = QColor(0x9d, 0x9b, 0xff),
    .primary = QColor(0x5d, 0x56, 0xea),
    .good = QColor(0x5c, 0xd6, 0x94),
    .info = QColor(0x79, 0xb4, 0xff),
    .warning = QColor(0xf0, 0xb8, 0x55),
    .bad = QColor(0xff, 0x86, 0x93),
};

Theme& activeTheme() {
    static Theme theme = Theme::Light;
    return theme;
}

QPalette paletteOf(const Colors& from) {
    QPalette palette(from.surface, from.surface);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, from.text);
        palette.setColor(QPalette::Disabled, role, from.disabled);
    }
    palette.setColor(QPalette::Base, from.surface);
    palette.setColor(QPalette::ToolTipBase, from.surface);
    palette.setColor(QPalette::AlternateBase, from.backdrop);
    palette.setColor(QPalette::Highlight, from.selection);
    palette.setColor(QPalette::PlaceholderText, from.muted);
    palette.setColor(QPalette::Link, from.accent);
    palette.setColor(QPalette::Mid, from.outline);
    return palette;
}

QString styleSheetOf(const Colors& from) {
    QFile file(":/ui/style.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::initializer_list<std::pair<const char*, QColor>> named{
        {"@surface", from.surface},     {"@backdrop", from.backdrop}, {"@hover", from.hover},
        {"@selection", from.selection}, {"@line", from.line},         {"@outline", from.outline},
        {"@text", from.text},           {"@muted", from.muted},       {"@disabled", from.disabled},
        {"@accent", from.accent},       {"@primary", from.primary},   {"@bad", from.bad},
    };
    for (const auto& [name, color] : named)
        sheet.replace(QLatin1String(name), color.name());
    return sheet;
}

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString name, QColor Colors::* color) : name_(std::move(name)), color_(color) {}

    QIconEngine* clone() const override { return new TintedIcon(name_, color_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QColor color = mode == QIcon::Disabled ? colors().disabled : colors().*color_;
        const QString key = QString("%1/%2/%3").arg(name_, color.name()).arg(size.width());
        QPixmap drawn;
        if (size.isEmpty() || QPixmapCache::find(key, &drawn))
            return drawn;
        drawn = QPixmap(size);
        drawn.fill(Qt::transparent);
        QPainter painter(&drawn);
        QSvgRenderer(QString(":/icons/%1.svg").arg(name_)).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(drawn.rect(), color);
        painter.end();
        QPixmapCache::insert(key, drawn);
        return drawn;
    }

private:
    QString name_;
    QColor Colors::* color_;
};

} // namespace

QColor Colors::ink(Tone tone) const {
    switch (tone) {
    case Tone::Good: return good;
    case Tone::Info: return info;
    case Tone::Warning: return warning;
    case Tone::Bad: return bad;
    case Tone::Neutral: break;
    }
    return muted;
}

QColor Colors::wash(Tone tone) const {
    // An amber dark enough to read turns to mud when it is thinned.
    QColor color = tone == Tone::Warning ? QColor(0xff, 0xaa, 0x00) : ink(tone);
    color.setAlphaF(tone == Tone::Warning ? 0.16F : 0.12F);
    return color;
}

void applyTheme(Theme theme) {
    activeTheme() = theme;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        QFont font(QStringList{"Inter", QApplication::font().family()});
        font.setPixelSize(13);
        QApplication::setFont(font);
        QApplication::setWindowIcon(QIcon(":/ui/paydesk.svg"));
    }
    QApplication::setPalette(paletteOf(colors()));
    qApp->setStyleSheet(styleSheetOf(colors()));
}

Theme currentTheme() {
    return activeTheme();
}

Theme preferredTheme() {
    const bool desktopIsDark = QApplication::palette().window().color().lightnessF() < 0.5F;
    return QSettings().value("dark", desktopIsDark).toBool() ? Theme::Dark : Theme::Light;
}

void switchAndRememberTheme() {
    applyTheme(currentTheme() == Theme::Dark ? Theme::Light : Theme::Dark);
    QSettings().setValue("dark", currentTheme() == Theme::Dark);
}

const Colors& colors() {
    return currentTheme() == Theme::Dark ? dark : light;
}

QFont smallFont(QFont::Weight weight) {
    QFont font = QApplication::font();
    font.setPixelSize(12);
    font.setWeight(weight);
    return font;
}

QFont monoFont() {
    QFont font(QStringList{"JetBrains Mono", "monospace"});
    font.setStyleHint(QFont::Monospace);
    font.setPixelSize(12);
    return font;
}

QIcon icon(const QString& name, QColor Colors::* color) {
    return QIcon(new TintedIcon(name, color));
}

QIcon swatch(const QColor& color) {
    QPixmap drawn(64, 64);
    drawn.fill(Qt::transparent);
    QPainter painter(&drawn);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    painter.drawEllipse(10, 10, 44, 44);
    painter.end();
    QIcon made(drawn);
    made.addPixmap(drawn, QIcon::Selected);
    return made;
}

} // namespace paydesk::ui
