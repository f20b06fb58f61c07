#include "ui/outbox/outbox_page.h"

#include "ui/health/concerns.h"
#include "ui/outbox/lag_charts.h"
#include "ui/outbox/message_list.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

constexpr int consumersInView = 4;

constexpr auto exampleConsumer = "[[consumers]]\n"
                                 "name   = \"billing\"\n"
                                 "url    = \"https://billing.example.com/hooks\"\n"
                                 "secret = \"env:BILLING_SECRET\"\n";

} // namespace

OutboxPage::OutboxPage(Workspace& workspace)
    : DetailPage(workspace), placeholder_(new Placeholder("outboxPlaceholder")), content_(new QWidget),
      trouble_(new Banner("outboxBanner")),
      list_(new FindingList("consumers", tr("Consumers"), FindingList::Layout::OneLine)),
      pause_(makeButton("pause", {})), charts_(new LagCharts(workspace, pause_)),
      messages_(new MessageList(workspace)) {
    layOut();
    setFocusProxy(list_);
    connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row < 0 || consumers_.empty())
            return;
        chosenName_ = consumers_.at(static_cast<std::size_t>(row)).name;
        showChosen();
    });
    connect(pause_, &QPushButton::clicked, this, &OutboxPage::askToPauseOrResume);
    connect(charts_, &LagCharts::pointChosen, this, [this](const LagPoint& point) {
        charts_->setHighlight(Span{point.from, point.to});
        messages_->showSpike(point);
    });
    connect(messages_, &MessageList::queueShown, this, [this] { charts_->setHighlight({}); });
    connect(messages_, &MessageList::subjectChosen, this, &OutboxPage::choose);
    connect(&workspace, &Workspace::changed, this, &OutboxPage::showChosen);
    placeholder_->presentLoading();
    load();
}

void OutboxPage::layOut() {
    auto* halves = new QSplitter(Qt::Vertical);
    halves->setHandleWidth(1);
    halves->setChildrenCollapsible(false);
    halves->addWidget(charts_);
    halves->addWidget(messages_);
    halves->setSizes({570, 430});
    auto* column = makeColumn(content_);

    column->addWidget(halves, 1);

    auto* either = new QWidget;
    auto* stack = makeColumn(either);
    stack->addWidget(trouble_);
    // Flat rather than hidden while it is empty, so that it can hold the focus from the start.
    list_->setFixedHeight(0);
    stack->addWidget(list_);
    stack->addWidget(placeholder_);
    stack->addWidget(content_);
    content_->hide();
    makeColumn(this)->addWidget(besideDetail(either));
}

void OutboxPage::refresh() {
    if (poll_.isDue())
        load();
    charts_->refresh();
    messages_->refresh();
    DetailPage::refresh();
}

void OutboxPage::narrow(const PageLink& link) {
    link_ = link;
    load();
}

bool OutboxPage::isLoaded() const {
    return poll_.hasAnswered() && (consumers_.empty() || (charts_->isLoaded() && messages_->isLoaded())) &&
           DetailPage::isLoaded();
}

void OutboxPage::load() {
    poll_.read(workspace().listLane(), readConsumers, std::bind_front(&OutboxPage::showConsumers, this),
               std::bind_front(&OutboxPage::showFailure, this));
}

void OutboxPage::showConsumers(std::vector<ConsumerHealth> consumers) {
    consumers_ = std::move(consumers);
    const auto link = std::exchange(link_, std::nullopt);

    trouble_->hide();
    placeholder_->setVisible(consumers_.empty());
    content_->setVisible(!consumers_.empty());
    if (consumers_.empty()) {
        list_->setFixedHeight(0);
        placeholder_->present("send", tr("No consumer is set up"),
                              tr("A consumer is a system of yours that is told when a payment or subscription changes. "
                                 "Add a [[consumers]] section to the configuration, and start Paydesk again."),
                              {tr("Copy an example"), [this] { copyText(exampleConsumer, placeholder_); }});
        return;
    }
    if (link)
        chosenName_ = link->part;
    // Someone who has been paged wants the worst one first.
    if (chosen() == nullptr)
        chosenName_ = std::ranges::max(consumers_, {}, [](const ConsumerHealth& each) {
                          return std::pair(findingOf(each).tone, each.oldest);
                      }).name;

    std::vector<Finding> findings;
    for (const ConsumerHealth& consumer : consumers_)
        findings.push_back(findingOf(consumer));
    {
        const QSignalBlocker quiet(list_);
        list_->present(std::move(findings));
        list_->setCurrentRow(static_cast<int>(chosen() - consumers_.data()));
    }
    list_->setFixedHeight(std::min(list_->count(), consumersInView) * list_->sizeHintForRow(0));
    showChosen();
    if (link)
        messages_->showQueue(link->query.status);
}

void OutboxPage::showFailure(const Failure& failure) {
    const NextStep tryAgain{tr("Try again"), [this] { load(); }};
    if (consumers_.empty())
        placeholder_->present("exclamation-triangle", tr("The consumers could not be loaded"), failure.text, tryAgain);
    else if (failure.trouble != Trouble::Unavailable)
        trouble_->present(Tone::Bad, tr("These states may be out of date. %1").arg(failure.text), tryAgain);
}

const ConsumerHealth* OutboxPage::chosen() const {
    const auto found = std::ranges::find(consumers_, chosenName_, &ConsumerHealth::name);
    return found == consumers_.end() ? nullptr : &*found;
}

void OutboxPage::showChosen() {
    const ConsumerHealth* consumer = chosen();
    if (consumer == nullptr)
        return;
    const QString name = plainCaption(fontMetrics().elidedText(toQt(consumer->name), Qt::ElideRight, 120));
    pause_->setText((consumer->paused ? tr("Resume %1…") : tr("Pause %1…")).arg(name));
    workspace().allow(*pause_, Role::Operator);
    charts_->showConsumer(consumer->name);
    messages_->showConsumer(*consumer);
}

void OutboxPage::askToPauseOrResume() {
    const ConsumerHealth* consumer = chosen();
    if (consumer == nullptr)
        return;
    const Proposal proposal =
        consumer->paused
            ? Proposal{{Action::Resume, consumer->name},
                       tr("Resume this consumer?"),
                       toQt(consumer->name),
                       tr("What has waited goes out now, in order for each record."),
                       tr("Resume")}
            : Proposal{{Action::Pause, consumer->name},
                       tr("Pause this consumer?"),
                       toQt(consumer->name),
                       tr("Its messages wait until it is resumed, and none is lost. Other consumers carry on."),
                       tr("Pause")};
    auto* dialog = new RequestDialog(workspace().detailLane(), proposal, this);
    connect(dialog, &QDialog::finished, this, &OutboxPage::load);
    dialog->open();
}

} // namespace paydesk::ui
