#include "ui/health/conflicts_page.h"

#include "core/recording/conflicts.h"
#include "core/recording/lists.h"
#include "ui/charts/range_choice.h"
#include "ui/health/concerns.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

enum Series : std::uint8_t { Resolved, Exhausted, SeriesCount };

ChartData readBars(Connection& database, Duration range) {
    ChartData bars = emptyBars(range, SeriesCount);
    for (const ConflictCount& count : readConflictCounts(database, spanOf(bars).from, barWidthFor(range))) {
        addToBar(bars, count.at, Resolved, count.resolved);
        addToBar(bars, count.at, Exhausted, count.exhausted);
    }
    return bars;
}

} // namespace

ConflictsPage::ConflictsPage(Workspace& workspace)
    : ListPage(workspace, {&conflictListing(), "at", tr("No conflicts"),
                           tr("When two writers change one record at once, both are listed here.")}),
      state_(new Pill), summary_(makeParagraph()),
      range_(workspace.target().origin == Origin::Demo ? makeRangeChoice("demo-conflicts", 15min)
                                                       : makeRangeChoice("conflicts", 24h)),
      chart_(new TimeChart({"conflictChart",
                            tr("Conflicts over time"),
                            ChartForm::Bars,
                            ChartUnit::Count,
                            {{tr("Resolved"), &Colors::disabled}, {tr("Exhausted"), &Colors::bad}}},
                           workspace.zone())),
      story_(new Banner("conflictStory")) {
    state_->setObjectName("conflictState");
    chart_->setFixedHeight(120);
    auto* head = makeRow({state_, summary_, range_}, {space::large, space::small, space::medium, 0}, space::medium);
    head->setStretch(1, 1);
    auto* column = qobject_cast<QVBoxLayout*>(layout());
    column->insertLayout(0, head);
    column->insertWidget(1, chart_);
    column->insertWidget(2, makeRule());
    list().layout()->addWidget(story_);

    connect(range_, &QComboBox::currentIndexChanged, this, &ConflictsPage::load);
    connect(&list().model(), &ListModel::stateChanged, this, &ConflictsPage::explain);
    connect(chart_, &TimeChart::pointChosen, this, [this](std::size_t point) {
        const Span span = chart_->content().points.at(point).span;
        narrow({.query = {.since = span.from, .until = span.to}});
    });
    load();
}

void ConflictsPage::refresh() {
    ListPage::refresh();
    if (poll_.isDue())
        load();
}

void ConflictsPage::present(const Subject& subject) {
    ListPage::present(subject);
    explain();
}

void ConflictsPage::load() {
    poll_.read(
        workspace().listLane(), [range = rangeOf(*range_)](Connection& database) { return readBars(database, range); },
        [this](const ChartData& bars) { showRate(bars); },
        [this](const Failure& failure) {
            state_->present(tr("Unknown"), Tone::Warning);
            summary_->setText(tr("The rate could not be read. %1").arg(failure.text));
        });
}

void ConflictsPage::showRate(const ChartData& bars) {
    chart_->present(bars, spanOf(bars));
    std::int64_t exhausted = 0;
    for (const ChartPoint& bar : bars.points)
        exhausted += std::llround(bar.values.at(Exhausted).value_or(0));
    if (exhausted > 0) {
        state_->present(tr("%1 exhausted").arg(textOf(exhausted)), Tone::Bad);
        summary_->setText(
            tr("A writer lost every retry and put its delivery off. Look for what keeps writing that record."));
    } else {
        state_->present(tr("Normal"), Tone::Good);
        summary_->setText(
            tr("No writer ran out of retries. One that loses reads the record again, and nothing is overwritten."));
    }
}

void ConflictsPage::explain() {
    const ListRow* row = list().currentRow();
    if (row == nullptr) {
        story_->hide();
        return;
    }
    const auto text = [&](std::string_view column, const QString& unknown = {}) {
        const QString found = list().textAt(*row, column);
        return found.isEmpty() ? unknown : found;
    };
    const bool isExhausted = text("outcome") == toQt(nameOf(ConflictOutcome::Exhausted));
    story_->present(isExhausted ? Tone::Bad : Tone::Neutral,
                    tr("“%1” saw version %2, but “%3” had written version %4 in the meantime. %5")
                        .arg(text("loser"), text("expected_version"), text("winner", tr("another writer")),
                             text("found_version", "?"),
                             isExhausted ? tr("The loser ran out of retries, and its delivery was put off until later.")
                                         : tr("The loser read the record again and decided again.")));
}

} // namespace paydesk::ui
