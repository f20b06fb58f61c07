#include "ui/outbox/message_list.h"

#include "ui/health/concerns.h"
#include "ui/widgets/name_choice.h"
#include "ui/widgets/request_dialog.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QMenu>

namespace paydesk::ui {

MessageList::MessageList(Workspace& workspace)
    : workspace_(workspace), title_(makeParagraph({}, TextLook::Strong)),
      state_(makeNameChoice("status", tr("State"), queueListing().statuses)),
      back_(makeButton("showQueue", tr("Show what waits now"))), retry_(makeButton("retry", tr("Retry…"))),
      skip_(makeButton("skip", tr("Skip…"))), all_(makeButton("allDead", tr("All dead letters…"))) {
    title_->setObjectName("messagesTitle");
    QToolButton* save = makeIconButton("export", "download", tr("Save these messages as CSV (Ctrl+E)"));
    save->setShortcut(tr("Ctrl+E"));
    auto* bulk = new QMenu(this);
    bulk->addAction(tr("Retry all…"), this, [this] { askToRemedy(Action::RetryDead, nullptr); });
    bulk->addAction(tr("Skip all…"), this, [this] { askToRemedy(Action::SkipDead, nullptr); });

    auto* tools = makeRow({title_, retry_, skip_, all_, back_, state_, save}, {space::large, 6, space::medium, 6});
    tools->setStretch(0, 1);
    auto* column = makeColumn(this);
    column->addLayout(tools);
    column->addWidget(makeRule());

    connect(save, &QToolButton::clicked, this, [this] { list_->askWhereToExport(); });
    connect(back_, &QPushButton::clicked, this, [this] { showQueue(); });
    connect(all_, &QPushButton::clicked, this,
            [this, bulk] { bulk->popup(all_->mapToGlobal(all_->rect().bottomLeft())); });
    for (const auto& [button, action] : {std::pair{retry_, Action::RetryDead}, {skip_, Action::SkipDead}}) {
        connect(button, &QPushButton::clicked, this, [this, action] {
            if (const ListRow* letter = chosenDeadLetter())
                askToRemedy(action, letter);
        });
    }
    connect(state_, &QComboBox::currentIndexChanged, this, [this] { showQueue(nameIn(*state_)); });
    connect(&workspace, &Workspace::changed, this, &MessageList::showTools);
}

void MessageList::showConsumer(const ConsumerHealth& consumer) {
    if (std::exchange(consumer_, consumer).name != consumer.name)
        showQueue();
    showTools();
}

void MessageList::showQueue(const std::optional<std::string>& state) {
    const QSignalBlocker quiet(state_);
    chooseName(*state_, state);
    showsQueue_ = true;
    const Listing listing = queueListing(consumer_.name);
    replaceList({&listing, "created_at", tr("Nobody is waiting"), tr("Click a spike to see who waited then.")},
                {.status = state, .descending = false});
    emit queueShown();
}

void MessageList::showSpike(const LagPoint& point) {
    showsQueue_ = false;
    const Duration longest = std::max(point.oldest, point.p99.value_or(Duration{}));
    title_->setText(tr("Behind %1: waits of up to %2").arg(shortTime(point.from, workspace_.zone()), textOf(longest)));
    const Listing listing = spikeListing(consumer_.name, point.from, point.to, longest);
    replaceList({&listing, "created_at", tr("No message waited then"), tr("Or those that did have since been pruned.")},
                {.descending = false});
}

void MessageList::replaceList(const ListSpec& spec, const ListQuery& query) {
    if (list_ != nullptr) {
        // Not at once: its own button may have asked for this.
        list_->hide();
        list_->deleteLater();
    }
    list_ = new ListPanel(workspace_, spec);
    qobject_cast<QVBoxLayout*>(layout())->addWidget(list_, 1);
    setFocusProxy(list_);
    connect(list_, &ListPanel::filtersUnwanted, this, [this] { showQueue(); });
    connect(&list_->model(), &ListModel::stateChanged, this, &MessageList::showTools);
    connect(&list_->table(), &ListTable::rowChosen, this, [this](const ListRow& row) {
        // Without this the highlight would slip to a neighbour when the message goes out, and the buttons with it.
        list_->table().mark([number = row.cursor.number](const ListRow& each) { return each.cursor.number == number; });
        showTools();
        emit subjectChosen(recordOf(row));
    });
    list_->model().restart(query);
}

void MessageList::refresh() {
    if (list_ != nullptr)
        list_->model().refresh();
}

const ListRow* MessageList::chosenDeadLetter() const {
    const ListRow* row = showsQueue_ && list_ != nullptr ? list_->currentRow() : nullptr;
    return row != nullptr && list_->textAt(*row, "state") == toQt(nameOf(DispatchState::Dead)) ? row : nullptr;
}

void MessageList::showTools() {
    if (showsQueue_)
        title_->setText(tr("Waiting now: %1").arg(textOf(consumer_.backlog)));
    state_->setVisible(showsQueue_);
    back_->setVisible(!showsQueue_);
    retry_->setVisible(chosenDeadLetter() != nullptr);
    skip_->setVisible(chosenDeadLetter() != nullptr);
    all_->setVisible(showsQueue_ && consumer_.deadLetters > 0);
    for (QPushButton* button : {retry_, skip_, all_})
        workspace_.allow(*button, Role::Operator);
}

void MessageList::askToRemedy(Action action, const ListRow* letter) {
    const bool retries = action == Action::RetryDead;
    const QString name = toQt(consumer_.name);
    Proposal proposal{
        .request = {action, consumer_.name, letter != nullptr ? letter->cursor.number : 0},
        .question = (retries ? tr("Retry every dead letter (%1)?") : tr("Skip every dead letter (%1)?"))
                        .arg(textOf(consumer_.deadLetters)),
        .subject = name,
        .effect =
            (retries
                 ? tr("A dead letter is sent to %1 again with the same id, and its record's later messages follow it.")
                 : tr("%1 never gets a skipped message. Its record's later messages then go out."))
                .arg(name),
        .verb = retries ? tr("Retry") : tr("Skip"),
    };
    if (letter != nullptr) {
        proposal.question = retries ? tr("Retry this dead letter?") : tr("Skip this dead letter?");
        proposal.subject = list_->textAt(*letter, "id");
        proposal.effect += "\n\n" + tr("Last error: %1").arg(list_->textAt(*letter, "error"));
    }
    auto* dialog = new RequestDialog(workspace_.detailLane(), proposal, this);
    connect(dialog, &QDialog::finished, &workspace_, &Workspace::refreshWanted);
    dialog->open();
}

} // namespace paydesk::ui
