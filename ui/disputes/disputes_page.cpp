#include "ui/disputes/disputes_page.h"

#include "core/recording/lists.h"
#include "ui/disputes/queue_page.h"
#include "ui/runs/repairable_page.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <array>
#include <utility>
#include <variant>

namespace paydesk::ui {

DisputesPage::DisputesPage(Workspace& workspace)
    : workspace_(workspace), tabs_(new QTabWidget), atStake_(makeLabel({}, TextLook::Strong)) {
    tabs_->setObjectName("disputeTabs");
    atStake_->setObjectName("atStake");
    atStake_->setContentsMargins(space::large, 0, space::large, space::small);
    addPart(new QueuePage(workspace, Queue::Chargebacks));
    addPart(new QueuePage(workspace, Queue::Inquiries));
    addPart(new RepairablePage(workspace,
                               {&recordListing(Kind::Dispute), "created_at", tr("No disputes"),
                                tr("If you expect one, look for its event under Deliveries.")},
                               Kind::Dispute));
    tabs_->setTabText(AllTab, tr("All disputes"));
    tabs_->setCornerWidget(atStake_);
    makeColumn(this)->addWidget(tabs_);
    setFocusProxy(&current());

    connect(tabs_, &QTabWidget::tabBarClicked, this, [this] { job_.cancel(); });
    connect(tabs_, &QTabWidget::currentChanged, this, [this] {
        setFocusProxy(&current());
        current().present(subject_);
        current().refresh();
        showStakes();
    });
    showStakes();
    readStakes();
}

void DisputesPage::addPart(Page* part) {
    tabs_->addTab(part, {});
    connect(part, &Page::subjectChosen, this, [this](const Subject& subject) {
        job_.cancel();
        subject_ = subject;
        emit subjectChosen(subject);
    });
    connect(part, &Page::linkFollowed, this, &Page::linkFollowed);
    connect(part, &Page::pageWanted, this, &Page::pageWanted);
}

Page& DisputesPage::current() const {
    return *qobject_cast<Page*>(tabs_->currentWidget());
}

void DisputesPage::refresh() {
    current().refresh();
    if (poll_.isDue())
        readStakes();
}

void DisputesPage::present(const Subject& subject) {
    job_.cancel();
    const auto* id = std::get_if<CaseId>(&subject);
    if (id != nullptr && subject != subject_ && tabs_->currentIndex() != AllTab)
        turnToListOf(id->record);
    subject_ = subject;
    current().present(subject);
}

void DisputesPage::turnToListOf(const RecordKey& dispute) {
    job_ = workspace_.detailLane().read(
        [dispute](Connection& database) { return findRecord(database, dispute).value_or(Record{}).status; },
        [this](std::optional<Status> status) {
            tabs_->setCurrentIndex(status == Status::Inquiry                            ? InquiriesTab
                                   : isOneOf(status, Status::Open, Status::UnderReview) ? ChargebacksTab
                                                                                        : AllTab);
        },
        // The case itself tells of the failure.
        [](const Failure&) {});
}

void DisputesPage::narrow(const PageLink& link) {
    tabs_->setCurrentIndex(link.query == ListQuery{} ? ChargebacksTab : AllTab);
    current().narrow(link);
}

bool DisputesPage::isLoaded() const {
    return poll_.hasAnswered() && !job_.isRunning() && current().isLoaded();
}

void DisputesPage::readStakes() {
    poll_.read(
        workspace_.listLane(), paydesk::readStakes,
        [this](std::vector<Stake> stakes) {
            stakes_ = std::move(stakes);
            showStakes();
        },
        [this](const Failure&) { atStake_->clear(); });
}

void DisputesPage::showStakes() {
    constexpr int mostInView = 5;
    std::array<std::int64_t, 2> counts{};
    QStringList amounts;
    for (const Stake& stake : stakes_) {
        counts.at(static_cast<std::size_t>(stake.queue)) += stake.disputes;
        const QString amount = toQt(formatMoney(stake.amount));
        if (static_cast<int>(stake.queue) == tabs_->currentIndex())
            amounts << (stake.live ? amount : tr("%1 (test)").arg(amount));
    }
    tabs_->setTabText(ChargebacksTab, tr("Chargebacks (%1)").arg(counts[ChargebacksTab]));
    tabs_->setTabText(InquiriesTab, tr("Inquiries (%1)").arg(counts[InquiriesTab]));
    atStake_->setToolTip(plainTip(amounts.join('\n')));
    if (amounts.size() > mostInView)
        amounts = amounts.first(mostInView - 1) << tr("%1 more").arg(amounts.size() - mostInView + 1);
    atStake_->setText(amounts.isEmpty() ? QString() : tr("At stake: %1").arg(joined(amounts)));
}

} // namespace paydesk::ui
