#include "ui/window/sidebar.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"
#include "ui/window/pages.h"
#include "ui/workspace/workspace.h"

#include <QPainter>
#include <QShortcut>
#include <QStyledItemDelegate>

namespace paydesk::ui {
namespace {

constexpr int sidebarWidth = 184;
constexpr int countRole = Qt::UserRole;

QKeySequence shortcutOf(int page) {
    constexpr int digits = 10;
    return (page < digits ? Sidebar::tr("Ctrl+%1") : Sidebar::tr("Alt+%1")).arg((page + 1) % digits);
}

class EntryDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
        return {sidebarWidth / 2, 34};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const bool enabled = option.state.testFlag(QStyle::State_Enabled);
        const bool selected = enabled && option.state.testFlag(QStyle::State_Selected);
        const QRect area = option.rect.adjusted(1, 1, -1, -1);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (selected || option.state.testFlag(QStyle::State_MouseOver)) {
            painter->setPen(option.state.testFlag(QStyle::State_HasFocus) ? QPen(colors().accent) : Qt::NoPen);
            painter->setBrush(selected ? colors().selection : colors().hover);
            painter->drawRoundedRect(area, 6, 6);
        }
        const auto ink = !enabled ? &Colors::disabled : selected ? &Colors::accent : &Colors::text;
        icon(allPages()[static_cast<std::size_t>(index.row())].icon, ink == &Colors::text ? &Colors::muted : ink)
            .paint(painter, area.x() + 10, area.center().y() - 7, space::large, space::large);
        QFont font = option.font;
        font.setWeight(selected ? QFont::DemiBold : QFont::Normal);
        painter->setFont(font);
        painter->setPen(colors().*ink);
        painter->drawText(area.adjusted(36, 0, 0, 0), Qt::AlignVCenter, index.data().toString());
        if (const QString count = index.data(countRole).toString(); !count.isEmpty())
            paintPill(*painter, area.adjusted(area.width() - pillSize(count).width() - 6, 0, 0, 0), count,
                      Tone::Warning);
        painter->restore();
    }
};

} // namespace

Sidebar::Sidebar(QMenu* databases)
    : database_(makeButton("databaseButton", {})), pages_(new QListWidget),
      import_(makeButton("import", tr(" Import…"), ButtonLook::Quiet)) {
    setObjectName("sidebar");
    setFixedWidth(sidebarWidth);
    // Not `setMenu`: under a style sheet that pushes the caption out of line with the pages below.
    QLabel* arrow = makeLabel();
    arrow->setPixmap(QIcon(":/ui/arrow.svg").pixmap(space::medium));
    database_->setLayout(makeRow({nullptr, arrow}, padding(space::small, 0)));
    database_->setMinimumHeight(34);
    connect(database_, &QPushButton::clicked, this,
            [this, databases] { databases->popup(database_->mapToGlobal(database_->rect().bottomLeft())); });
    database_->setAccessibleName(tr("Database"));
    import_->setIcon(icon("upload"));
    import_->setShortcut(tr("Ctrl+I"));
    QPushButton* theme = makeButton("theme", tr(" Light or dark"), ButtonLook::Quiet);
    theme->setIcon(icon("circle-half"));

    pages_->setObjectName("pages");
    pages_->setAccessibleName(tr("Pages"));
    pages_->setItemDelegate(new EntryDelegate(pages_));
    pages_->setFocusPolicy(Qt::TabFocus);
    pages_->viewport()->setAttribute(Qt::WA_Hover);
    for (const PageEntry& page : allPages()) {
        const int row = pages_->count();
        pages_->addItem(titleOf(page.name));
        new QShortcut(shortcutOf(row), pages_, this, [this, row] { emit pageChosen(row); });
    }

    auto* column = makeColumn(this, padding(space::small, space::small), 2);
    column->addWidget(database_);
    column->addSpacing(space::small);
    column->addWidget(pages_, 1);
    column->addWidget(import_);
    column->addWidget(theme);

    connect(pages_, &QListWidget::currentRowChanged, this, &Sidebar::pageChosen);
    connect(import_, &QPushButton::clicked, this, &Sidebar::importWanted);
    connect(theme, &QPushButton::clicked, this, switchAndRememberTheme);
}

void Sidebar::showWorkspace(const Workspace& workspace) {
    const Target& target = workspace.target();
    const bool isDemo = target.origin == Origin::Demo;
    database_->setText(' ' + plainCaption(fontMetrics().elidedText(target.name, Qt::ElideMiddle, sidebarWidth - 84)));
    database_->setIcon(target.color.isValid() ? swatch(target.color) : icon(isDemo ? "shop" : "database"));
    database_->setToolTip(plainTip(isDemo ? tr("A temporary database") : toQt(target.settings.database.display())));

    const QString obstacle =
        isDemo ? tr("What is imported into the demo would vanish with it.") : workspace.obstacleTo(Role::Service);
    import_->setEnabled(obstacle.isEmpty());
    import_->setToolTip(plainTip(obstacle.isEmpty() ? tr("Record provider JSON from files (Ctrl+I)") : obstacle));

    pages_->setEnabled(workspace.isOpen());
    int row = 0;
    for (const PageEntry& page : allPages()) {
        QListWidgetItem* item = pages_->item(row++);
        const std::int64_t count = page.attention != nullptr ? page.attention(workspace) : 0;
        const QString figure = count > 999 ? QString("999+") : QString::number(count);
        const QString meaning = count > 0 ? Words::tr(page.attentionMeans).arg(figure) : QString();
        item->setData(countRole, count > 0 ? figure : QString());
        item->setData(Qt::AccessibleDescriptionRole, meaning);
        item->setToolTip(joined({meaning, shortcutOf(pages_->row(item)).toString(QKeySequence::NativeText)}));
    }
}

void Sidebar::showPage(int page) {
    const QSignalBlocker quiet(pages_);
    pages_->setCurrentRow(page);
}

} // namespace paydesk::ui
