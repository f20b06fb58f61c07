#include "ui/widgets/cells.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QMouseEvent>
#include <QPainter>

namespace paydesk::ui {
namespace {

constexpr int rowHeight = 34;
constexpr int inset = 10;
constexpr int markSize = 12;

FieldType typeAt(const QModelIndex& index) {
    return static_cast<FieldType>(index.data(fieldTypeRole).toInt());
}

QRect copyMarkIn(const QRect& cell) {
    return {cell.right() - markSize - space::tiny, cell.center().y() - (markSize / 2) + 1, markSize, markSize};
}

void paintBackground(QPainter& painter, const QStyleOptionViewItem& option) {
    const bool selected = option.state.testFlag(QStyle::State_Selected);
    const QColor resting = option.state.testFlag(QStyle::State_MouseOver) ? colors().hover : colors().surface;
    const QRect& cell = option.rect;
    painter.fillRect(cell, selected ? colors().selection : resting);
    painter.fillRect(cell.x(), cell.bottom(), cell.width(), 1, colors().line);
    if (selected && cell.x() == 0 && option.widget->hasFocus())
        painter.fillRect(0, cell.y(), 2, cell.height(), colors().accent);
}

} // namespace

Qt::Alignment alignmentOf(FieldType type) {
    return Qt::AlignVCenter | (isOneOf(type, FieldType::Amount, FieldType::Count) ? Qt::AlignRight : Qt::AlignLeft);
}

QVariant cellData(const FieldValue& value, FieldType type, const QTimeZone& zone, int role) {
    const auto* time = std::get_if<Instant>(&value);
    const auto* name = std::get_if<std::string>(&value);
    switch (role) {
    case Qt::DisplayRole: return time != nullptr ? shortTime(*time, zone) : textOf(value, type, zone);
    case Qt::ToolTipRole: return plainTip(time != nullptr ? timeInFull(*time, zone) : textOf(value, type, zone));
    case fullTextRole: return textOf(value, type, zone);
    case fieldTypeRole: return static_cast<int>(type);
    case toneRole: return static_cast<int>(name != nullptr ? toneOf(*name) : Tone::Neutral);
    default: return {};
    }
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    paintBackground(*painter, option);
    const FieldType type = typeAt(index);
    const QString text = index.data().toString();
    QRect area = option.rect.adjusted(inset, 0, -inset, -1);
    if (type == FieldType::Status && !text.isEmpty()) {
        paintPill(*painter, area.adjusted(0, 0, inset, 0), text, static_cast<Tone>(index.data(toneRole).toInt()));
        return;
    }
    QFont font = type == FieldType::Id ? monoFont() : option.font;
    if (type == FieldType::Amount)
        font.setWeight(QFont::Medium);
    if (type == FieldType::Id && !text.isEmpty()) {
        area.setRight(copyMarkIn(option.rect).left() - 2);
        if (option.state.testFlag(QStyle::State_MouseOver))
            icon("clipboard").paint(painter, copyMarkIn(option.rect));
    }
    const bool quiet = isOneOf(type, FieldType::Id, FieldType::Time, FieldType::Word);
    painter->save();
    painter->setFont(font);
    painter->setPen(text.isEmpty() ? colors().disabled : quiet ? colors().muted : colors().text);
    // A cut amount must not pass for a smaller one, so it keeps its leading digits.
    const auto elide = type == FieldType::Id ? Qt::ElideMiddle : Qt::ElideRight;
    painter->drawText(area, static_cast<int>(alignmentOf(type)) | Qt::TextSingleLine,
                      text.isEmpty() ? QString("–") : painter->fontMetrics().elidedText(text, elide, area.width()));
    painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    return {option.fontMetrics.horizontalAdvance(index.data().toString()) + (3 * inset), rowHeight};
}

bool CellDelegate::editorEvent(QEvent* event, QAbstractItemModel* /*model*/, const QStyleOptionViewItem& option,
                               const QModelIndex& index) {
    if (event->type() != QEvent::MouseButtonRelease || typeAt(index) != FieldType::Id)
        return false;
    const auto* click = dynamic_cast<QMouseEvent*>(event);
    const QString id = index.data(fullTextRole).toString();
    if (id.isEmpty() || click->button() != Qt::LeftButton ||
        click->position().x() < copyMarkIn(option.rect).left() - space::tiny)
        return false;
    copyText(id, qobject_cast<QWidget*>(parent()));
    return true;
}

void styleAsTable(QTreeView& view) {
    view.setItemDelegate(new CellDelegate(&view));
    view.setRootIsDecorated(false);
    view.setItemsExpandable(false);
    view.setUniformRowHeights(true);
    view.setEditTriggers(QAbstractItemView::NoEditTriggers);
    view.viewport()->setAttribute(Qt::WA_Hover);
}

} // namespace paydesk::ui
