#include "ui/health/overview_page.h"

#include "core/base/clock.h"
#include "core/recovery/run.h"
#include "ui/charts/range_choice.h"
#include "ui/health/concerns.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

constexpr std::array providers{Provider::Stripe, Provider::Apple, Provider::Google};

/// From the bottom of a bar to its top, where trouble is easiest to see.
constexpr std::array verdictColors{
    std::pair{Verdict::Applied, &Colors::good},       std::pair{Verdict::Informational, &Colors::accent},
    std::pair{Verdict::Unchanged, &Colors::disabled}, std::pair{Verdict::Stale, &Colors::muted},
    std::pair{Verdict::Duplicate, &Colors::outline},  std::pair{Verdict::Waiting, &Colors::info},
    std::pair{Verdict::Failed, &Colors::warning},     std::pair{Verdict::Rejected, &Colors::bad},
};

struct History {
    std::map<Provider, ChartData> bars;
    std::map<Provider, bool> hasTraffic;
    SettlingTime settling;
    Recovered recovered;
};

History readHistory(Connection& database, Duration range) {
    History history{.settling = readSettlingTime(database), .recovered = readRecovered(database)};
    const ChartData empty = emptyBars(range, verdictColors.size());
    for (const Provider provider : providers)
        history.bars[provider] = empty;
    for (const TrafficCount& counted : readTraffic(database, spanOf(empty).from, barWidthFor(range))) {
        const auto* series =
            std::ranges::find(verdictColors, counted.verdict, [](const auto& pair) { return pair.first; });
        addToBar(history.bars[counted.provider], counted.at, static_cast<std::size_t>(series - verdictColors.begin()),
                 counted.count);
        history.hasTraffic[counted.provider] = true;
    }
    return history;
}

Finding reportOf(const Recovered& recovered) {
    const std::int64_t all = recovered.byResync + recovered.byBackfill;
    return {all > 0 ? Tone::Good : Tone::Neutral,
            OverviewPage::tr("%L1 recovered").arg(all),
            OverviewPage::tr("Reconciler"),
            all > 0 ? OverviewPage::tr("%L1 by resync, %L2 by backfill, in 24 h")
                          .arg(recovered.byResync)
                          .arg(recovered.byBackfill)
                    : OverviewPage::tr("In the last 24 h"),
            {"runs"}};
}

QWidget* makeSection(const QString& title, QWidget* tool) {
    auto* head = new QWidget;
    head->setFixedHeight(44);
    head->setLayout(makeRow({makeLabel(title, TextLook::Heading), nullptr, tool}, padding(space::large, 0)));
    auto* section = new QWidget;
    section->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* column = makeColumn(section);
    column->addWidget(head);
    column->addWidget(makeRule());
    return section;
}

} // namespace

OverviewPage::OverviewPage(Workspace& workspace)
    : workspace_(workspace), trouble_(new Banner("overviewBanner")),
      oldest_(new Figure("oldestFigure", tr("Oldest waiting message"))),
      webhooks_(new Figure("webhooksFigure", tr("Webhooks in the last hour"))),
      settling_(new Figure("settlingFigure", tr("Median time to a final status"))),
      overdue_(new Figure("overdueFigure", tr("Payments open too long"))),
      concerns_(new FindingList("concerns", tr("Needs attention"), FindingList::Layout::Links)),
      recovered_(new FindingList("recovered", tr("Recovered by the reconciler"), FindingList::Layout::OneLine)),
      allWell_(new Placeholder("allWell")),
      range_(workspace.target().origin == Origin::Demo ? makeRangeChoice("demo-overview", 7 * 24h)
                                                       : makeRangeChoice("overview", 24h)),
      noWebhooks_(new Placeholder("noWebhooks")) {
    for (const Provider provider : providers)
        panels_[provider] = makePanel(provider);
    layOut();
    setFocusProxy(concerns_);

    connect(concerns_, &FindingList::followed, this, &Page::pageWanted);
    connect(recovered_, &FindingList::followed, this, &Page::pageWanted);
    connect(range_, &QComboBox::currentIndexChanged, this, &OverviewPage::load);
    connect(&workspace, &Workspace::healthChanged, this, [this] {
        if (isVisible())
            showHealth();
    });
    connect(oldest_, &Figure::clicked, this, [this] {
        const auto& consumers = workspace_.health().consumers;
        const auto slowest = std::ranges::max_element(consumers, {}, &ConsumerHealth::oldest);
        emit pageWanted({.page = "outbox", .part = slowest == consumers.end() ? "" : slowest->name});
    });
    connect(webhooks_, &Figure::clicked, this,
            [this] { emit pageWanted({"deliveries", {.since = systemNow() - 1h}}); });
    connect(settling_, &Figure::clicked, this, [this] { emit pageWanted({"payments", {.since = systemNow() - 24h}}); });
    connect(overdue_, &Figure::clicked, this, [this] {
        if (const auto& overdue = workspace_.health().overdue; !overdue.empty())
            emit pageWanted({"payments", std::ranges::max(overdue, {}, &Overdue::count).query});
    });
    noWebhooks_->presentLoading();
    refresh();
}

OverviewPage::ProviderPanel OverviewPage::makePanel(Provider provider) {
    ChartSpec spec{toQt(nameOf(provider)) + "Chart", {}, ChartForm::Bars, ChartUnit::Count};
    for (const auto& [verdict, color] : verdictColors)
        spec.series.push_back({titleOf(verdict), color});
    const ProviderPanel panel{
        new QWidget, new FindingList(toQt(nameOf(provider)) + "State", titleOf(provider), FindingList::Layout::OneLine),
        new TimeChart(spec, workspace_.zone())};
    panel.state->setFixedHeight(34);
    panel.state->setSelectionMode(QAbstractItemView::NoSelection);
    panel.chart->setAccessibleName(tr("Webhooks from %1").arg(titleOf(provider)));
    auto* column = makeColumn(panel.frame, {0, 0, 0, space::tiny});
    column->addWidget(panel.state);
    column->addWidget(panel.chart, 1);
    panel.frame->hide();
    connect(panel.state, &FindingList::followed, this, &Page::pageWanted);
    connect(panel.chart, &TimeChart::pointChosen, this, [this, provider, chart = panel.chart](std::size_t point) {
        const Span span = chart->content().points.at(point).span;
        emit pageWanted({"deliveries", {.provider = provider, .since = span.from, .until = span.to}});
    });
    return panel;
}

void OverviewPage::layOut() {
    QWidget* attention = makeSection(tr("Needs attention"), nullptr);
    attention->layout()->addWidget(concerns_);
    attention->layout()->addWidget(makeRule());
    attention->layout()->addWidget(recovered_);
    recovered_->setFixedHeight(34);
    recovered_->setSelectionMode(QAbstractItemView::NoSelection);
    makeColumn(concerns_->viewport())->addWidget(allWell_);
    QWidget* traffic = makeSection(tr("Webhooks by verdict"), range_);
    auto* charts = makeColumn(nullptr);
    for (const auto& [provider, panel] : panels_)
        charts->addWidget(panel.frame, 1);
    charts->addWidget(noWebhooks_, 1);
    qobject_cast<QVBoxLayout*>(traffic->layout())->addLayout(charts, 1);

    QWidget* divider = makeRule();
    divider->setMaximumHeight(QWIDGETSIZE_MAX);
    divider->setFixedWidth(1);
    auto* halves = makeRow({attention, divider, traffic}, {}, 0);
    halves->setStretch(0, 4);
    halves->setStretch(2, 5);
    auto* column = makeColumn(this);
    column->addWidget(trouble_);
    column->addLayout(
        makeRow({oldest_, webhooks_, settling_, overdue_}, padding(space::large, space::medium), space::medium));
    column->addWidget(makeRule());
    column->addLayout(halves, 1);
}

void OverviewPage::refresh() {
    showHealth();
    if (poll_.isDueAfter(workspace_.pulse().lastDeliveryAt))
        load();
}

void OverviewPage::load() {
    poll_.read(
        workspace_.listLane(),
        [range = rangeOf(*range_)](Connection& database) { return readHistory(database, range); },
        [this](const History& history) {
            failure_.reset();
            recovered_->present({reportOf(history.recovered)});
            hasTraffic_ = history.hasTraffic;
            for (const auto& [provider, bars] : history.bars)
                panels_.at(provider).chart->present(bars, spanOf(bars));
            const SettlingTime& settling = history.settling;
            if (settling.payments == 0)
                settling_->present("–", tr("No payment ended in the last day"));
            else
                settling_->present(settling.p50 < 1s ? tr("Under 1 s") : textOf(settling.p50),
                                   tr("p95 %1 · p99 %2 · %3 in the last day")
                                       .arg(textOf(settling.p95), textOf(settling.p99), textOf(settling.payments)));
            showPanels();
            showTrouble();
        },
        [this](const Failure& failure) {
            failure_ = failure;
            showTrouble();
        });
}

void OverviewPage::showHealth() {
    showTrouble();
    if (!workspace_.isHealthKnown()) {
        allWell_->presentLoading();
        return;
    }
    concerns_->present(concernsOf(workspace_.health(), workspace_.pulse()));
    allWell_->setVisible(concerns_->count() == 0);
    if (workspace_.healthFailure()) {
        allWell_->present("exclamation-triangle", tr("This is not known just now"), tr("Paydesk keeps trying."));
        return;
    }
    allWell_->present("check-circle", tr("Nothing needs attention"),
                      tr("No message is late, no delivery has failed and no lease is stale."));
    showFigures();
    showPanels();
}

void OverviewPage::showFigures() {
    const Health& health = workspace_.health();
    const auto slowest = std::ranges::max_element(health.consumers, {}, &ConsumerHealth::oldest);
    if (slowest == health.consumers.end())
        oldest_->present("–", tr("No consumer is set up"));
    else if (slowest->backlog == 0)
        oldest_->present(tr("None"), tr("Every consumer is up to date"));
    else
        oldest_->present(textOf(slowest->oldest),
                         tr("For %1 · %2 waiting in all").arg(toQt(slowest->name), textOf(health.status.outboxPending)),
                         needsAttention(*slowest) ? findingOf(*slowest).tone : Tone::Neutral);

    std::int64_t accepted = 0;
    std::int64_t rejected = 0;
    for (const ProviderHealth& provider : health.providers) {
        accepted += provider.acceptedLastHour;
        rejected += provider.rejectedLastHour;
    }
    webhooks_->present(textOf(accepted + rejected),
                       rejected > 0 ? tr("%1 rejected").arg(textOf(rejected)) : tr("None rejected"),
                       rejected > 0 ? Tone::Bad : Tone::Neutral);

    std::int64_t overdue = 0;
    for (const Overdue& each : health.overdue)
        overdue += each.count;
    overdue_->present(textOf(overdue), tr("Of those created in the last 30 days"),
                      overdue > 0 ? Tone::Warning : Tone::Neutral);
}

void OverviewPage::showPanels() {
    const auto& known = workspace_.health().providers;
    bool hasAny = false;
    // First, or the window would grow to hold both it and the charts.
    noWebhooks_->hide();
    for (const auto& [provider, panel] : panels_) {
        const auto health = std::ranges::find(known, provider, &ProviderHealth::provider);
        Finding finding = health != known.end() ? findingOf(*health)
                                                : Finding{Tone::Warning,
                                                          tr("Silent"),
                                                          {},
                                                          tr("None for more than a week."),
                                                          {"deliveries", {.provider = provider}}};
        finding.title = titleOf(provider);
        panel.state->present({finding});
        const bool isShown = workspace_.isHealthKnown() && (health != known.end() || hasTraffic_.contains(provider));
        panel.frame->setVisible(isShown);
        hasAny = hasAny || isShown;
    }
    noWebhooks_->setVisible(!hasAny);
    if (workspace_.isHealthKnown())
        noWebhooks_->present(
            "inbox", tr("No webhooks in the last week"),
            tr("Run “paydesk serve” and point each provider's webhook at it. Imports are not counted here."));
}

void OverviewPage::showTrouble() {
    const auto& failure = failure_ ? failure_ : workspace_.healthFailure();
    if (failure && failure->trouble != Trouble::Unavailable)
        trouble_->present(Tone::Bad, tr("These figures may be out of date. %1").arg(failure->text));
    else
        trouble_->hide();
}

} // namespace paydesk::ui
