#include "ui/disputes/case_view.h"

#include "core/base/clock.h"
#include "core/support/wording.h"
#include "ui/detail/balance_card.h"
#include "ui/detail/fact_list.h"
#include "ui/detail/notes_view.h"
#include "ui/detail/record_actions.h"
#include "ui/disputes/evidence_dialog.h"
#include "ui/widgets/link_table.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <tuple>
#include <utility>

namespace paydesk::ui {
namespace {

enum Tab : std::uint8_t { FactsTab, EarlierTab, NotesTab };

constexpr auto urgentWithin = 72h;

auto factsOf(const DisputeCase& found) {
    return std::tie(found.dispute, found.payment.record, found.checks, found.history, found.subscription,
                    found.canceledAt);
}

} // namespace

CaseView::CaseView(Workspace& workspace)
    : workspace_(workspace), title_(makeLabel({}, TextLook::Title)), status_(new Pill), timeLeft_(new Pill),
      holder_(new Pill), id_(new IdButton), tools_(new RecordTools), subtitle_(makeParagraph({}, TextLook::Muted)),
      reason_(makeParagraph({}, TextLook::Strong)), balance_(new BalanceCard),
      take_(makeButton("take", {}, ButtonLook::Small)),
      customer_(makeButton("customer", tr("Customer"), ButtonLook::Small)), warnings_(new Banner("caseWarnings")),
      trouble_(new Banner("caseTrouble")), tabs_(new QTabWidget), facts_(new FactList(workspace.zone())),
      earlier_(makeRecordTable("earlier", tr("Earlier payments and disputes"), workspace.zone())),
      notes_(new NotesView(workspace)) {
    setObjectName("caseView");
    id_->setObjectName("caseId");
    timeLeft_->setObjectName("timeLeft");
    holder_->setObjectName("caseHolder");
    reason_->setObjectName("caseReason");
    tabs_->setObjectName("caseTabs");
    facts_->setObjectName("caseFacts");
    tabs_->insertTab(FactsTab, makeScrolled(facts_), tr("Case"));
    tabs_->insertTab(EarlierTab, earlier_, {});
    tabs_->insertTab(NotesTab, notes_, {});
    auto* column = makeColumn(this);
    column->addLayout(buildHead());
    column->addWidget(warnings_);
    column->addWidget(trouble_);
    column->addWidget(tabs_, 1);
    connect(earlier_, &LinkTable::followed, this, &CaseView::linkFollowed);
}

QLayout* CaseView::buildHead() {
    QToolButton* close = makeIconButton("closeDetail", "x-lg", tr("Close (Esc)"));
    QPushButton* evidence = makeButton("exportEvidence", tr("Export evidence…"), ButtonLook::Small);
    QPushButton* payment = makeButton("casePayment", tr("Payment"), ButtonLook::Small);
    connect(close, &QToolButton::clicked, this, &CaseView::closeWanted);
    connect(take_, &QPushButton::clicked, this, &CaseView::toggleTaken);
    connect(evidence, &QPushButton::clicked, this,
            [this] { (new EvidenceDialog(workspace_.detailLane(), record().key, this))->open(); });
    connect(payment, &QPushButton::clicked, this, [this] { emit linkFollowed(case_.payment.record.key); });
    connect(customer_, &QPushButton::clicked, this,
            [this] { emit linkFollowed(CustomerId{case_.customer.value_or("")}); });

    auto* head = makeColumn(nullptr, {space::large, space::medium, space::large, space::small}, space::tiny);
    head->addLayout(makeRow({title_, status_, timeLeft_, nullptr, close}));
    head->addLayout(makeRow({id_, nullptr, holder_, tools_}, {}, space::tiny));
    head->addWidget(subtitle_);
    head->addWidget(reason_);
    head->addSpacing(space::tiny);
    head->addWidget(balance_);
    head->addSpacing(space::tiny);
    head->addLayout(makeRow({take_, evidence, payment, customer_, nullptr}, {}, space::tiny));
    return head;
}

void CaseView::present(DisputeCase found) {
    const RecordKey wasOf = record().key;
    const DisputeCase was = std::exchange(case_, std::move(found));
    if (wasOf != record().key)
        trouble_->hide();
    showHead();
    // Only what differs is rebuilt, so that a refresh leaves selected text alone.
    if (factsOf(was) != factsOf(case_))
        showFacts();
    earlier_->present(rowsOf(case_.earlier));
    tabs_->setTabText(EarlierTab, tr("Earlier (%1)").arg(case_.earlier.size()));
    tabs_->setTabVisible(EarlierTab, !case_.earlier.empty());
    notes_->present(record().key, case_.notes);
    tabs_->setTabText(NotesTab, notes_->title());
}

bool CaseView::isMine() const {
    return case_.takenBy == workspace_.login().name;
}

void CaseView::showHead() {
    const Record& shown = record();
    const Record& payment = case_.payment.record;
    const std::string_view status = shown.status ? nameOf(*shown.status) : "";
    title_->setText(headlineOf(shown));
    status_->present(titleOf(status), toneOf(status));
    const Instant now = systemNow();
    if (!shown.dueAt || !isOneOf(shown.status, Status::Open, Status::Inquiry))
        timeLeft_->present({}, Tone::Neutral);
    else
        timeLeft_->present(*shown.dueAt > now ? tr("%1 left").arg(toQt(timeLeft(*shown.dueAt, now))) : tr("Overdue"),
                           *shown.dueAt - now < urgentWithin ? Tone::Bad : Tone::Neutral);
    holder_->present(case_.takenBy ? tr("Taken by %1").arg(toQt(*case_.takenBy)) : QString(), Tone::Info);
    id_->setId(toQt(shown.key.id));
    tools_->present(shown);
    subtitle_->setText(joined({titleOf(shown.key), shown.live == false ? tr("test money") : QString(),
                               briefly(payment.customerName), briefly(payment.customerEmail)}));
    reason_->setText(case_.dispute ? toQt(explainReason(shown.reason)) : tr("This payment is not disputed."));
    balance_->present(case_.payment.balance);
    take_->setVisible(case_.dispute.has_value());
    take_->setText(isMine() ? tr("Hand back") : case_.takenBy ? tr("Take over") : tr("Take"));
    customer_->setVisible(case_.customer.has_value());

    QStringList warnings;
    for (const std::string& warning : case_.warnings)
        warnings << toQt(warning);
    if (warnings.isEmpty())
        warnings_->hide();
    else
        warnings_->present(Tone::Warning, warnings.join('\n'));
}

void CaseView::showFacts() {
    facts_->clear();
    facts_->add(tr("Respond by"), valueOrUnknown(record().dueAt), FieldType::Time);
    if (const auto& subscription = case_.subscription) {
        facts_->add(tr("Subscription"),
                    makeParagraph(joined({briefly(subscription->name),
                                          subscription->status ? titleOf(*subscription->status) : QString()})));
        if (case_.canceledAt)
            facts_->add(tr("Cancelled"), *case_.canceledAt, FieldType::Time);
        else
            facts_->add(tr("Cancelled"), makeParagraph(tr("No cancellation is recorded")));
    }
    if (!case_.checks.empty())
        facts_->addHeading(tr("Card checks"));
    for (const LabelledText& check : case_.checks)
        facts_->add(toQt(check.label), makeParagraph(toQt(check.text)));
    facts_->addHeading(tr("History"));
    for (const Moment& moment : case_.history) {
        facts_->add(
            shortTime(moment.at, workspace_.zone()),
            makeParagraph(joined({toQt(moment.text), moment.amount ? toQt(formatMoney(*moment.amount)) : QString()})));
    }
}

void CaseView::toggleTaken() {
    trouble_->hide();
    job_ = workspace_.detailLane().run(
        [key = record().key, taken = !isMine()](Connection& database, const Reply&) {
            setCaseTaken(database, key, taken);
            return taken;
        },
        [this](bool /*taken*/) { emit workspace_.refreshWanted(); },
        [this](const Failure& failure) { trouble_->presentOnce(Tone::Bad, failure.text); });
}

} // namespace paydesk::ui
