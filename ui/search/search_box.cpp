#include "ui/search/search_box.h"

#include "core/support/search.h"
#include "ui/runs/repair_dialog.h"
#include "ui/search/hits.h"
#include "ui/verdicts/access_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

#include <QApplication>
#include <QKeyEvent>
#include <QShortcut>

#include <algorithm>
#include <functional>
#include <utility>

namespace paydesk::ui {
namespace {

constexpr int resultsWidth = 620;
constexpr int mostRowsInView = 8;

// In the `part` of a row that is no hit.
constexpr auto resyncStep = "resync";
constexpr auto accessStep = "access";
constexpr auto linkStep = "link";

} // namespace

SearchBox::SearchBox(Workspace& workspace, QWidget* stage)
    : workspace_(workspace), stage_(stage), results_(new QFrame(stage)),
      hits_(new FindingList("searchHits", tr("Search results"), FindingList::Layout::Choices)),
      note_(makeParagraph({}, TextLook::Caption)), lane_(workspace.detailLane().branch()) {
    setObjectName("search");
    setAccessibleName(tr("Search"));
    setPlaceholderText(tr("Search ids, names, e-mail, orders, cards (Ctrl+K)"));
    setMaxLength(longestSearchText);
    setMinimumWidth(160);
    setMaximumWidth(420);
    addAction(icon("search"), LeadingPosition);
    setEnabled(false);

    results_->setObjectName("searchResults");
    results_->hide();
    hits_->setFocusPolicy(Qt::NoFocus);
    // A click on the results must not take the focus, which would close them.
    results_->setFocusPolicy(Qt::ClickFocus);
    results_->setFocusProxy(this);
    note_->setObjectName("searchNote");
    note_->setTextInteractionFlags(Qt::NoTextInteraction);
    note_->setContentsMargins(padding(space::large, space::small));
    auto* column = makeColumn(results_, padding(1, space::tiny));
    column->addWidget(hits_);
    column->addWidget(note_);
    stage->installEventFilter(this);

    typing_.setSingleShot(true);
    typing_.setInterval(60ms);
    connect(&typing_, &QTimer::timeout, this, &SearchBox::ask);
    connect(this, &QLineEdit::textChanged, this, &SearchBox::noteEdit);
    connect(hits_, &FindingList::followed, this, &SearchBox::take);
    connect(&workspace, &Workspace::changed, this, [this] { setEnabled(workspace_.isOpen()); });
    new QShortcut(tr("Ctrl+K"), stage, this, [this] {
        setFocus(Qt::ShortcutFocusReason);
        selectAll();
    });
}

void SearchBox::noteEdit() {
    job_.cancel();
    takesFirst_ = false;
    if (text().trimmed().isEmpty())
        dismiss();
    else
        typing_.start();
}

void SearchBox::ask() {
    if (const auto link = RecordLink::parse(text())) {
        showResults({{Tone::Info, tr("Link"), tr("Open this link"), toQt(link->id), {.part = linkStep}}}, {});
        if (takesFirst_)
            takeCurrent();
        return;
    }
    job_ = lane_->read([wanted = text().toStdString(),
                        zone = workspace_.zone()](Connection& database) { return findHits(database, wanted, zone); },
                       std::bind_front(&SearchBox::showHits, this),
                       [this](const Failure& failure) {
                           takesFirst_ = false;
                           showResults({}, tr("The search failed. %1\nPress Enter to try again.").arg(failure.text));
                       });
}

void SearchBox::showHits(std::vector<Finding> hits) {
    const bool takesFirst = std::exchange(takesFirst_, false);
    if (hits.empty()) {
        showResults(nextSteps(), tr("Nothing was found. Try the start of an id, an e-mail address, a name, an order, "
                                    "or a card's last four digits with an amount or a date."));
        return;
    }
    showResults(std::move(hits), tr("↑ ↓ to choose · Enter to open · Esc to close"));
    if (takesFirst)
        takeCurrent();
}

std::vector<Finding> SearchBox::nextSteps() const {
    const auto key = keyByShape(text().trimmed());
    if (!key)
        return {};
    std::vector<Finding> steps;
    if (workspace_.obstacleTo(Role::Operator).isEmpty())
        steps.push_back({Tone::Info,
                         tr("Resync"),
                         tr("Ask %1 about this id").arg(titleOf(nameOf(key->provider))),
                         tr("A preview shows what would be recorded."),
                         {.part = resyncStep}});
    steps.push_back({Tone::Neutral,
                     tr("No access?"),
                     tr("See why it is not here"),
                     tr("With a summary for the customer."),
                     {.part = accessStep}});
    return steps;
}

void SearchBox::showResults(std::vector<Finding> rows, const QString& note) {
    hits_->present(std::move(rows));
    hits_->setCurrentRow(0);
    hits_->setVisible(hits_->count() > 0);
    note_->setText(note);
    note_->setVisible(!note.isEmpty());
    place();
    results_->show();
    results_->raise();
}

void SearchBox::place() {
    const QPoint corner = mapTo(stage_, QPoint(0, height() + space::tiny));
    const int width = std::min(resultsWidth, stage_->width() - corner.x() - space::medium);
    const int rows = std::min(hits_->count(), mostRowsInView) * hits_->sizeHintForRow(0);
    const int note = note_->isHidden() ? 0 : note_->heightForWidth(width - space::tiny);
    results_->setGeometry(corner.x(), corner.y(), width,
                          std::min(rows + note + space::small + 2, stage_->height() - corner.y()));
}

void SearchBox::dismiss() {
    typing_.stop();
    job_.cancel();
    takesFirst_ = false;
    results_->hide();
}

void SearchBox::takeCurrent() {
    if (hits_->currentRow() >= 0)
        take(PageLink{hits_->findings().at(static_cast<std::size_t>(hits_->currentRow())).link});
}

void SearchBox::take(const PageLink& link) {
    dismiss();
    const auto key = keyByShape(text().trimmed());
    if (link.part.empty()) {
        emit chosen(link.subject);
    } else if (const auto given = RecordLink::parse(text())) {
        emit linkGiven(*given);
    } else if (key && link.part == accessStep) {
        auto* dialog = new AccessDialog(workspace_, *key, stage_);
        connect(dialog, &AccessDialog::linkFollowed, this, &SearchBox::chosen);
        dialog->open();
    } else if (key && link.part == resyncStep) {
        const RunSpec spec{.ids = {key->id}, .filter = {.provider = key->provider}};
        auto* dialog =
            new RepairDialog(workspace_, {{tr("Only %1").arg(toQt(idForLogs(*key))), spec, {RunKind::Resync}}}, stage_);
        connect(dialog, &RepairDialog::started, this, [this](RunId run) { emit chosen(run); });
        dialog->open();
    }
}

bool SearchBox::event(QEvent* event) {
    // Esc closes the results before it closes the page's detail.
    if (event->type() == QEvent::ShortcutOverride && results_->isVisible() &&
        static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape) {
        event->accept();
        return true;
    }
    return QLineEdit::event(event);
}

bool SearchBox::eventFilter(QObject* watched, QEvent* event) {
    if (watched == stage_ && event->type() == QEvent::Resize && results_->isVisible())
        place();
    return false;
}

void SearchBox::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Escape) {
        dismiss();
    } else if (isOneOf(key, Qt::Key_Up, Qt::Key_Down, Qt::Key_PageUp, Qt::Key_PageDown)) {
        if (results_->isVisible())
            QApplication::sendEvent(hits_, event);
        else
            noteEdit();
        event->accept();
    } else if (!isOneOf(key, Qt::Key_Return, Qt::Key_Enter)) {
        QLineEdit::keyPressEvent(event);
    } else if (hits_->isVisible() && !typing_.isActive() && !job_.isRunning()) {
        takeCurrent();
    } else {
        // What is on show answers an older text.
        noteEdit();
        takesFirst_ = typing_.isActive();
    }
}

void SearchBox::focusInEvent(QFocusEvent* event) {
    QLineEdit::focusInEvent(event);
    if (isOneOf(event->reason(), Qt::MouseFocusReason, Qt::ShortcutFocusReason))
        noteEdit();
}

void SearchBox::focusOutEvent(QFocusEvent* event) {
    QLineEdit::focusOutEvent(event);
    if (event->reason() != Qt::PopupFocusReason)
        dismiss();
}

} // namespace paydesk::ui
