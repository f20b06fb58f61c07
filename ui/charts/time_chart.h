#pragma once

#include "core/model/instant.h"
#include "ui/theme/theme.h"

#include <QTimeZone>
#include <QWidget>

class QCustomPlot;

namespace paydesk::ui {

struct Span {
    Instant from;
    Instant to;

    Duration length() const { return to - from; }
    Instant middle() const { return from + (length() / 2); }
    bool operator==(const Span&) const = default;
};

enum class ChartUnit : std::uint8_t { Count, Seconds, PerSecond };
enum class ChartForm : std::uint8_t {
    Lines,
    Columns, ///< For levels that many points lack. Each series stands in front of the next.
    Bars,    ///< Counts, stacked. They alone cannot be zoomed or panned.
};

struct ChartSeries {
    QString title;
    QColor Colors::* color = &Colors::accent;
    float opacity = 1;
};

struct ChartSpec {
    QString name;
    QString title;
    ChartForm form{};
    ChartUnit unit{};
    std::vector<ChartSeries> series;
};

struct ChartPoint {
    Span span;
    std::vector<std::optional<double>> values; ///< One for each series.
};

double heightOf(const ChartPoint& point, ChartForm form);

struct ChartMark {
    Instant at;
    QString label;
    QString tip;
};

struct ChartData {
    std::vector<ChartPoint> points; ///< In order of time.
    std::vector<Span> gaps;         ///< Nothing was measured then, so no line crosses them.
    std::vector<ChartMark> marks;
};

/// Values over time, under a legend that reads out the point at the pointer, or else the latest level or the totals.
class TimeChart : public QWidget {
    Q_OBJECT
public:
    TimeChart(ChartSpec spec, const QTimeZone& zone);

    void present(ChartData data, Span span);
    void setSpan(Span span);
    void setPointer(std::optional<Instant> at);
    void setHighlight(std::optional<Span> span);

    const ChartData& content() const { return data_; }
    Span span() const { return span_; }
    QWidget* canvas() const;
    /// On the canvas.
    int xOf(Instant instant) const;

signals:
    /// The user zoomed or panned. The chart waits for `setSpan`.
    void spanWanted(paydesk::ui::Span span);
    void pointerMoved(std::optional<paydesk::Instant> at);
    void pointChosen(std::size_t point);

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void styleAxes();
    void draw();
    void drawLines();
    void drawColumns();
    void drawBars();
    void drawNotes();
    void placePointer();
    /// From the right. Returns where it starts.
    int paintLegend(QPainter& painter);
    std::optional<double> readingOf(std::size_t series) const;
    std::optional<std::size_t> pointAt(Instant instant) const;
    /// The highest point within a few pixels, so that a thin spike is easy to hit.
    std::optional<std::size_t> pointNear(int x) const;
    Instant instantAt(double x) const;
    void hover(QPoint where);
    void point(std::optional<Instant> at);
    void zoom(double factor, Instant around);

    struct Drag {
        int startX = 0;
        Span startSpan;
        bool hasMoved = false;
    };

    ChartSpec spec_;
    QTimeZone zone_;
    QCustomPlot* plot_;
    QWidget* crosshair_;
    ChartData data_;
    Span span_;
    std::optional<Instant> pointer_;
    std::optional<Span> highlight_;
    std::optional<Drag> drag_;
};

/// About 60 empty bars that end now. Each starts at a multiple of its width, as the database's intervals do.
ChartData emptyBars(Duration length, std::size_t series);
Duration barWidthFor(Duration length);
void addToBar(ChartData& bars, Instant at, std::size_t series, std::int64_t count);
Span spanOf(const ChartData& bars);

} // namespace paydesk::ui
