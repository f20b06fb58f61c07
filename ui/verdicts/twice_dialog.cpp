#include "ui/verdicts/twice_dialog.h"

#include "ui/checkouts/refund_dialog.h"
#include "ui/widgets/words.h"

#include <QGridLayout>

#include <utility>

namespace paydesk::ui {

TwiceDialog::TwiceDialog(Workspace& workspace, Complaint about, QWidget* parent)
    : VerdictDialog(workspace, std::move(about), tr("Charged twice?"), 760, parent),
      choice_(makeChoice("findings", tr("Findings"))), explanation_(makeParagraph({}, TextLook::Muted)),
      exhibits_(new QFrame), refundNews_(new Banner("refundNews")),
      refund_(makeButton("refundSecond", tr("Refund…"), ButtonLook::Primary)) {
    exhibits_->setObjectName("card");
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* grid = new QGridLayout(exhibits_);
    grid->setContentsMargins(padding(space::medium, space::small));
    grid->setHorizontalSpacing(space::large);
    grid->setVerticalSpacing(space::tiny);
    for (QWidget* part : std::initializer_list<QWidget*>{explanation_, choice_, exhibits_, refundNews_})
        body().addWidget(part);
    addButton(refund_);
    connect(choice_, &QComboBox::currentIndexChanged, this, &TwiceDialog::showFinding);
    connect(refund_, &QPushButton::clicked, this, &TwiceDialog::askToRefund);
    TwiceDialog::load();
}

void TwiceDialog::load() {
    ask([](auto&... arguments) { return explainChargedTwice(arguments...); },
        [this](std::vector<TwiceFinding> findings) {
            findings_ = std::move(findings);
            const QSignalBlocker quiet(choice_);
            choice_->clear();
            for (const TwiceFinding& each : findings_)
                choice_->addItem(tr("Finding %1 of %2: %3")
                                     .arg(choice_->count() + 1)
                                     .arg(findings_.size())
                                     .arg(toQt(each.headline)));
            choice_->setVisible(findings_.size() > 1);
            showFinding();
        });
}

const TwiceFinding& TwiceDialog::finding() const {
    return findings_.at(static_cast<std::size_t>(choice_->currentIndex()));
}

void TwiceDialog::showFinding() {
    const TwiceFinding& shown = finding();
    explanation_->setText(toQt(shown.explanation));
    showExhibits();
    if (shown.refund.empty())
        refundNews_->hide();
    else
        refundNews_->present(shown.refundable ? Tone::Warning : Tone::Info, toQt(shown.refund));
    refund_->setVisible(shown.refundable.has_value());
    workspace().allow(*refund_, Role::Operator);
    conclude(toQt(shown.headline), shown.summary);
}

void TwiceDialog::showExhibits() {
    auto* grid = qobject_cast<QGridLayout*>(exhibits_->layout());
    qDeleteAll(exhibits_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    for (int column = 0; column < grid->columnCount(); ++column)
        grid->setColumnStretch(column, 0);
    int column = 0;
    for (const Exhibit& exhibit : finding().exhibits) {
        grid->setColumnStretch(++column, 1);
        QPushButton* open = makeButton("openExhibit", tr("Open"), ButtonLook::Small);
        connect(open, &QPushButton::clicked, this, [this, key = exhibit.record] { leaveFor(key); });
        auto* head = new QWidget;
        head->setLayout(makeRow({makeLabel(toQt(exhibit.heading), TextLook::Strong), open, nullptr}));
        grid->addWidget(head, 0, column);
        int row = 0;
        for (const LabelledText& fact : exhibit.facts) {
            QLabel* text = makeParagraph(fact.text.empty() ? QString("–") : toQt(fact.text));
            // Both sides get the same width, whatever they hold.
            QSizePolicy policy = text->sizePolicy();
            policy.setHorizontalPolicy(QSizePolicy::Ignored);
            text->setSizePolicy(policy);
            grid->addWidget(text, ++row, column);
            if (column == 1)
                grid->addWidget(makeLabel(toQt(fact.label), TextLook::Muted), row, 0, Qt::AlignTop);
        }
    }
    for (QWidget* part : exhibits_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        part->show();
    exhibits_->setVisible(column > 0);
}

void TwiceDialog::askToRefund() {
    auto* dialog = new RefundDialog(workspace(), finding().refundable.value(), this);
    connect(dialog, &RefundDialog::linkFollowed, this, &TwiceDialog::leaveFor);
    connect(dialog, &QDialog::finished, this, &TwiceDialog::load);
    dialog->open();
}

} // namespace paydesk::ui
