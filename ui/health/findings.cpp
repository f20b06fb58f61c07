#include "ui/health/findings.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

namespace paydesk::ui {
namespace {

constexpr int lineHeight = 18;

void writeLine(QPainter& painter, const QRect& area, const QString& text, const QFont& font, const QColor& color) {
    painter.setFont(font);
    painter.setPen(color);
    painter.drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text.simplified(), Qt::ElideRight, area.width()));
}

QFont emphasised(QFont font) {
    font.setWeight(QFont::DemiBold);
    return font;
}

class FindingDelegate : public QStyledItemDelegate {
public:
    FindingDelegate(FindingList& list, FindingList::Layout layout)
        : QStyledItemDelegate(&list), list_(list), isLink_(layout != FindingList::Layout::OneLine),
          showsSelection_(layout != FindingList::Layout::Links) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {100, isLink_ ? 54 : 34};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Finding& finding = list_.findings().at(static_cast<std::size_t>(index.row()));
        const bool focused = option.state.testFlag(QStyle::State_HasFocus);
        const bool selected = showsSelection_ && option.state.testFlag(QStyle::State_Selected);
        const QRect& row = option.rect;
        painter->save();
        if (selected || option.state.testFlag(QStyle::State_MouseOver))
            painter->fillRect(row, selected ? colors().selection : colors().hover);
        if (focused)
            painter->fillRect(row.x(), row.y(), 2, row.height(), colors().accent);
        painter->fillRect(row.x(), row.bottom(), row.width(), 1, colors().line);

        int pillWidth = 0;
        int titleWidth = 0;
        for (const Finding& each : list_.findings()) {
            pillWidth = std::max(pillWidth, pillSize(each.state).width());
            titleWidth = std::max(titleWidth, QFontMetrics(emphasised(option.font)).horizontalAdvance(each.title) + 2);
        }
        QRect area = row.adjusted(space::large, 0, -space::large, -1);
        if (isLink_) {
            area = area.adjusted(0, space::small, 0, 0);
            area.setHeight(lineHeight + 2);
            const int pill = pillSize(finding.state).width();
            paintPill(*painter, area.adjusted(area.width() - pill, 0, 0, 0), finding.state, finding.tone);
            writeLine(*painter, area.adjusted(0, 0, -pill - space::small, 0), finding.title, emphasised(option.font),
                      colors().text);
            writeLine(*painter, area.translated(0, lineHeight + 1), finding.text, smallFont(), colors().muted);
        } else {
            titleWidth = std::min(titleWidth, area.width() / 3);
            writeLine(*painter, {area.topLeft(), QSize(titleWidth, area.height())}, finding.title,
                      emphasised(option.font), colors().text);
            area.setLeft(area.left() + titleWidth + space::medium);
            paintPill(*painter, area, finding.state, finding.tone);
            writeLine(*painter, area.adjusted(pillWidth + space::medium, 0, 0, 0), finding.text, option.font,
                      colors().text);
        }
        painter->restore();
    }

private:
    const FindingList& list_;
    bool isLink_;
    bool showsSelection_;
};

} // namespace

FindingList::FindingList(const QString& name, const QString& purpose, Layout layout) {
    setObjectName(name);
    setAccessibleName(purpose);
    setItemDelegate(new FindingDelegate(*this, layout));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setAttribute(Qt::WA_Hover);
    if (layout != Layout::OneLine)
        viewport()->setCursor(Qt::PointingHandCursor);
    connect(this, &QListWidget::clicked, this, [this](const QModelIndex& index) { follow(index.row()); });
}

void FindingList::present(std::vector<Finding> findings) {
    if (findings == findings_)
        return;
    while (count() > std::ssize(findings))
        delete takeItem(count() - 1);
    findings_ = std::move(findings);
    int row = 0;
    for (const Finding& finding : findings_) {
        if (row == count())
            addItem(QString());
        const QString text = QString("%1: %2\n%3").arg(finding.title, finding.state, finding.text);
        item(row)->setText(text);
        item(row++)->setToolTip(plainTip(text));
    }
    viewport()->update();
}

void FindingList::follow(int row) {
    // A copy, since following it may replace the findings.
    if (row >= 0)
        emit followed(PageLink{findings_.at(static_cast<std::size_t>(row)).link});
}

void FindingList::keyPressEvent(QKeyEvent* event) {
    if (isOneOf(event->key(), Qt::Key_Return, Qt::Key_Enter))
        follow(currentRow());
    else
        QListWidget::keyPressEvent(event);
}

Figure::Figure(const QString& name, const QString& title) : title_(title) {
    setObjectName(name);
    setText("–");
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void Figure::present(const QString& value, const QString& note, Tone tone) {
    if (value == text() && note == note_ && tone == tone_)
        return;
    note_ = note;
    tone_ = tone;
    setText(value);
    setAccessibleName(QString("%1: %2\n%3").arg(title_, value, note));
    setToolTip(plainTip(accessibleName()));
    update();
}

void Figure::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? colors().accent : colors().line);
    painter.setBrush(underMouse() ? colors().hover : colors().backdrop);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    QFont large = emphasised(font());
    large.setPixelSize(22);
    const int room = width() - (2 * space::medium);
    writeLine(painter, {space::medium, space::small, room, lineHeight}, title_, smallFont(QFont::Medium),
              colors().muted);
    writeLine(painter, {space::medium, 26, room, 28}, text(), large,
              tone_ == Tone::Neutral ? colors().text : colors().ink(tone_));
    writeLine(painter, {space::medium, 54, room, lineHeight}, note_, smallFont(), colors().muted);
}

} // namespace paydesk::ui
