#include "ui/detail/fact_list.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {

FactList::FactList(const QTimeZone& zone) : zone_(zone), grid_(new QGridLayout) {
    auto* column = makeColumn(this, padding(space::large, space::medium));
    column->addLayout(grid_);
    column->addStretch();
    grid_->setHorizontalSpacing(space::medium);
    grid_->setVerticalSpacing(space::small);
    grid_->setColumnStretch(1, 1);
}

void FactList::clear() {
    while (const QLayoutItem* item = grid_->takeAt(0)) {
        // Not at once: one of them may have its context menu open.
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
    }
    rows_ = 0;
}

void FactList::addHeading(const QString& text) {
    QLabel* heading = makeLabel(text, TextLook::Strong);
    heading->setContentsMargins(0, rows_ > 0 ? space::medium : 0, 0, 0);
    grid_->addWidget(heading, rows_++, 0, 1, 2);
}

void FactList::add(const QString& title, const FieldValue& value, FieldType type) {
    const QString text = textOf(value, type, zone_);
    if (text.isEmpty())
        return;
    if (type == FieldType::Id) {
        add(title, new IdButton(text));
        return;
    }
    QLabel* label = makeParagraph(text);
    if (const auto* time = std::get_if<Instant>(&value))
        label->setToolTip(plainTip(timeInFull(*time, zone_)));
    add(title, label);
}

void FactList::add(const QString& title, QWidget* value) {
    QLabel* label = makeParagraph(title, TextLook::Muted);
    label->setFixedWidth(116);
    label->setAlignment(Qt::AlignTop);
    grid_->addWidget(label, rows_, 0);
    grid_->addWidget(value, rows_++, 1);
}

} // namespace paydesk::ui
