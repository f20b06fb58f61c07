#include "ui/widgets/controls.h"

#include "ui/widgets/words.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPainter>
#include <QScrollArea>
#include <QStyledItemDelegate>
#include <QToolTip>

namespace paydesk::ui {
namespace {

constexpr int lineHeight = 20;
constexpr int copyIconSize = 12;

class DialogColumn : public QVBoxLayout {
public:
    DialogColumn(QWidget* dialog, int width) : QVBoxLayout(dialog), width_(width) {}

    QSize sizeHint() const override {
        return {width_, hasHeightForWidth() ? heightForWidth(width_) : QVBoxLayout::sizeHint().height()};
    }

private:
    int width_;
};

} // namespace

QLabel* makeLabel(const QString& text, TextLook look) {
    constexpr std::array looks{"body", "muted", "caption", "strong", "heading", "title"};
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setProperty("look", looks.at(static_cast<std::size_t>(look)));
    label->setText(text);
    return label;
}

QLabel* makeParagraph(const QString& text, TextLook look) {
    QLabel* label = makeLabel(text, look);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QPushButton* makeButton(const QString& name, const QString& text, ButtonLook look) {
    constexpr std::array looks{"normal", "primary", "quiet", "small"};
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("look", looks.at(static_cast<std::size_t>(look)));
    button->setFocusPolicy(Qt::TabFocus);
    button->setAutoDefault(false);
    return button;
}

QToolButton* makeIconButton(const QString& name, const QString& iconName, const QString& purpose) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setIcon(icon(iconName));
    button->setToolTip(purpose);
    button->setAccessibleName(purpose);
    return button;
}

QComboBox* makeChoice(const QString& name, const QString& purpose) {
    auto* choice = new QComboBox;
    choice->setObjectName(name);
    choice->setAccessibleName(purpose);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice->setMaxVisibleItems(16);
    // The default delegate ignores the style sheet.
    choice->setItemDelegate(new QStyledItemDelegate(choice));
    return choice;
}

QLineEdit* makeField(const QString& name, const QString& purpose) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(purpose);
    field->setAccessibleName(purpose);
    return field;
}

QWidget* makeRule() {
    auto* rule = new QFrame;
    rule->setObjectName("rule");
    rule->setFixedHeight(1);
    return rule;
}

QWidget* makeScrolled(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

QHBoxLayout* makeRow(std::initializer_list<QWidget*> widgets, QMargins margins, int spacing) {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(margins);
    row->setSpacing(spacing);
    for (QWidget* widget : widgets) {
        if (widget != nullptr)
            row->addWidget(widget);
        else
            row->addStretch(1);
    }
    return row;
}

QVBoxLayout* makeColumn(QWidget* owner, QMargins margins, int spacing) {
    auto* column = new QVBoxLayout(owner);
    column->setContentsMargins(margins);
    column->setSpacing(spacing);
    return column;
}

QVBoxLayout* makeDialogColumn(QWidget* dialog, int width) {
    auto* column = new DialogColumn(dialog, width);
    column->setContentsMargins(padding(space::huge, space::huge));
    column->setSpacing(space::medium);
    column->setSizeConstraint(QLayout::SetFixedSize);
    return column;
}

void setStyleFlag(QWidget* widget, const char* flag, bool on) {
    if (widget->property(flag).toBool() == on)
        return;
    widget->setProperty(flag, on);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

void copyText(const QString& text, QWidget* origin) {
    QGuiApplication::clipboard()->setText(text);
    const QPoint where = origin->underMouse() ? QCursor::pos() : origin->mapToGlobal(origin->rect().center());
    QToolTip::showText(where, Words::tr("Copied"), origin, {}, 1000);
}

QSize pillSize(const QString& text) {
    return {QFontMetrics(smallFont(QFont::Medium)).horizontalAdvance(text) + (2 * space::small), lineHeight};
}

void paintPill(QPainter& painter, const QRect& area, const QString& text, Tone tone) {
    QRect pill(area.topLeft(), pillSize(text).boundedTo(area.size()));
    pill.translate(0, (area.height() - pill.height()) / 2);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colors().wash(tone));
    painter.drawRoundedRect(pill, lineHeight / 2.0, lineHeight / 2.0);
    painter.setPen(colors().ink(tone));
    painter.setFont(smallFont(QFont::Medium));
    painter.drawText(pill, Qt::AlignCenter,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, pill.width() - space::small));
    painter.restore();
}

Pill::Pill() {
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    hide();
}

void Pill::present(const QString& text, Tone tone) {
    if (text == text_ && tone == tone_)
        return;
    text_ = text;
    tone_ = tone;
    setAccessibleName(text);
    setVisible(!text.isEmpty());
    updateGeometry();
    update();
}

void Pill::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintPill(painter, rect(), text_, tone_);
}

IdButton::IdButton(const QString& id) {
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setId(id);
    connect(this, &QAbstractButton::clicked, this, [this] { copyText(id_, this); });
}

void IdButton::setId(const QString& id) {
    id_ = id;
    setAccessibleName(tr("Copy %1").arg(id));
    setToolTip(plainTip(accessibleName()));
    updateGeometry();
    update();
}

QSize IdButton::sizeHint() const {
    return {QFontMetrics(monoFont()).horizontalAdvance(id_) + space::small + copyIconSize + 1, lineHeight - 2};
}

QSize IdButton::minimumSizeHint() const {
    return {3 * lineHeight, lineHeight - 2};
}

void IdButton::paintEvent(QPaintEvent* /*event*/) {
    const bool lit = underMouse() || hasFocus();
    QPainter painter(this);
    painter.setFont(monoFont());
    painter.setPen(lit ? colors().accent : colors().text);
    const QString shown = painter.fontMetrics().elidedText(id_, Qt::ElideMiddle, width() - space::small - copyIconSize);
    painter.drawText(rect(), Qt::AlignVCenter | Qt::TextSingleLine, shown);
    const QRect mark(painter.fontMetrics().horizontalAdvance(shown) + space::small, (height() - copyIconSize) / 2,
                     copyIconSize, copyIconSize);
    ui::icon("clipboard", lit ? &Colors::accent : &Colors::disabled).paint(&painter, mark);
}

} // namespace paydesk::ui
