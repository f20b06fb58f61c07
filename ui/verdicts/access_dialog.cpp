#include "ui/verdicts/access_dialog.h"

#include "ui/customers/assigning.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"

#include <QGridLayout>

#include <utility>

namespace paydesk::ui {

AccessDialog::AccessDialog(Workspace& workspace, Complaint about, QWidget* parent)
    : VerdictDialog(workspace, std::move(about), tr("No access?"), 700, parent), sentence_(new Banner("sentence")),
      purchase_(makeParagraph({}, TextLook::Muted)), filing_(new RequestFiling(workspace.detailLane())),
      open_(makeButton("openPurchase", tr("Open the purchase"))),
      repair_(makeButton("repairLink", {}, ButtonLook::Primary)) {
    for (QWidget* part : std::initializer_list<QWidget*>{purchase_, buildChain(), sentence_, filing_})
        body().addWidget(part);
    addButton(open_);
    addButton(repair_);
    connect(open_, &QPushButton::clicked, this, [this] { leaveFor(chain_.record.value().key); });
    connect(repair_, &QPushButton::clicked, this, &AccessDialog::repair);
    connect(filing_, &RequestFiling::busyChanged, this, [this] { repair_->setEnabled(!filing_->isBusy()); });
    connect(filing_, &RequestFiling::carriedOut, this,
            [this](const RequestOutcome& outcome) { leaveFor(RunId{outcome.run}); });
    // A repair takes a moment to show, as when a message is sent again.
    connect(&workspace, &Workspace::refreshWanted, this, [this] {
        if (!isAsking())
            load();
    });
    AccessDialog::load();
}

QWidget* AccessDialog::buildChain() {
    auto* card = new QFrame;
    card->setObjectName("card");
    auto* grid = new QGridLayout(card);
    grid->setContentsMargins(padding(space::small, space::medium));
    grid->setSpacing(space::tiny);
    std::size_t place = 0;
    for (const std::string_view name : namesOf(Link{})) {
        const int column = 2 * static_cast<int>(place);
        Pill* state = links_.at(place++) = new Pill;
        state->setObjectName(toQt(name));
        if (column > 0)
            grid->addWidget(makeLabel("→", TextLook::Muted), 0, column - 1, 2, 1);
        grid->addWidget(makeLabel(titleOf(name), TextLook::Strong), 0, column, Qt::AlignHCenter);
        grid->addWidget(state, 1, column, Qt::AlignHCenter);
        grid->setColumnStretch(column, 1);
    }
    return card;
}

void AccessDialog::load() {
    ask([](auto&... arguments) { return explainNoAccess(arguments...); },
        [this](AccessChain chain) {
            chain_ = std::move(chain);
            showChain();
        });
}

void AccessDialog::showChain() {
    const std::size_t broken = chain_.broken ? static_cast<std::size_t>(*chain_.broken) : links_.size();
    for (std::size_t place = 0; place < links_.size(); ++place) {
        if (place < broken)
            links_.at(place)->present(tr("Yes"), Tone::Good);
        else if (place == broken)
            links_.at(place)->present(tr("No"), Tone::Bad);
        else
            links_.at(place)->present(tr("Not reached"), Tone::Neutral);
    }
    const auto& record = chain_.record;
    purchase_->setVisible(record.has_value());
    open_->setVisible(record && record->status);
    if (record)
        purchase_->setText(joined({titleOf(record->key), record->amount ? headlineOf(*record) : QString(),
                                   briefly(record->customerName), toQt(idForLogs(record->key))}));
    sentence_->present(chain_.broken ? Tone::Bad : Tone::Good, toQt(chain_.sentence));
    repair_->setVisible(chain_.repair.has_value());
    if (chain_.repair && !filing_->isBusy()) {
        repair_->setText(plainCaption(toQt(chain_.repair->label)));
        workspace().allow(*repair_, Role::Operator);
    }
    conclude(chain_.broken ? tr("The chain breaks at “%1”").arg(titleOf(*chain_.broken)) : tr("Every link holds"),
             chain_.summary);
}

void AccessDialog::repair() {
    const Repair& repair = chain_.repair.value();
    if (repair.run) {
        filing_->start(previewRequest(*repair.run));
        return;
    }
    const Request& request = repair.request.value();
    const auto record = keyFromString(request.target);
    if (request.action == Action::Assign && record) {
        askToAssign(workspace(), *record, this);
        return;
    }
    auto* dialog = new RequestDialog(
        workspace().detailLane(),
        {request, toQt(repair.label), toQt(record ? record->id : request.target), toQt(chain_.sentence), tr("Confirm")},
        this);
    connect(dialog, &QDialog::accepted, &workspace(), &Workspace::refreshWanted);
    dialog->open();
}

} // namespace paydesk::ui
