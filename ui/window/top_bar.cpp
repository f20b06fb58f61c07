#include "ui/window/top_bar.h"

#include "core/base/clock.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QPainter>

namespace paydesk::ui {

TopBar::TopBar(const Workspace& workspace)
    : workspace_(workspace), back_(makeIconButton("back", "arrow-left", tr("Back (Alt+Left)"))),
      forward_(makeIconButton("forward", "arrow-right", tr("Forward (Alt+Right)"))),
      title_(makeLabel({}, TextLook::Heading)), context_(makeLabel({}, TextLook::Caption)), money_(new Pill),
      freshness_(new Pill), row_(makeRow({title_, nullptr, context_, money_, freshness_},
                                         {space::small, space::small, space::medium, space::small + 1})) {
    title_->setObjectName("pageTitle");
    money_->setObjectName("money");
    freshness_->setObjectName("freshness");
    back_->setShortcut(QKeySequence::Back);
    forward_->setShortcut(QKeySequence::Forward);
    // The search box stays in its place whatever the page is called.
    title_->setMinimumWidth(124);
    row_->insertLayout(0, makeRow({back_, forward_}, {}, 0));
    setLayout(row_);

    connect(back_, &QToolButton::clicked, this, [this] { emit stepWanted(-1); });
    connect(forward_, &QToolButton::clicked, this, [this] { emit stepWanted(1); });
    connect(&workspace, &Workspace::changed, this, &TopBar::showWorkspace);
    connect(&clock_, &QTimer::timeout, this, &TopBar::showFreshness);
    clock_.start(1s);
}

void TopBar::addSearch(QWidget* box) {
    row_->insertWidget(row_->indexOf(title_) + 1, box, 100);
}

void TopBar::showPlace(const QString& title, bool canGoBack, bool canGoForward) {
    title_->setText(title);
    back_->setEnabled(canGoBack);
    forward_->setEnabled(canGoForward);
}

void TopBar::showWorkspace() {
    const Pulse& pulse = workspace_.pulse();
    if (workspace_.target().origin == Origin::Demo)
        money_->present(tr("Demo: made-up money"), Tone::Info);
    else if (pulse.isDemo)
        money_->present(tr("Holds made-up money"), Tone::Warning);
    else if (pulse.hasLiveMoney)
        money_->present(pulse.hasTestMoney ? tr("Live and test money") : tr("Live money"), Tone::Info);
    else
        money_->present(pulse.hasTestMoney ? tr("Test money") : QString(), Tone::Warning);

    QStringList context{tr("Times in %1").arg(QString::fromUtf8(workspace_.zone().id()))};
    if (workspace_.isOpen() && workspace_.target().settings.database.isShared())
        context << tr("%1, %2 role").arg(toQt(workspace_.login().name), wordFor(workspace_.login().role));
    context_->setText(context.join(" · "));
    showFreshness();
}

void TopBar::showFreshness() {
    const auto answeredAt = workspace_.answeredAt();
    if (!answeredAt)
        return;
    const Instant now = systemNow();
    if (!workspace_.failure() && now - *answeredAt < 3s)
        freshness_->present(tr("Up to date"), Tone::Good);
    else
        freshness_->present(tr("Updated %1").arg(relativeTime(*answeredAt, now)),
                            workspace_.failure() ? Tone::Bad : Tone::Warning);
    if (const auto last = workspace_.pulse().lastDeliveryAt)
        freshness_->setToolTip(tr("The last delivery arrived %1").arg(relativeTime(*last, now)));
}

void TopBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(0, height() - 1, width(), 1, colors().line);
    if (QColor color = workspace_.target().color; color.isValid()) {
        painter.fillRect(0, 0, width(), 3, color);
        color.setAlphaF(0.1F);
        painter.fillRect(rect(), color);
    }
}

} // namespace paydesk::ui
