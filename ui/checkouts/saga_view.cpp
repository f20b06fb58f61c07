#include "ui/checkouts/saga_view.h"

#include "ui/detail/fact_list.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <utility>

namespace paydesk::ui {

SagaView::SagaView(Workspace& workspace)
    : workspace_(workspace), title_(makeLabel({}, TextLook::Title)), status_(new Pill), id_(new IdButton),
      subtitle_(makeParagraph({}, TextLook::Muted)),
      payment_(makeButton("sagaPayment", tr("Payment"), ButtonLook::Small)),
      retry_(makeButton("retrySaga", tr("Retry…"), ButtonLook::Small)), standing_(new Banner("sagaStanding")),
      steps_(new FactList(workspace.zone())) {
    status_->setObjectName("sagaStatus");
    steps_->setObjectName("sagaSteps");
    QToolButton* close = makeIconButton("closeDetail", "x-lg", tr("Close (Esc)"));
    auto* head = makeColumn(nullptr, padding(space::large, space::medium), space::tiny);
    head->addLayout(makeRow({title_, status_, nullptr, close}));
    head->addWidget(id_);
    head->addWidget(subtitle_);
    head->addSpacing(space::tiny);
    head->addLayout(makeRow({payment_, retry_, nullptr}, {}, space::tiny));
    auto* column = makeColumn(this);
    column->addLayout(head);
    column->addWidget(standing_);
    column->addWidget(makeScrolled(steps_), 1);

    connect(close, &QToolButton::clicked, this, &SagaView::closeWanted);
    connect(payment_, &QPushButton::clicked, this, [this] { emit linkFollowed(saga_.paymentKey()); });
    connect(retry_, &QPushButton::clicked, this, &SagaView::askToRetry);
    connect(&workspace, &Workspace::changed, this, [this] { workspace_.allow(*retry_, Role::Operator); });
}

void SagaView::present(Saga saga) {
    if (saga == saga_)
        return;
    saga_ = std::move(saga);
    const Tone tone = toneOf(nameOf(saga_.status));
    title_->setText(toQt(formatMoney(saga_.amount)));
    status_->present(titleOf(saga_.status), tone);
    id_->setId(toQt(saga_.id));
    subtitle_->setText(joined({titleOf(saga_.kind), saga_.order ? tr("order %1").arg(briefly(saga_.order)) : QString(),
                               saga_.actor.empty() ? QString() : tr("by %1").arg(toQt(saga_.actor))}));
    payment_->setVisible(saga_.payment.has_value());
    retry_->setVisible(saga_.status == SagaStatus::Stuck);
    workspace_.allow(*retry_, Role::Operator);
    standing_->present(tone, standingOf(saga_));
    showSteps();
}

void SagaView::showSteps() {
    const QTimeZone& zone = workspace_.zone();
    steps_->clear();
    steps_->add(tr("Began"), saga_.createdAt, FieldType::Time);
    if (saga_.dueAt && saga_.status == SagaStatus::Running)
        steps_->add(tr("Next try"), *saga_.dueAt, FieldType::Time);
    std::optional<SagaStep> step;
    for (const SagaEntry& entry : saga_.log) {
        if (std::exchange(step, entry.step) != entry.step)
            steps_->addHeading(titleOf(entry.step));
        steps_->add(shortTime(entry.at, zone), makeParagraph(toQt(entry.text)));
    }
}

void SagaView::askToRetry() {
    const Proposal proposal{
        .request = retrySagaRequest(saga_.id, {}),
        .question = saga_.kind == SagaKind::Refund ? tr("Retry this refund?") : tr("Retry this checkout?"),
        .subject = toQt(saga_.id),
        .effect = tr("It goes on from the step “%1”. Nothing that is done is done again.").arg(titleOf(saga_.step)),
        .verb = tr("Retry"),
    };
    auto* dialog = new RequestDialog(workspace_.detailLane(), proposal, this);
    connect(dialog, &QDialog::accepted, &workspace_, &Workspace::refreshWanted);
    dialog->open();
}

QString standingOf(const Saga& saga) {
    if (saga.hasEnded() && !saga.note.empty())
        return toQt(saga.note);
    const QString place = saga.hasEnded()                    ? SagaView::tr("%1.").arg(titleOf(saga.status))
                          : saga.status == SagaStatus::Stuck ? SagaView::tr("Stuck at “%1”.").arg(titleOf(saga.step))
                                                             : SagaView::tr("At “%1”.").arg(titleOf(saga.step));
    return joined({place, toQt(saga.note)}, " ");
}

} // namespace paydesk::ui
