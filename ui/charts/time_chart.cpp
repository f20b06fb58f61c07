#include "ui/charts/time_chart.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <qcustomplot.h>

namespace paydesk::ui {
namespace {

constexpr int legendHeight = 28;
constexpr int axisWidth = 52;
constexpr double day = 86'400;

double keyOf(Instant instant) {
    return static_cast<double>(toMicros(instant)) / 1e6;
}

QString figureOf(double value, ChartUnit unit) {
    const auto rounded = [](double number) {
        const double scale = number < 1 ? 100 : number < 100 ? 10 : 1;
        return QLocale(QLocale::English).toString(std::round(number * scale) / scale, 'g', 12);
    };
    if (unit == ChartUnit::PerSecond)
        return Words::tr("%1/s").arg(rounded(value));
    if (unit == ChartUnit::Count || value == 0)
        return rounded(value);
    return value < 1         ? Words::tr("%1 ms").arg(rounded(value * 1000))
           : value < 120     ? Words::tr("%1 s").arg(rounded(value))
           : value < 7200    ? Words::tr("%1 min").arg(rounded(value / 60))
           : value < 2 * day ? Words::tr("%1 h").arg(rounded(value / 3600))
                             : Words::tr("%1 d").arg(rounded(value / day));
}

/// The first round length of time that is at least this long.
double roundSeconds(double least) {
    for (const double step :
         {1., 2., 5., 10., 15., 30., 60., 120., 300., 600., 900., 1800., 3600., 7200., 10'800., 21'600., 43'200.}) {
        if (step >= least)
            return step;
    }
    return std::ceil(least / day) * day;
}

class ValueTicker : public QCPAxisTicker {
public:
    explicit ValueTicker(ChartUnit unit) : unit_(unit) { setTickCount(2); }

protected:
    double getTickStep(const QCPRange& range) override {
        const double least = range.size() / 3.5;
        if (unit_ == ChartUnit::Seconds && least > 1)
            return roundSeconds(least);
        const double power = std::pow(10, std::floor(std::log10(least)));
        const double step = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
        return unit_ == ChartUnit::Count ? std::max(step, 1.0) : step;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return unit_ == ChartUnit::Count && tick >= 10'000 ? Words::tr("%1k").arg(tick / 1000) : figureOf(tick, unit_);
    }

private:
    ChartUnit unit_;
};

class ClockTicker : public QCPAxisTicker {
public:
    ClockTicker(const QTimeZone& zone, const QWidget& canvas) : zone_(zone), canvas_(canvas) {}

protected:
    double getTickStep(const QCPRange& range) override {
        constexpr double pixelsPerLabel = 76;
        setTickOrigin(-QDateTime::fromSecsSinceEpoch(std::llround(range.upper), zone_).offsetFromUtc());
        step_ = roundSeconds(range.size() * pixelsPerLabel / std::max(canvas_.width() - axisWidth, 100));
        return step_;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        const QDateTime time = QDateTime::fromSecsSinceEpoch(std::llround(tick), zone_);
        const bool isDate = step_ >= day || time.time() == QTime(0, 0);
        return QLocale::c().toString(time, isDate ? Words::tr("MMM d") : step_ < 60 ? "HH:mm:ss" : "HH:mm");
    }

private:
    QTimeZone zone_;
    const QWidget& canvas_;
    double step_ = 1;
};

QColor thinned(QColor color, float alpha) {
    color.setAlphaF(alpha);
    return color;
}

QColor inkOf(const ChartSeries& series) {
    // Opaque, so that neighbours which overlap by a pixel leave no stripe.
    const QColor ink = colors().*series.color;
    const QColor paper = colors().surface;
    return QColor::fromRgbF(std::lerp(paper.redF(), ink.redF(), series.opacity),
                            std::lerp(paper.greenF(), ink.greenF(), series.opacity),
                            std::lerp(paper.blueF(), ink.blueF(), series.opacity));
}

/// Across in seconds, and down as a share of the plot's height.
void pin(QCPItemPosition* position, Instant at, double down) {
    position->setTypeY(QCPItemPosition::ptAxisRectRatio);
    position->setCoords(keyOf(at), down);
}

void shade(QCustomPlot* plot, Span span, const QBrush& brush, const QPen& pen) {
    auto* band = new QCPItemRect(plot);
    band->setLayer("grid");
    band->setPen(pen);
    band->setBrush(brush);
    pin(band->topLeft, span.from, -0.1);
    pin(band->bottomRight, span.to, 1.1);
}

QCPItemText* write(QCustomPlot* plot, const QString& text, Instant at, double down, Qt::Alignment alignment) {
    auto* label = new QCPItemText(plot);
    label->setText(text);
    label->setFont(plot->xAxis->tickLabelFont());
    label->setColor(colors().muted);
    label->setPadding({space::tiny, 0, space::tiny, 0});
    label->setPositionAlignment(alignment);
    pin(label->position, at, down);
    return label;
}

} // namespace

TimeChart::TimeChart(ChartSpec spec, const QTimeZone& zone)
    : spec_(std::move(spec)), zone_(zone), plot_(new QCustomPlot), crosshair_(new QFrame(plot_)) {
    setObjectName(spec_.name);
    setAccessibleName(spec_.title);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(200, 104);
    makeColumn(this, {0, legendHeight, 0, 0})->addWidget(plot_);
    // A widget of its own, so that following the pointer redraws no plot.
    crosshair_->setObjectName("crosshair");
    crosshair_->setAttribute(Qt::WA_TransparentForMouseEvents);
    crosshair_->hide();
    plot_->setFocusPolicy(Qt::NoFocus);
    plot_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    plot_->installEventFilter(this);
    // Qt strokes a wide, jagged line many times faster piece by piece.
    plot_->setPlottingHint(QCP::phFastPolylines);
    plot_->axisRect()->setAutoMargins(QCP::msNone);
    plot_->axisRect()->setMargins({axisWidth, space::small, space::large, 22});
    plot_->xAxis->setTicker(QSharedPointer<ClockTicker>::create(zone_, *plot_));
    plot_->yAxis->setTicker(QSharedPointer<ValueTicker>::create(spec_.unit));
    draw();
}

QWidget* TimeChart::canvas() const {
    return plot_;
}

int TimeChart::xOf(Instant instant) const {
    return qRound(std::clamp(plot_->xAxis->coordToPixel(keyOf(instant)), -1e6, 1e6));
}

Instant TimeChart::instantAt(double x) const {
    return fromMicros(std::llround(plot_->xAxis->pixelToCoord(x) * 1e6));
}

void TimeChart::present(ChartData data, Span span) {
    data_ = std::move(data);
    setSpan(span);
}

void TimeChart::setSpan(Span span) {
    span_ = span;
    draw();
}

void TimeChart::setHighlight(std::optional<Span> span) {
    if (std::exchange(highlight_, span) != span)
        draw();
}

void TimeChart::setPointer(std::optional<Instant> at) {
    pointer_ = at;
    placePointer();
}

void TimeChart::placePointer() {
    const QRect area = plot_->axisRect()->rect();
    crosshair_->setVisible(pointer_ && *pointer_ >= span_.from && *pointer_ <= span_.to);
    if (pointer_)
        crosshair_->setGeometry(xOf(*pointer_), area.y(), 1, area.height());
    update(0, 0, width(), legendHeight);
}

void TimeChart::styleAxes() {
    QFont font = smallFont();
    font.setPixelSize(11);
    plot_->setBackground(QBrush(colors().surface));
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setTickLabelFont(font);
        axis->setTickLabelColor(colors().muted);
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabels(span_.length() > 0s);
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    plot_->xAxis->setBasePen(QPen(colors().outline));
    plot_->xAxis->setLayer("grid");
    plot_->xAxis->grid()->setVisible(false);
    plot_->yAxis->setBasePen(Qt::NoPen);
    plot_->yAxis->grid()->setPen(QPen(colors().line));
}

void TimeChart::draw() {
    styleAxes();
    plot_->clearPlottables();
    plot_->clearItems();
    // The least that the scale reaches, so that noise at rest does not look like a spike.
    double top = spec_.unit == ChartUnit::Count ? 4 : spec_.form == ChartForm::Columns ? 0.01 : 1;
    for (const ChartPoint& each : data_.points) {
        if (each.span.to >= span_.from && each.span.from <= span_.to)
            top = std::max(top, heightOf(each, spec_.form));
    }
    plot_->xAxis->setRange(keyOf(span_.from), keyOf(span_.to));
    plot_->yAxis->setRange(-top / 50, top * 1.12);
    if (spec_.form == ChartForm::Lines)
        drawLines();
    else if (spec_.form == ChartForm::Columns)
        drawColumns();
    else
        drawBars();
    drawNotes();
    plot_->replot(QCustomPlot::rpQueuedReplot);
    placePointer();
}

void TimeChart::drawLines() {
    // The first series is drawn last, on top.
    for (std::size_t series = spec_.series.size(); series-- > 0;) {
        QVector<QCPGraphData> line;
        QVector<QCPGraphData> lonely;
        for (const ChartPoint& each : data_.points)
            line.append({keyOf(each.span.middle()), each.values.at(series).value_or(qQNaN())});
        for (const Span& gap : data_.gaps)
            line.append({keyOf(gap.middle()), qQNaN()});
        std::ranges::sort(line, {}, &QCPGraphData::key);
        const auto isMissing = [&](qsizetype index) {
            return index < 0 || index >= line.size() || qIsNaN(line[index].value);
        };
        for (qsizetype index = 0; index < line.size(); ++index) {
            if (!isMissing(index) && isMissing(index - 1) && isMissing(index + 1))
                lonely.append(line[index]);
        }
        const QColor color = inkOf(spec_.series[series]);
        QCPGraph* graph = plot_->addGraph();
        // Thinning the points could drop the one that breaks the line at a gap.
        graph->setAdaptiveSampling(false);
        graph->data()->set(line, true);
        graph->setPen(QPen(color, 1.5, Qt::SolidLine, Qt::RoundCap));
        if (spec_.series.size() == 1)
            graph->setBrush(thinned(color, 0.16F));
        QCPGraph* dots = plot_->addGraph();
        dots->data()->set(lonely, true);
        dots->setLineStyle(QCPGraph::lsNone);
        dots->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, color, 3));
    }
}

void TimeChart::drawColumns() {
    for (std::size_t series = spec_.series.size(); series-- > 0;) {
        auto* columns = new QCPBars(plot_->xAxis, plot_->yAxis);
        // The outline keeps a column that is thinner than a pixel in view.
        columns->setPen(QPen(inkOf(spec_.series[series])));
        columns->setBrush(inkOf(spec_.series[series]));
        columns->setAntialiased(false);
        double widest = 0;
        for (const ChartPoint& each : data_.points) {
            widest = std::max(widest, keyOf(each.span.to) - keyOf(each.span.from));
            if (const auto value = each.values.at(series))
                columns->addData(keyOf(each.span.middle()), *value);
        }
        columns->setWidth(0.75 * widest);
    }
}

void TimeChart::drawBars() {
    QCPBars* below = nullptr;
    for (std::size_t series = 0; series < spec_.series.size(); ++series) {
        auto* bars = new QCPBars(plot_->xAxis, plot_->yAxis);
        bars->setPen(Qt::NoPen);
        bars->setBrush(inkOf(spec_.series[series]));
        bars->setAntialiased(false);
        bars->setStackingGap(0);
        for (const ChartPoint& each : data_.points) {
            bars->setWidth(0.75 * (keyOf(each.span.to) - keyOf(each.span.from)));
            if (each.values.at(series) > 0)
                bars->addData(keyOf(each.span.middle()), *each.values[series]);
        }
        if (below != nullptr)
            bars->moveAbove(below);
        below = bars;
    }
}

void TimeChart::drawNotes() {
    const QString nothing = tr("Nothing was running");
    for (const Span& gap : data_.gaps) {
        const Span seen{std::max(gap.from, span_.from), std::min(gap.to, span_.to)};
        if (seen.length() <= 0s)
            continue;
        shade(plot_, seen, thinned(colors().muted, 0.09F), Qt::NoPen);
        if (xOf(seen.to) - xOf(seen.from) > fontMetrics().horizontalAdvance(nothing))
            write(plot_, nothing, seen.middle(), 0.5, Qt::AlignCenter);
    }
    if (highlight_)
        shade(plot_, *highlight_, thinned(colors().accent, 0.2F), QPen(colors().accent));
    int row = 0;
    for (const ChartMark& mark : data_.marks) {
        auto* line = new QCPItemLine(plot_);
        line->setPen(QPen(colors().muted, 1, Qt::DashLine));
        line->setAntialiased(false);
        pin(line->start, mark.at, 0);
        pin(line->end, mark.at, 1);
        // To the left, since the newest mark stands at the right edge.
        if (!mark.label.isEmpty())
            write(plot_, mark.label, mark.at, 0.2 * (row++ % 3), Qt::AlignTop | Qt::AlignRight)
                ->setBrush(thinned(colors().surface, 0.85F));
    }
}

std::optional<double> TimeChart::readingOf(std::size_t series) const {
    if (pointer_) {
        const auto found = pointAt(*pointer_);
        return found ? data_.points[*found].values.at(series) : std::nullopt;
    }
    if (spec_.form == ChartForm::Bars && !data_.points.empty())
        return std::accumulate(data_.points.begin(), data_.points.end(), 0.0, [&](double sum, const ChartPoint& each) {
            return sum + each.values.at(series).value_or(0);
        });
    const bool endsInGap =
        !data_.gaps.empty() && !data_.points.empty() && data_.gaps.back().to > data_.points.back().span.to;
    return data_.points.empty() || endsInGap ? std::nullopt : data_.points.back().values.at(series);
}

void TimeChart::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    QRect room(space::large, space::tiny, paintLegend(painter) - space::large, legendHeight - space::tiny);
    if (pointer_) {
        QRect used;
        painter.setPen(colors().muted);
        painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight, shortTime(*pointer_, zone_), &used);
        room.setRight(used.left() - space::small);
    }
    painter.setFont(smallFont(QFont::DemiBold));
    painter.setPen(hasFocus() ? colors().accent : colors().text);
    painter.drawText(room, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(spec_.title, Qt::ElideRight, room.width()));
}

int TimeChart::paintLegend(QPainter& painter) {
    painter.setFont(smallFont());
    painter.setRenderHint(QPainter::Antialiasing);
    int right = width() - space::large;
    for (std::size_t series = spec_.series.size(); series-- > 0;) {
        const auto reading = readingOf(series);
        if (spec_.series.size() > 3 && reading.value_or(0) == 0)
            continue;
        const QString text =
            QString("%1 %2").arg(spec_.series[series].title, reading ? figureOf(*reading, spec_.unit) : "–").trimmed();
        const int start = right - painter.fontMetrics().horizontalAdvance(text);
        if (start < space::huge)
            break;
        painter.setPen(colors().text);
        painter.drawText(QRect(start, space::tiny, width(), legendHeight - space::tiny), Qt::AlignVCenter, text);
        painter.setPen(Qt::NoPen);
        painter.setBrush(inkOf(spec_.series[series]));
        painter.drawEllipse(QPointF(start - 7, (legendHeight + space::tiny) / 2.0), 3.5, 3.5);
        right = start - 20;
    }
    return right;
}

void TimeChart::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange)
        draw();
}

} // namespace paydesk::ui
