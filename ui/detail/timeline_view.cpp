#include "ui/detail/timeline_view.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace paydesk::ui {
namespace {

constexpr int railX = 21;
constexpr int textX = 38;
constexpr int titleHeight = 22;
constexpr int lineHeight = 18;
constexpr int fieldWidth = 112;
constexpr std::size_t foldedChanges = 3;

QRect payloadLinkIn(const QRect& entry) {
    constexpr int width = 64;
    return {entry.right() - space::large - width, entry.bottom() + 1 - space::small - lineHeight, width, lineHeight};
}

/// Sets an entry's lines one under another. Without a painter it only measures.
class Typesetter {
public:
    Typesetter(QPainter* painter, const QRect& entry)
        : painter_(painter), left_(entry.x() + textX), width_(entry.width() - textX - space::large),
          y_(entry.y() + space::small) {}

    int bottom() const { return y_ + space::small; }

    void set(const Story& story, bool unfolded) {
        title(story);
        paragraph(story.times, colors().muted);
        paragraph(story.reason, colors().text);
        const bool folds = !unfolded && story.changes.size() > foldedChanges + 1;
        const std::size_t shown = folds ? foldedChanges : story.changes.size();
        for (const Story::Change& each : std::span(story.changes).first(shown))
            change(each, unfolded);
        if (folds)
            paragraph(Words::tr("%1 more fields").arg(story.changes.size() - shown), colors().accent);
        for (const Story::Message& message : story.messages) {
            paragraph(message.title, colors().info);
            for (const Story::Receipt& receipt : message.receipts)
                paragraph(receipt.text, colors().ink(receipt.tone), space::medium);
        }
        paragraph(story.source, colors().muted);
    }

private:
    void draw(const QRect& area, const QString& text, const QColor& color, int flags = Qt::TextSingleLine) {
        if (painter_ == nullptr)
            return;
        painter_->setFont(font_);
        painter_->setPen(color);
        painter_->drawText(area, flags | Qt::AlignVCenter, text);
    }

    QString fit(const QString& text, int width) const { return metrics_.elidedText(text, Qt::ElideRight, width); }

    void title(const Story& story) {
        if (painter_ != nullptr) {
            const int pill = pillSize(story.verdict).width();
            QFont font = font_;
            font.setPixelSize(13);
            font.setWeight(QFont::DemiBold);
            const QRect area(left_, y_, width_ - pill - space::small, titleHeight);
            painter_->setFont(font);
            painter_->setPen(colors().text);
            painter_->drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                               painter_->fontMetrics().elidedText(story.title, Qt::ElideMiddle, area.width()));
            paintPill(*painter_, {left_ + width_ - pill, y_, pill, titleHeight}, story.verdict, story.tone);
        }
        y_ += titleHeight;
    }

    void paragraph(const QString& text, const QColor& color, int indent = 0) {
        if (text.isEmpty())
            return;
        QRect area(left_ + indent, y_, width_ - indent, 0);
        area.setHeight(metrics_.boundingRect(area, Qt::TextWordWrap, text).height() + lineHeight - metrics_.height());
        draw(area, text, color, Qt::TextWordWrap);
        y_ += area.height();
    }

    void change(const Story::Change& change, bool inFull) {
        draw({left_, y_, fieldWidth, lineHeight}, fit(change.field, fieldWidth - space::tiny), colors().muted);
        const int room = width_ - fieldWidth;
        const QString before = change.before.isEmpty() ? QString() : change.before + "  →  ";
        if (inFull && metrics_.horizontalAdvance(before + change.after) > room) {
            paragraph(before, colors().muted, fieldWidth);
            paragraph(change.after, colors().text, fieldWidth);
            return;
        }
        const QString was = before.isEmpty() ? before : fit(change.before, room / 2) + "  →  ";
        const int used = metrics_.horizontalAdvance(was);
        draw({left_ + fieldWidth, y_, room, lineHeight}, was, colors().muted);
        draw({left_ + fieldWidth + used, y_, room - used, lineHeight}, fit(change.after, room - used), colors().text);
        y_ += lineHeight;
    }

    QPainter* painter_;
    QFont font_ = smallFont();
    QFontMetrics metrics_{font_};
    int left_;
    int width_;
    int y_;
};

class StoryDelegate : public QStyledItemDelegate {
public:
    StoryDelegate(QListView& view, const TimelineModel& model, const std::set<std::int64_t>& unfolded)
        : QStyledItemDelegate(&view), view_(view), model_(model), unfolded_(unfolded) {}

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override {
        const Story& story = model_.storyAt(index.row());
        Typesetter setter(nullptr, view_.viewport()->rect());
        setter.set(story, unfolded_.contains(story.position));
        return {view_.viewport()->width(), setter.bottom()};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Story& story = model_.storyAt(index.row());
        const QRect& entry = option.rect;
        painter->save();
        if (option.state.testFlag(QStyle::State_HasFocus))
            painter->fillRect(entry, colors().hover);
        const int dotY = entry.y() + space::small + (titleHeight / 2);
        const int railTop = index.row() == 0 ? dotY : entry.top();
        const int railEnd = index.row() == model_.rowCount() - 1 ? dotY : entry.bottom() + 1;
        painter->fillRect(entry.x() + railX, railTop, 1, railEnd - railTop, colors().outline);
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(story.tone == Tone::Neutral ? colors().disabled : colors().ink(story.tone));
        painter->drawEllipse(QPointF(entry.x() + railX + 0.5, dotY), 4.5, 4.5);
        Typesetter(painter, entry).set(story, unfolded_.contains(story.position));
        if (story.delivery) {
            painter->setPen(colors().accent);
            painter->drawText(payloadLinkIn(entry), Qt::AlignRight | Qt::AlignVCenter, story.link);
        }
        painter->restore();
    }

private:
    const QListView& view_;
    const TimelineModel& model_;
    const std::set<std::int64_t>& unfolded_;
};

} // namespace

TimelineView::TimelineView(const QTimeZone& zone) : model_(new TimelineModel(zone, this)) {
    setObjectName("timeline");
    setAccessibleName(tr("Timeline"));
    setModel(model_);
    setItemDelegate(new StoryDelegate(*this, *model_, unfolded_));
    setResizeMode(Adjust);
    setWordWrap(true);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalScrollBar()->setSingleStep(lineHeight);
}

void TimelineView::present(const RecordDetail& detail, TimelineOrder order, bool sameRecord) {
    const auto positionAt = [&](const QModelIndex& index) {
        return sameRecord && index.isValid() ? std::optional(model_->storyAt(index.row()).position) : std::nullopt;
    };
    const QModelIndex first = verticalScrollBar()->value() > 0 ? indexAt({0, 0}) : QModelIndex();
    const auto top = positionAt(first);
    const int topOffset = visualRect(first).y();
    const auto current = positionAt(currentIndex());
    if (!sameRecord)
        unfolded_.clear();

    model_->present(detail, order);
    executeDelayedItemsLayout();
    setCurrentIndex(current ? model_->indexOf(*current) : QModelIndex());
    scrollToTop();
    if (const QModelIndex kept = top ? model_->indexOf(*top) : QModelIndex(); kept.isValid())
        verticalScrollBar()->setValue(visualRect(kept).y() - topOffset);
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    QListView::mouseReleaseEvent(event);
    const QModelIndex index = indexAt(event->pos());
    if (event->button() != Qt::LeftButton || !index.isValid())
        return;
    if (payloadLinkIn(visualRect(index)).marginsAdded(padding(space::small, space::tiny)).contains(event->pos()))
        openPayload(index);
    else
        toggle(index);
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    if (currentIndex().isValid() && event->key() == Qt::Key_Space)
        toggle(currentIndex());
    else if (currentIndex().isValid() && isOneOf(event->key(), Qt::Key_Return, Qt::Key_Enter))
        openPayload(currentIndex());
    else
        QListView::keyPressEvent(event);
}

void TimelineView::toggle(const QModelIndex& index) {
    const std::int64_t position = model_->storyAt(index.row()).position;
    if (unfolded_.erase(position) == 0)
        unfolded_.insert(position);
    scheduleDelayedItemsLayout();
}

void TimelineView::openPayload(const QModelIndex& index) {
    if (const auto delivery = model_->storyAt(index.row()).delivery)
        emit payloadWanted({*delivery});
}

} // namespace paydesk::ui
