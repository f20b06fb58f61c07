#include "core/base/clock.h"
#include "ui/charts/time_chart.h"

namespace paydesk::ui {
namespace {

constexpr int barCount = 60;

} // namespace

Duration barWidthFor(Duration length) {
    return length / barCount;
}

ChartData emptyBars(Duration length, std::size_t series) {
    const Duration width = barWidthFor(length);
    const Instant now = systemNow();
    const Instant last = now - (now.time_since_epoch() % width);
    ChartData bars;
    for (Instant from = last - length + width; from <= last; from += width)
        bars.points.push_back({{from, from + width}, std::vector<std::optional<double>>(series, 0.0)});
    return bars;
}

void addToBar(ChartData& bars, Instant at, std::size_t series, std::int64_t count) {
    const auto bar = std::ranges::find(bars.points, at, [](const ChartPoint& point) { return point.span.from; });
    if (bar != bars.points.end())
        *bar->values.at(series) += static_cast<double>(count);
}

Span spanOf(const ChartData& bars) {
    return {bars.points.front().span.from, bars.points.back().span.to};
}

} // namespace paydesk::ui
