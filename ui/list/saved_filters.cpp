#include "ui/list/saved_filters.h"

#include "ui/list/filter_bar.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/words.h"

#include <QUrl>

#include <utility>

namespace paydesk::ui {

SavedFilters::SavedFilters(FilterBar& filters, QString group)
    : filters_(filters), group_(std::move(group)), menu_(new QMenu(this)), forget_(new QMenu(tr("Forget"), this)) {
    setObjectName("savedFilters");
    setIcon(ui::icon("bookmark"));
    setToolTip(tr("Saved filters"));
    setAccessibleName(toolTip());
    setMenu(menu_);
    setPopupMode(InstantPopup);
    connect(menu_, &QMenu::aboutToShow, this, &SavedFilters::fillMenu);
}

QString SavedFilters::groupOf(const QString& name) const {
    // A slash in the name would start a group of its own.
    return group_ + '/' + QString::fromLatin1(QUrl::toPercentEncoding(name));
}

void SavedFilters::fillMenu() {
    menu_->clear();
    forget_->clear();
    QSettings all;
    all.beginGroup(group_);
    for (const QString& stored : all.childGroups()) {
        const QString name = QUrl::fromPercentEncoding(stored.toUtf8());
        menu_->addAction(plainCaption(name), this, [this, name] {
            QSettings settings;
            settings.beginGroup(groupOf(name));
            filters_.restore(settings);
            emit recalled();
        });
        forget_->addAction(plainCaption(name), this, [this, name] { QSettings().remove(groupOf(name)); });
    }
    menu_->addSeparator();
    menu_->addAction(tr("Save these filters…"), this, &SavedFilters::askForName);
    if (!forget_->isEmpty())
        menu_->addMenu(forget_);
}

void SavedFilters::askForName() {
    auto* dialog = new Dialog(parentWidget());
    dialog->setWindowTitle(tr("Save filters"));
    QLineEdit* name = makeField("filterName", tr("Name"));
    name->setMaxLength(60);
    QPushButton* save = makeButton("confirm", tr("Save"), ButtonLook::Primary);
    QPushButton* cancel = makeButton("cancel", tr("Cancel"));
    save->setDefault(true);
    save->setEnabled(false);
    auto* column = makeDialogColumn(dialog, 380);
    column->addWidget(makeParagraph(tr("Save these filters"), TextLook::Heading));
    column->addWidget(makeParagraph(tr("They replace any that have the same name."), TextLook::Muted));
    column->addWidget(name);
    column->addLayout(makeRow({nullptr, cancel, save}));

    connect(name, &QLineEdit::textChanged, save,
            [save](const QString& text) { save->setEnabled(!text.trimmed().isEmpty()); });
    connect(cancel, &QPushButton::clicked, dialog, &QDialog::reject);
    connect(save, &QPushButton::clicked, this, [this, dialog, name] {
        QSettings settings;
        settings.beginGroup(groupOf(name->text().simplified()));
        filters_.save(settings);
        dialog->accept();
    });
    dialog->open();
}

} // namespace paydesk::ui
