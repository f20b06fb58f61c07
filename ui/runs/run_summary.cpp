#include "ui/runs/run_summary.h"

#include "core/listing/text_output.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/words.h"

#include <QGridLayout>
#include <QProgressBar>

namespace paydesk::ui {
namespace {

QString moneyOf(const Forecast& forecast) {
    QStringList lines;
    for (const bool live : {true, false}) {
        for (const MoneyMoved& moved : forecast.money) {
            QStringList parts;
            for (const auto& [amount, wording] : {std::pair{moved.captured, RunSummary::tr("%1 captured")},
                                                  {moved.refunded, RunSummary::tr("%1 refunded")},
                                                  {moved.disputed, RunSummary::tr("%1 disputed")}}) {
                if (amount != 0)
                    parts << wording.arg(toQt(formatMoney({amount, moved.currency})));
            }
            if (moved.live == live && !parts.isEmpty())
                lines << (live ? RunSummary::tr("Live: %1") : RunSummary::tr("Test: %1")).arg(parts.join(", "));
        }
    }
    return lines.isEmpty() ? RunSummary::tr("None moves") : lines.join('\n');
}

QString accessOf(const Forecast& forecast) {
    if (forecast.gainAccess + forecast.loseAccess == 0)
        return RunSummary::tr("No change");
    return RunSummary::tr("Gained by %L1\nLost by %L2").arg(forecast.gainAccess).arg(forecast.loseAccess);
}

QString messagesOf(const Forecast& forecast) {
    QStringList lines;
    for (const MessageCount& counted : forecast.messages)
        lines << QString("%L1 × %2").arg(counted.count).arg(toQt(counted.type));
    return lines.isEmpty() ? RunSummary::tr("None") : lines.join('\n');
}

QString outlookOf(const Run& run) {
    QStringList parts;
    if (run.status == RunStatus::Previewed)
        parts << (run.forecast.writes > 0 ? RunSummary::tr("Nothing has changed yet.")
                                          : RunSummary::tr("There is nothing to apply."));
    parts << RunSummary::tr("Calls to providers for the preview: %L1.").arg(run.forecast.providerCalls);
    const bool isAhead =
        run.isPreviewed && isOneOf(run.status, RunStatus::Previewed, RunStatus::Running, RunStatus::Paused);
    if (isAhead && run.forecast.writes > 0)
        parts << RunSummary::tr("Applying makes none, and needs about %L1 s.")
                     .arg(std::chrono::ceil<std::chrono::seconds>(run.timeToApply()).count());
    if (run.trialLeft > 0 && run.status == RunStatus::Running)
        parts << RunSummary::tr("As a trial, it pauses after %L1 more.").arg(run.trialLeft);
    if (run.progress)
        parts << RunSummary::tr("The figures below are the preview's.");
    return parts.join(' ');
}

} // namespace

RunSummary::RunSummary(const QTimeZone& zone)
    : zone_(zone), origin_(makeParagraph({}, TextLook::Muted)), limits_(new Banner("runLimits")),
      counts_(makeParagraph({}, TextLook::Strong)), progress_(new QProgressBar),
      outlook_(makeParagraph({}, TextLook::Caption)), money_(makeParagraph()), access_(makeParagraph()),
      messages_(makeParagraph()) {
    origin_->setObjectName("runOrigin");
    counts_->setObjectName("runCounts");
    money_->setObjectName("runMoney");
    messages_->setObjectName("runMessages");
    progress_->setTextVisible(false);
    progress_->setAccessibleName(tr("Progress"));

    auto* card = new QFrame;
    card->setObjectName("card");
    auto* effects = new QGridLayout(card);
    effects->setContentsMargins(padding(space::medium, space::small));
    effects->setHorizontalSpacing(space::large);
    effects->setVerticalSpacing(space::tiny);
    int place = 0;
    for (const auto& [title, label, share] :
         {std::tuple{tr("Money"), money_, 5}, {tr("Access"), access_, 2}, {tr("Messages"), messages_, 4}}) {
        label->setAlignment(Qt::AlignTop);
        effects->addWidget(makeLabel(title, TextLook::Caption), 0, place);
        effects->addWidget(label, 1, place);
        effects->setColumnStretch(place++, share);
    }
    auto* column = makeColumn(this, {space::large, 0, space::large, space::medium}, space::small);
    for (QWidget* part : std::initializer_list<QWidget*>{origin_, limits_, counts_, progress_, outlook_, card})
        column->addWidget(part);
    column->addStretch();
}

void RunSummary::present(const Run& run) {
    const QString scope = tr("Scope: %1 · started %2")
                              .arg(toQt(formatSentence(run.spec.describe(), zone_)), shortTime(run.createdAt, zone_));
    const QString who = run.reason.empty() ? tr("Asked for by %1").arg(toQt(run.actor))
                                           : tr("By %1: %2").arg(toQt(run.actor), toQt(run.reason));
    origin_->setText(scope + '\n' + who);

    QStringList limits;
    for (const std::string& limit : run.forecast.limits)
        limits << toQt(formatSentence(limit, zone_));
    if (limits.isEmpty())
        limits_->hide();
    else
        limits_->present(Tone::Warning, limits.join('\n'));

    showCounts(run);
    outlook_->setText(outlookOf(run));
    money_->setText(moneyOf(run.forecast));
    access_->setText(accessOf(run.forecast));
    messages_->setText(messagesOf(run.forecast));
    // The view asks for the new height at once, before the card's layout would pass it on.
    messages_->parentWidget()->updateGeometry();
}

void RunSummary::showCounts(const Run& run) {
    const RunCounts& counts = run.counts();
    QStringList parts{(run.progress ? tr("%L1 changed") : tr("%L1 to change")).arg(counts.changed),
                      tr("%L1 unchanged").arg(counts.unchanged), tr("%L1 skipped").arg(counts.skipped),
                      tr("%L1 failed").arg(counts.failed)};
    if (counts.remaining > 0)
        parts << tr("%L1 remaining").arg(counts.remaining);
    counts_->setText(tr("%L1 matched = %2").arg(counts.matched).arg(parts.join(" + ")));

    // How much a preview will find is not known until it ends.
    constexpr int steps = 1000;
    const std::int64_t writes = std::max<std::int64_t>(run.forecast.writes, 1);
    progress_->setVisible(run.needsWorker() || (run.status == RunStatus::Paused && run.progress));
    progress_->setMaximum(run.status == RunStatus::Previewing ? 0 : steps);
    progress_->setValue(run.progress ? static_cast<int>(steps * (writes - counts.remaining) / writes) : 0);
}

} // namespace paydesk::ui
