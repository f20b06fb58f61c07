#pragma once

#include "core/model/fields.h"

#include <QStyledItemDelegate>
#include <QTimeZone>
#include <QTreeView>

namespace paydesk::ui {

inline constexpr int fieldTypeRole = Qt::UserRole;
inline constexpr int toneRole = Qt::UserRole + 1;
/// The value as it is copied, where the cell shows a shorter form.
inline constexpr int fullTextRole = Qt::UserRole + 2;

/// What a model answers for a value, in the roles that `CellDelegate` reads.
QVariant cellData(const FieldValue& value, FieldType type, const QTimeZone& zone, int role);
Qt::Alignment alignmentOf(FieldType type);

/// Draws statuses as pills, amounts to the right, and ids in monospace with a mark that copies them.
class CellDelegate : public QStyledItemDelegate {
    Q_OBJECT
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

protected:
    bool editorEvent(QEvent* event, QAbstractItemModel* model, const QStyleOptionViewItem& option,
                     const QModelIndex& index) override;
};

/// Makes `view` a flat table drawn by `CellDelegate`.
void styleAsTable(QTreeView& view);

} // namespace paydesk::ui
