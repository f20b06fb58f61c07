#include "ui/outbox/lag_charts.h"

#include "core/base/clock.h"
#include "core/listing/text_output.h"
#include "ui/charts/range_choice.h"
#include "ui/widgets/save_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QBuffer>
#include <QGridLayout>
#include <QPainter>
#include <QSaveFile>

namespace paydesk::ui {
namespace {

constexpr Duration narrowest = 20s;
constexpr Duration widest = 30 * 24h;

std::optional<double> secondsOf(std::optional<Duration> duration) {
    return duration ? std::optional(std::chrono::duration<double>(*duration).count()) : std::nullopt;
}

std::array<TimeChart*, 4> makeCharts(const QTimeZone& zone) {
    using enum ChartForm;
    using enum ChartUnit;
    const std::vector<ChartSeries> percentiles{
        {Words::tr("p50")}, {Words::tr("p95"), &Colors::accent, 0.6F}, {Words::tr("p99"), &Colors::accent, 0.35F}};
    const std::vector<ChartSeries> directions{{Words::tr("In")}, {Words::tr("Out"), &Colors::good}};
    return {
        new TimeChart({"oldestChart", Words::tr("Age of the oldest waiting message"), Lines, Seconds, {{}}}, zone),
        new TimeChart({"backlogChart", Words::tr("Backlog"), Lines, Count, {{}}}, zone),
        new TimeChart({"delayChart", Words::tr("Delay"), Columns, Seconds, percentiles}, zone),
        new TimeChart({"rateChart", Words::tr("Rate"), Lines, PerSecond, directions}, zone),
    };
}

/// In the order of `makeCharts`.
std::array<std::vector<std::optional<double>>, 4> valuesOf(const LagPoint& point) {
    return {{{secondsOf(point.oldest)},
             {static_cast<double>(point.backlog)},
             {secondsOf(point.p50), secondsOf(point.p95), secondsOf(point.p99)},
             {point.addedPerSecond, point.deliveredPerSecond}}};
}

std::vector<Span> gapsIn(const std::vector<LagPoint>& points, Span span) {
    // The newest sample is always a little behind the clock.
    const Duration slack = std::max<Duration>(15s, span.length() / 100);
    if (points.empty())
        return {span};
    std::vector<Span> gaps;
    if (points.front().from - span.from > slack)
        gaps.push_back({span.from, points.front().from});
    for (std::size_t index = 1; index < points.size(); ++index) {
        if (points[index].followsGap)
            gaps.push_back({points[index - 1].to, points[index].from});
    }
    if (span.to - points.back().to > slack)
        gaps.push_back({points.back().to, span.to});
    return gaps;
}

} // namespace

LagCharts::LagCharts(Workspace& workspace, QWidget* control)
    : workspace_(workspace), range_(workspace.target().origin == Origin::Demo ? makeRangeChoice("demo-outbox", 2min)
                                                                              : makeRangeChoice("outbox", 15min)),
      live_(makeButton("live", tr("Back to live"), ButtonLook::Primary)),
      hint_(makeParagraph(tr("Click a spike for its messages. Scroll to zoom, drag to pan."), TextLook::Caption)),
      news_(new Banner("chartNews")), trouble_(new Banner("chartBanner")), grid_(new QWidget),
      charts_(makeCharts(workspace.zone())) {
    layOut(control);
    connect(range_, &QComboBox::currentIndexChanged, this, &LagCharts::goLive);
    connect(live_, &QPushButton::clicked, this, &LagCharts::goLive);
    for (TimeChart* chart : charts_) {
        connect(chart, &TimeChart::spanWanted, this, &LagCharts::moveTo);
        connect(chart, &TimeChart::pointChosen, this,
                [this](std::size_t point) { emit pointChosen(history_.points.at(point)); });
        for (TimeChart* other : charts_) {
            if (other != chart)
                connect(chart, &TimeChart::pointerMoved, other, &TimeChart::setPointer);
        }
    }
}

void LagCharts::layOut(QWidget* control) {
    QPushButton* png = makeButton("exportPng", tr("PNG…"));
    QPushButton* csv = makeButton("exportCsv", tr("CSV…"));
    png->setToolTip(tr("Save the charts as a picture"));
    csv->setToolTip(tr("Save the charts' figures"));
    connect(png, &QPushButton::clicked, this, [this] { askWhereToExport("png", asPng()); });
    connect(csv, &QPushButton::clicked, this, [this] { askWhereToExport("csv", asCsv()); });

    auto* tools =
        makeRow({control, hint_, nullptr, live_, range_, png, csv}, {space::medium, space::small, space::medium, 0});
    tools->setStretch(1, 100);

    auto* grid = new QGridLayout(grid_);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    int place = 0;
    for (TimeChart* chart : charts_) {
        grid->addWidget(chart, place / 2, place % 2);
        ++place;
    }
    auto* column = makeColumn(this, {}, space::tiny);
    column->addLayout(tools);
    column->addWidget(trouble_);
    column->addWidget(news_);
    column->addWidget(grid_, 1);
    live_->hide();
}

void LagCharts::showConsumer(const std::string& consumer) {
    if (std::exchange(consumer_, consumer) == consumer)
        return;
    history_ = {.span = history_.span};
    for (TimeChart* chart : charts_)
        chart->present({}, history_.span);
    load();
}

void LagCharts::refresh() {
    const bool isSettled = held_ && history_.span == *held_ && held_->to < systemNow() - 1min;
    if (!consumer_.empty() && !isSettled && poll_.isDue())
        load();
}

void LagCharts::setHighlight(std::optional<Span> span) {
    for (TimeChart* chart : charts_)
        chart->setHighlight(span);
}

void LagCharts::moveTo(Span span) {
    const Duration length = std::clamp(span.length(), narrowest, widest);
    const Instant end = std::min(length == span.length() ? span.to : charts_.front()->span().to, systemNow());
    held_ = Span{end - length, end};
    hint_->hide();
    live_->show();
    for (TimeChart* chart : charts_)
        chart->setSpan(*held_);
    load();
}

void LagCharts::goLive() {
    held_.reset();
    live_->hide();
    hint_->show();
    load();
}

void LagCharts::load() {
    const auto read = [consumer = consumer_, held = held_, range = rangeOf(*range_)](Connection& database) {
        const Instant now = database.now();
        const Span span = held.value_or(Span{now - range, now});
        return History{span, readLag(database, consumer, span.from, span.to),
                       readActionMarks(database, consumer, span.from, span.to)};
    };
    poll_.read(
        workspace_.listLane(), read,
        [this](History history) {
            history_ = std::move(history);
            trouble_->hide();
            showHistory();
        },
        [this](const Failure& failure) {
            if (failure.trouble != Trouble::Unavailable)
                trouble_->present(Tone::Bad, tr("These charts may be out of date. %1").arg(failure.text),
                                  {tr("Try again"), [this] { load(); }});
        });
}

void LagCharts::showHistory() {
    const auto gaps = gapsIn(history_.points, history_.span);
    for (std::size_t index = 0; index < charts_.size(); ++index) {
        ChartData content{.gaps = gaps};
        for (const LagPoint& point : history_.points)
            content.points.push_back({{point.from, point.to}, std::move(valuesOf(point).at(index))});
        for (const ActionMark& mark : history_.marks)
            content.marks.push_back({mark.at, index == 0 ? titleOf(mark.action) : QString(),
                                     tr("%1 by %2 at %3: %4")
                                         .arg(titleOf(mark.action), toQt(mark.actor),
                                              shortTime(mark.at, workspace_.zone()), toQt(mark.reason))});
        charts_.at(index)->present(std::move(content), history_.span);
    }
}

void LagCharts::askWhereToExport(const QString& suffix, QByteArray content) {
    askWhereToSave(this, tr("Export the charts"), "lag-" + toQt(consumer_), suffix,
                   [this, content = std::move(content)](const QString& path) {
                       QSaveFile file(path);
                       if (file.open(QIODevice::WriteOnly) && file.write(content) == content.size() && file.commit())
                           news_->presentOnce(Tone::Good, tr("Saved to %1").arg(path));
                       else
                           news_->presentOnce(Tone::Bad, tr("%1 was not written. %2").arg(path, file.errorString()));
                   });
}

QByteArray LagCharts::asPng() const {
    constexpr int captionHeight = 36;
    const QSize size = grid_->size() + QSize(0, captionHeight);
    QPixmap picture(size * devicePixelRatioF());
    picture.setDevicePixelRatio(devicePixelRatioF());
    picture.fill(colors().surface);
    QPainter painter(&picture);
    painter.setFont(font());
    painter.setPen(colors().text);
    const QTimeZone& zone = workspace_.zone();
    painter.drawText(QRect(space::large, 0, size.width(), captionHeight), Qt::AlignVCenter,
                     tr("Messages to %1, %2 to %3 (%4)")
                         .arg(toQt(consumer_), toQt(formatTime(history_.span.from, zone)),
                              toQt(formatTime(history_.span.to, zone)), QString::fromUtf8(zone.id())));
    painter.drawPixmap(0, captionHeight, grid_->grab());
    painter.end();
    QBuffer bytes;
    picture.save(&bytes, "PNG");
    return bytes.data();
}

QByteArray LagCharts::asCsv() const {
    using enum FieldType;
    // The figures follow in the order of `valuesOf`.
    static const std::array<Column, 11> columns{{{"consumer", {}, Text},
                                                 {"from", {}, Time},
                                                 {"to", {}, Time},
                                                 {"follows_gap", {}, Flag},
                                                 {"oldest_seconds", {}, Text},
                                                 {"backlog", {}, Text},
                                                 {"p50_seconds", {}, Text},
                                                 {"p95_seconds", {}, Text},
                                                 {"p99_seconds", {}, Text},
                                                 {"in_per_second", {}, Text},
                                                 {"out_per_second", {}, Text}}};
    std::string text = csvHeader(columns);
    for (const LagPoint& point : history_.points) {
        std::vector<FieldValue> cells{consumer_, point.from, point.to, point.followsGap};
        for (const auto& chart : valuesOf(point)) {
            for (const auto& value : chart)
                cells.push_back(value ? FieldValue{QString::number(*value, 'g', 12).toStdString()} : FieldValue{});
        }
        text += csvLine(columns, cells);
    }
    return QByteArray::fromStdString(text);
}

} // namespace paydesk::ui
