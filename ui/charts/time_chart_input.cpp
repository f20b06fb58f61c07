#include "ui/charts/time_chart.h"
#include "ui/widgets/words.h"

#include <QMouseEvent>
#include <QTimer>

namespace paydesk::ui {
namespace {

constexpr int reachPixels = 5;

} // namespace

double heightOf(const ChartPoint& point, ChartForm form) {
    double height = 0;
    for (const auto& value : point.values)
        height = form == ChartForm::Bars ? height + value.value_or(0) : std::max(height, value.value_or(0));
    return height;
}

std::optional<std::size_t> TimeChart::pointAt(Instant instant) const {
    const auto found =
        std::ranges::partition_point(data_.points, [&](const ChartPoint& each) { return each.span.to <= instant; });
    if (found == data_.points.end() || found->span.from > instant)
        return std::nullopt;
    return static_cast<std::size_t>(found - data_.points.begin());
}

std::optional<std::size_t> TimeChart::pointNear(int x) const {
    auto best = pointAt(instantAt(x));
    if (spec_.form == ChartForm::Bars)
        return best;
    for (std::size_t index = 0; index < data_.points.size(); ++index) {
        const ChartPoint& each = data_.points[index];
        if (std::abs(xOf(each.span.middle()) - x) <= reachPixels &&
            (!best || heightOf(each, spec_.form) > heightOf(data_.points[*best], spec_.form)))
            best = index;
    }
    return best;
}

void TimeChart::point(std::optional<Instant> at) {
    setPointer(at);
    emit pointerMoved(at);
}

void TimeChart::hover(QPoint where) {
    const auto found = pointNear(where.x());
    point(found ? data_.points[*found].span.middle() : instantAt(where.x()));
    canvas()->setCursor(found ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QStringList tips;
    for (const ChartMark& mark : data_.marks) {
        if (std::abs(xOf(mark.at) - where.x()) <= reachPixels)
            tips << mark.tip;
    }
    canvas()->setToolTip(plainTip(tips.join('\n')));
}

void TimeChart::zoom(double factor, Instant around) {
    const auto scaled = [&](Instant edge) { return around + std::chrono::round<Duration>((edge - around) * factor); };
    emit spanWanted({scaled(span_.from), scaled(span_.to)});
}

bool TimeChart::eventFilter(QObject* /*watched*/, QEvent* event) {
    const bool canMove = spec_.form != ChartForm::Bars;
    if (event->type() == QEvent::Leave)
        point(std::nullopt);
    // Whether a gap has room for its label depends on the width.
    if (event->type() == QEvent::Resize)
        QTimer::singleShot(0, this, &TimeChart::draw);
    if (const auto* wheel = dynamic_cast<QWheelEvent*>(event); wheel != nullptr && canMove) {
        zoom(std::pow(0.8, wheel->angleDelta().y() / 120.0), instantAt(wheel->position().x()));
        return true;
    }
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (mouse == nullptr)
        return false;
    const int x = mouse->pos().x();
    if (event->type() == QEvent::MouseButtonPress && mouse->button() == Qt::LeftButton) {
        drag_ = Drag{x, span_};
    } else if (event->type() == QEvent::MouseButtonRelease && drag_) {
        const bool wasClick = !std::exchange(drag_, std::nullopt)->hasMoved;
        if (const auto found = pointNear(x); found && wasClick)
            emit pointChosen(*found);
    } else if (drag_ && canMove && (drag_->hasMoved || std::abs(x - drag_->startX) > reachPixels)) {
        drag_->hasMoved = true;
        const Duration shift = instantAt(drag_->startX) - instantAt(x);
        emit spanWanted({drag_->startSpan.from + shift, drag_->startSpan.to + shift});
    } else {
        hover(mouse->pos());
    }
    return true;
}

void TimeChart::focusOutEvent(QFocusEvent* event) {
    if (!underMouse())
        point(std::nullopt);
    QWidget::focusOutEvent(event);
}

void TimeChart::keyPressEvent(QKeyEvent* event) {
    const std::size_t count = data_.points.size();
    const std::size_t current = pointAt(pointer_.value_or(Instant{})).value_or(count);
    const int direction = event->key() == Qt::Key_Left ? -1 : event->key() == Qt::Key_Right ? 1 : 0;
    if (direction != 0 && event->modifiers().testFlag(Qt::ShiftModifier)) {
        const Duration shift = span_.length() * direction / 4;
        emit spanWanted({span_.from + shift, span_.to + shift});
    } else if (direction != 0 && count > 0) {
        const std::size_t next = direction > 0 ? current + 1 : std::max<std::size_t>(current, 1) - 1;
        point(data_.points[std::min(next, count - 1)].span.middle());
    } else if (isOneOf(event->key(), Qt::Key_Plus, Qt::Key_Equal, Qt::Key_Minus)) {
        zoom(event->key() == Qt::Key_Minus ? 2 : 0.5, pointer_.value_or(span_.to));
    } else if (isOneOf(event->key(), Qt::Key_Return, Qt::Key_Enter) && current < count) {
        emit pointChosen(current);
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace paydesk::ui
