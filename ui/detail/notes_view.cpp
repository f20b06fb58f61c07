#include "ui/detail/notes_view.h"

#include "ui/detail/fact_list.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QPlainTextEdit>
#include <QShortcut>

#include <utility>

namespace paydesk::ui {

NotesView::NotesView(Workspace& workspace)
    : workspace_(workspace), draft_(new QPlainTextEdit), add_(makeButton("addNote", tr("Add"))),
      trouble_(new Banner("noteTrouble")), list_(new FactList(workspace.zone())) {
    list_->setObjectName("notes");
    draft_->setObjectName("noteDraft");
    draft_->setAccessibleName(tr("A new note"));
    draft_->setPlaceholderText(tr("A note for your colleagues"));
    draft_->setTabChangesFocus(true);
    draft_->setFixedHeight(60);
    add_->setToolTip(tr("Add the note (Ctrl+Enter)"));
    auto* row = makeRow({draft_, add_}, {space::large, space::medium, space::large, space::tiny});
    row->setAlignment(add_, Qt::AlignBottom);
    auto* column = makeColumn(this);
    column->addLayout(row);
    column->addWidget(trouble_);
    column->addWidget(makeScrolled(list_), 1);

    new QShortcut(tr("Ctrl+Return"), draft_, add_, &QPushButton::click, Qt::WidgetShortcut);
    connect(add_, &QPushButton::clicked, this, &NotesView::add);
    connect(draft_, &QPlainTextEdit::textChanged, this, &NotesView::showState);
    showState();
}

void NotesView::present(const RecordKey& record, std::vector<Note> notes) {
    if (record != record_) {
        if (const QString text = draft_->toPlainText(); !text.isEmpty())
            drafts_[record_] = text;
        record_ = record;
        const auto kept = drafts_.extract(record);
        draft_->setPlainText(kept ? kept.mapped() : QString());
        trouble_->hide();
    }
    if (notes == notes_)
        return;
    notes_ = std::move(notes);
    list_->clear();
    for (auto note = notes_.rbegin(); note != notes_.rend(); ++note) {
        QLabel* text = makeParagraph(toQt(note->text));
        text->setAlignment(Qt::AlignTop);
        list_->add(shortTime(note->writtenAt, workspace_.zone()) + '\n' + toQt(note->author), text);
    }
}

QString NotesView::title() const {
    return notes_.empty() ? tr("Notes") : tr("Notes (%1)").arg(notes_.size());
}

void NotesView::add() {
    trouble_->hide();
    job_ = workspace_.detailLane().run(
        [record = record_, text = draft_->toPlainText().trimmed().toStdString()](Connection& database, const Reply&) {
            addNote(database, record, text);
            return record;
        },
        [this](const RecordKey& record) {
            drafts_.erase(record);
            if (record == record_)
                draft_->clear();
            showState();
            emit workspace_.refreshWanted();
        },
        [this](const Failure& failure) {
            trouble_->present(Tone::Bad, tr("The note was not saved. %1").arg(failure.text));
            showState();
        });
    showState();
}

void NotesView::showState() {
    draft_->setReadOnly(job_.isRunning());
    add_->setEnabled(!job_.isRunning() && !draft_->toPlainText().trimmed().isEmpty());
}

} // namespace paydesk::ui
