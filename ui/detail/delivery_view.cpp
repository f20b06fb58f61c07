#include "ui/detail/delivery_view.h"

#include "core/listing/text_output.h"
#include "ui/detail/fact_list.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/link_table.h"
#include "ui/widgets/words.h"

#include <QAction>
#include <QHeaderView>

namespace paydesk::ui {
namespace {

QModelIndex childNamed(const QAbstractItemModel& model, const QModelIndex& parent, const QString& key) {
    for (int row = 0; row < model.rowCount(parent); ++row) {
        if (const QModelIndex child = model.index(row, 0, parent); child.data() == key)
            return child;
    }
    return {};
}

} // namespace

DeliveryView::DeliveryView(const QTimeZone& zone)
    : zone_(zone), type_(makeParagraph({}, TextLook::Heading)), verdict_(new Pill), reason_(makeParagraph()),
      record_(makeButton("openRecord", {})), copy_(makeButton("copyPayload", tr("Copy payload"))),
      facts_(new FactList(zone_)), model_(new PayloadModel(this)), tree_(new QTreeView),
      noPayload_(makeParagraph(tr("No payload is kept for duplicates and rejected deliveries."), TextLook::Muted)) {
    setObjectName("deliveryView");
    type_->setObjectName("deliveryType");
    QToolButton* close = makeIconButton("closeDetail", "x-lg", tr("Close (Esc)"));
    noPayload_->setAlignment(Qt::AlignCenter);
    setUpTree();

    auto* head = makeColumn(nullptr, {space::large, space::medium, space::small, 0}, space::small);
    auto* title = makeRow({type_, verdict_, close});
    title->setStretch(0, 1);
    head->addLayout(title);
    head->addWidget(reason_);
    auto* column = makeColumn(this);
    column->addLayout(head);
    column->addWidget(facts_);
    column->addLayout(makeRow({record_, copy_, nullptr}, {space::large, 0, space::large, space::medium}));
    column->addWidget(makeRule());
    column->addWidget(tree_, 1);
    column->addWidget(noPayload_, 1);

    connect(close, &QToolButton::clicked, this, &DeliveryView::closeWanted);
    connect(copy_, &QPushButton::clicked, this, [this] { copyText(toQt(payload_), copy_); });
    connect(record_, &QPushButton::clicked, this, [this] {
        if (shown_ && shown_->record)
            emit linkFollowed(*shown_->record);
    });
}

void DeliveryView::setUpTree() {
    tree_->setObjectName("payloadTree");
    tree_->setAccessibleName(tr("Payload"));
    tree_->setModel(model_);
    tree_->setFont(monoFont());
    tree_->setUniformRowHeights(true);
    tree_->setIndentation(space::large);
    tree_->header()->resizeSection(0, 210);
    tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
    QAction* copy = tree_->addAction(tr("Copy value"), QKeySequence::Copy, this, [this] {
        copyText(tree_->currentIndex().siblingAtColumn(1).data(fullTextRole).toString(), tree_);
    });
    copy->setShortcutContext(Qt::WidgetShortcut);
}

void DeliveryView::present(const DeliveryInfo& delivery) {
    if (shown_ == delivery)
        return;
    shown_ = delivery;
    type_->setText(delivery.type ? toQt(*delivery.type) : tr("Delivery"));
    verdict_->present(titleOf(delivery.verdict), toneOf(nameOf(delivery.verdict)));
    reason_->setText(toQt(formatSentence(delivery.reason, zone_, delivery.occurredAt)));
    reason_->setHidden(delivery.reason.empty());
    record_->setVisible(delivery.record.has_value());
    if (delivery.record)
        record_->setText(tr("Open %1").arg(wordFor(delivery.record->kind)));
    showFacts(delivery);
}

void DeliveryView::showFacts(const DeliveryInfo& delivery) {
    facts_->clear();
    facts_->add(tr("Event"), valueOrUnknown(delivery.eventId), FieldType::Id);
    facts_->add(tr("Source"), makeLabel(tr("%1, %2").arg(titleOf(delivery.provider), wordFor(delivery.source))));
    facts_->add(tr("Happened"), valueOrUnknown(delivery.occurredAt), FieldType::Time);
    facts_->add(tr("Arrived"), delivery.receivedAt, FieldType::Time);
    facts_->add(tr("Verification"), delivery.verification, FieldType::Text);
    facts_->add(tr("API version"), valueOrUnknown(delivery.apiVersion), FieldType::Text);
}

void DeliveryView::present(Payload payload) {
    copy_->setVisible(payload.text.has_value());
    tree_->setVisible(payload.text.has_value());
    noPayload_->setHidden(payload.text.has_value());
    payload_ = std::move(payload.text).value_or("");
    model_->present(std::move(payload.tree));
    // Providers wrap what matters in an envelope.
    const QModelIndex envelope = childNamed(*model_, {}, "data");
    tree_->expand(envelope);
    tree_->expand(childNamed(*model_, envelope, "object"));
}

} // namespace paydesk::ui
